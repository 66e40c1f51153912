/* Each scene prints what the processor computes, and must print the same under the collector. */
#include <cpuid.h>
#include <fcntl.h>
#include <fenv.h>
#include <immintrin.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "guest.h"

enum {
    PAGE = 4096
};

static volatile double one = 1, three = 3, zero = 0, tiny = 1e-308;
static volatile long double long_one = 1;
static sigjmp_buf escape;

static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};
    REQUIRE(sigaction(number, &action, NULL) == 0);
}

static void precision(void)
{
    int trips = 0;
    for (volatile long double step = 1; long_one + step != long_one; step /= 2)
        trips++;
    printf("%d\n", trips);
}

static void long_functions(void)
{
    long double (*const functions[])(long double) = {sinl,  cosl,   tanl,    expl,  logl,   sqrtl,
                                                     cbrtl, expm1l, lgammal, erfcl, atanhl, rintl};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        for (int power = 0; power < 14; power++) {
            long double x = powl(2.3L, power) / 7;
            printf("%La %.21Lg\n", functions[i](x), powl(x, i - 4.5L));
        }
    printf("%La %La\n", strtold("1e-4940", NULL), fmodl(long_one * 1e4000L, 7));
}

static void *print_thirds(void *label)
{
    feclearexcept(FE_ALL_EXCEPT);
    printf("%s %a %La %a", (char *)label, one / three, long_one / 3, tiny / 1024);
    volatile double infinity = one / zero;
    printf(" %a %x %x\n", infinity, fetestexcept(FE_ALL_EXCEPT), _mm_getcsr());
    fflush(stdout);
    return NULL;
}

static void *print_and_change(void *label)
{
    print_thirds(label);
    fesetround(FE_TOWARDZERO);
    return NULL;
}

static void print_in_handler(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    print_and_change("handler");
}

static void rounding(void)
{
    fesetround(FE_DOWNWARD);
    print_thirds("down");
    fesetround(FE_UPWARD);
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON);
    print_thirds("up");

    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, print_and_change, "thread") == 0);
    pthread_join(thread, NULL);
    handle(SIGUSR1, print_in_handler);
    raise(SIGUSR1);
    if (fork() == 0) {
        print_and_change("child");
        execl(arguments[0], arguments[0], "after_exec", NULL);
    }
    wait(NULL);
    print_thirds("still");
}

static void after_exec(void)
{
    print_thirds("exec");
}

static volatile int ticks;

static void tick(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroall");
    __asm__ volatile("fninit; std; cld");
    ticks++;
}

/* All of its state is in registers, of the widest kind that it is compiled for. */
static void *churn(void *seed)
{
    typedef unsigned vector __attribute__((vector_size(64)));
    vector lanes[6] = {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, (uintptr_t)seed}};
    long double sum = 0;
    fesetround((uintptr_t)seed << 10);
    for (int i = 0; i < 5000000; i++) {
#pragma GCC unroll 6
        for (int j = 0; j < 6; j++)
            lanes[j] += (lanes[(j + 1) % 6] ^ i) + (lanes[j] >> 3);
        sum += 1.0L / (i + 1);
    }
    char *text;
    REQUIRE(asprintf(&text, "%x %x %x %La", lanes[0][0], lanes[3][8], lanes[5][15], sum) > 0);
    return text;
}

static void interruptions(void)
{
    handle(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    pthread_t threads[3];
    for (uintptr_t i = 0; i < 3; i++)
        REQUIRE(pthread_create(&threads[i], NULL, churn, (void *)(i + 1)) == 0);
    puts(churn(0));
    for (int i = 0; i < 3; i++) {
        void *text;
        pthread_join(threads[i], &text);
        puts(text);
    }
    REQUIRE(ticks > 0);
}

extern const char marked[];

static void print_signal(int number, siginfo_t *info, void *context)
{
    __builtin_ia32_writeeflags_u64(0); /* the check of alignment may be on */
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    printf("signal %d code %d trap %lld at %lld address %td\n", number, info->si_code,
           registers[REG_TRAPNO], registers[REG_RIP] - (greg_t)marked,
           info->si_addr ? (const char *)info->si_addr - marked : -1);
    siglongjmp(escape, 1);
}

__asm__(".text\nmarked:\n"
        "sse_trap: pxor %xmm1, %xmm1; divsd %xmm1, %xmm0; ret\n"
        "x87_trap: fld1; fldz; fdivrp; nop; fstp %st; ret\n"
        "break_trap: nop; int3; ret\n"
        "long_break_trap: .byte 0xcd, 3; ret\n"
        "debug_trap: .byte 0xf1; ret\n"
        "halt_trap: nop; hlt\n"
        "unaligned_trap: movaps marked+1(%rip), %xmm0; ret\n"
        "alignment_trap: pushfq; orl $1 << 18, (%rsp); popfq; jmp 1f; 1: mov 1(%rsp), %eax; ret\n"
        "integer_trap: xor %ecx, %ecx; div %ecx; ret\n");

static void traps(void)
{
    extern void sse_trap(double), x87_trap(double), break_trap(double), long_break_trap(double),
        debug_trap(double), halt_trap(double), unaligned_trap(double), integer_trap(double),
        alignment_trap(double);
    void (*const all[])(double) = {sse_trap,        x87_trap,     break_trap,
                                   long_break_trap, debug_trap,   halt_trap,
                                   unaligned_trap,  integer_trap, alignment_trap};
    handle(SIGFPE, print_signal);
    handle(SIGTRAP, print_signal);
    handle(SIGBUS, print_signal);
    handle(SIGSEGV, print_signal);
    for (volatile size_t i = 0; i < sizeof all / sizeof *all; i++) {
        if (sigsetjmp(escape, 1))
            continue;
        feenableexcept(FE_DIVBYZERO);
        all[i](1);
    }
}

static void edit_frame(int number, siginfo_t *info, void *opaque)
{
    (void)number, (void)info;
    ucontext_t *context = opaque;
    printf("%x %x\n", context->uc_mcontext.fpregs->_xmm[3].element[0],
           context->uc_mcontext.fpregs->mxcsr);
    context->uc_mcontext.fpregs->_xmm[3].element[0] = 42;
    context->uc_mcontext.fpregs->mxcsr |= _MM_ROUND_UP;
    context->uc_mcontext.gregs[REG_EFL] |= 1;
    context->uc_mcontext.gregs[REG_RIP] += 2;
    sigaddset(&context->uc_sigmask, SIGUSR2);
}

static void edited_frame(void)
{
    int value = 7;
    char carry;
    handle(SIGILL, edit_frame);
    __asm__ volatile("movd %0, %%xmm3; clc; ud2; setc %1; movd %%xmm3, %0"
                     : "+r"(value), "=q"(carry)
                     :
                     : "xmm3", "memory");
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("%d %d %x %d\n", value, carry, _mm_getcsr(), sigismember(&mask, SIGUSR2));
}

/* It asks for all state, and has room for as much as cpuid says. */
static void saved_state(void)
{
    unsigned size, unused, value = 9;
    __cpuid_count(13, 0, unused, size, unused, unused);
    char *end =
        (char *)mmap(NULL, 5 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0) +
        4 * PAGE;
    mprotect(end, PAGE, PROT_NONE);
    __asm__ volatile("movd %0, %%xmm5; xsave64 (%1); pxor %%xmm5, %%xmm5; xrstor64 (%1);"
                     "movd %%xmm5, %0"
                     : "+r"(value)
                     : "r"(end - (size + 63) / 64 * 64), "a"(0xff), "d"(0)
                     : "xmm5", "memory");
    printf("%u\n", value);
}

__asm__(".text\n"
        "rare_jumps_from: xor %eax, %eax; mov $5, %ecx\n"
        "1: add $3, %eax; cmp $12, %eax; loopne 1b; add %ecx, %eax\n"
        "movabs $1 << 32, %rcx; jecxz 2f; add $1000, %eax\n"
        "2: push %rax; push %rax; call 3f; jmp 4f\n"
        "3: enter $24, $2; add 16(%rbp), %eax; leave; ret $16\n"
        "4: mov %rsp, %rdx; mov %ss, %ecx; push %rcx; push %rdx; pushq $0x203\n"
        "mov %cs, %ecx; push %rcx; lea 5f(%rip), %rcx; push %rcx; iretq\n"
        "5: adc $0, %eax; pushfq; xorl $1 << 21, (%rsp); popfq; pushfq; pop %rcx\n"
        "and $1 << 21, %ecx; add %ecx, %eax; pushw $1; popfw; adc $0, %eax; ret\n");

static void rare_jumps(void)
{
    extern int rare_jumps_from(void);
    printf("%d\n", rare_jumps_from());
}

static void print_address(int number, siginfo_t *info, void *context)
{
    printf("%d %lx %llx\n", number, (uintptr_t)info->si_addr % PAGE,
           ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] % PAGE);
    siglongjmp(escape, 1);
}

static void changing_code(void)
{
    unsigned char *code =
        mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0);
    /* mov %sil, 5(%rdi), which is the operand of the next: mov $0, %al; ret */
    memcpy(code, "\x40\x88\x77\x05\xb0\x00\xc3", 8);
    for (int i = 1; i < 4; i++)
        printf("%d\n", ((char (*)(void *, int))code)(code, i));

    /* nop; mov $77, %eax across the end of the page; ret */
    unsigned char *across = memcpy(code + PAGE - 3, "\x90\xb8\x4d\0\0\0\xc3", 8);
    handle(SIGSEGV, print_address);
    mprotect(code + PAGE, PAGE, PROT_READ);
    if (sigsetjmp(escape, 1))
        mprotect(code + PAGE, PAGE, PROT_READ | PROT_EXEC);
    printf("%d\n", ((int (*)(void))across)());
}

__asm__(".text\npatched: mov $1, %eax; ret\n");

static void patched_file(void)
{
    extern int patched(void);
    printf("%d\n", patched());
    REQUIRE(pwrite(open("/proc/self/mem", O_RDWR), "\2", 1, (off_t)patched + 1) == 1);
    printf("%d\n", patched());
}

/* Its code returns its second byte. */
static int code_file(const char *name)
{
    int file = open(name, O_RDWR | O_CREAT, 0600);
    REQUIRE(write(file, "\xb8\1\0\0\0\xc3", 6) == 6);
    return file;
}

static int call(void *code)
{
    return ((int (*)(void))code)();
}

static void late_sharing(void)
{
    int file = code_file("written");
    char *code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
    char *bytes = mmap(NULL, PAGE, PROT_NONE, MAP_SHARED, file, 0);
    printf("%d\n", call(code));
    mprotect(bytes, PAGE, PROT_READ | PROT_WRITE);
    bytes[1] = 2;
    printf("%d\n", call(code));

    file = code_file("run");
    code = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, file, 0);
    mprotect(code, PAGE, PROT_READ | PROT_EXEC);
    printf("%d\n", call(code));
    REQUIRE(pwrite(file, "\3", 1, 1) == 1);
    printf("%d\n", call(code));
}

static void dropped_patch(void)
{
    char *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, code_file("code"), 0);
    code[1] = 2;
    mprotect(code, PAGE, PROT_READ | PROT_EXEC);
    printf("%d\n", call(code));
    madvise(code, PAGE, MADV_DONTNEED);
    printf("%d\n", call(code));
}

static void shared_file(void)
{
    int file = code_file("code");
    void *code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
    printf("%d\n", call(code));
    char *bytes = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    for (bytes[1] = 2; bytes[1] < 5; bytes[1]++)
        printf("%d\n", call(code));
}

static volatile unsigned seed = 0x12345678;

static void rotation(void)
{
    static unsigned global;
    global = seed;
    STAY();
    __asm__ volatile("" : "+m"(global));
    printf("%x\n", global << 13 | global >> 19);
}

static void shown(void)
{
    printf("avx2 %d avx512 %d v4 %d xcr0 ", !!__builtin_cpu_supports("avx2"),
           !!__builtin_cpu_supports("avx512vl"), !!__builtin_cpu_supports("x86-64-v4"));
    unsigned state;
    __asm__("xgetbv" : "=a"(state) : "c"(0) : "edx");
    printf("%x\n", state);
}

SCENES(SCENE(precision), SCENE(long_functions), SCENE(rounding), SCENE(after_exec),
       SCENE(interruptions), SCENE(traps), SCENE(edited_frame), SCENE(saved_state),
       SCENE(rare_jumps), SCENE(changing_code), SCENE(patched_file), SCENE(shared_file),
       SCENE(late_sharing), SCENE(dropped_patch), SCENE(rotation), SCENE(shown))
