/* Built with -DWORSE, this `step` and the one in right.c no longer fit the L1i together. */
#ifdef WORSE
#define BYTES "24000"
#else
#define BYTES "4000"
#endif

void left(void);

static void step(void)
{
    __asm__(".rept " BYTES "; nop; .endr");
}

void left(void)
{
    step();
}
