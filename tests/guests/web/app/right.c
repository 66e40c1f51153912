void right(void);

static void step(void)
{
    __asm__(".rept 20000; nop; .endr");
}

void right(void)
{
    step();
}
