/* hot() holds middle() and leaf() inlined, and calls the rest. Tests find lines by their tags. */
#ifndef HELPER
#define HELPER noinline
#endif

static volatile int sink;

static inline __attribute__((always_inline)) void leaf(void)
{
    __asm__ volatile(".rept 256\n nop\n .endr"); /* tag: leaf */
}

static inline __attribute__((always_inline)) void middle(void)
{
    leaf(); /* tag: middle */
}

static __inline__ __attribute__((HELPER)) void helper(void)
{
    sink = 1;
}

static __attribute__((noinline)) void last(void)
{
    sink = 2;
}

static void pointed_at(void)
{
    sink = 3;
}

static void (*volatile pointer)(void) = pointed_at;

__attribute__((noinline)) void hot(void)
{
    middle(); /* tag: hot */
    helper(); /* tag: helper */
    pointer();
    last();
}

int main(void)
{
#pragma GCC unroll 1
    for (int i = 0; i < 1000; i++)
        hot(); /* tag: main */
    return 0;
}
