/* caller() reaches each of the other functions once, by a different encoding of a call. */
#define CALLEE(name)                                                                               \
    __attribute__((noinline)) void name(void)                                                      \
    {                                                                                              \
    }

CALLEE(plain)
CALLEE(bounded)
CALLEE(padded)
CALLEE(segmented)
CALLEE(per_thread)
CALLEE(bounded_pointer)
CALLEE(untracked)

__thread void (*pointer)(void) = per_thread;

static __attribute__((used)) void short_tail(void)
{
}

__attribute__((naked)) void caller(void)
{
    __asm__("call plain\n"
            ".byte 0xf2; call bounded\n"            /* the prefix bnd */
            ".byte 0x66, 0x66, 0x48; call padded\n" /* as compilers call __tls_get_addr */
            ".byte 0x2e; call segmented\n"          /* as assemblers pad a branch */
            "call *%fs:pointer@tpoff\n"
            "lea bounded_pointer(%rip), %rax; .byte 0xf2; call *%rax\n"
            "lea untracked(%rip), %rax; notrack call *%rax\n"
            "xor %eax, %eax; jz short_tail"); /* a conditional tail call of two bytes */
}

int main(void)
{
    caller();
}
