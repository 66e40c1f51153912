/* The shape of inlined.c, inside a namespace, a template and a lambda. */
namespace demo
{
inline __attribute__((always_inline)) void leaf(int)
{
    __asm__ volatile(".rept 256\n nop\n .endr"); /* tag: leaf */
}

template <typename T> struct Stage {
    __attribute__((always_inline)) void middle()
    {
        leaf(1); /* tag: middle */
    }
};
} // namespace demo

int main()
{
    auto hot = []() __attribute__((noinline)) {
        demo::Stage<char>().middle(); /* tag: hot */
    };
    for (int i = 0; i < 1000; i++)
        hot(); /* tag: main */
    return 0;
}
