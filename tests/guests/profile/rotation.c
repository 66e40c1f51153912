/* Three functions take turns, and each is longer than the list of pairs that a test asks for. */
#define BODY __asm__ volatile(".rept 60\n nop\n .endr")

__attribute__((noinline)) void red(void)
{
    BODY;
}

__attribute__((noinline)) void green(void)
{
    BODY;
}

__attribute__((noinline)) void blue(void)
{
    BODY;
}

int main(void)
{
    for (int i = 0; i < 500; i++) {
        red();
        green();
        blue();
    }
    return 0;
}
