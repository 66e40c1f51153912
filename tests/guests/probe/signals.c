/* Each scene prints what its handlers see, and must print the same under the collector. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <ucontext.h>

#include "guest.h"

#define FAR ((char *)0x300000000)
#define AUTODISARM INT32_MIN

enum {
    PAGE = 4096
};

static sigjmp_buf escape;
static char stack[1 << 16];
static greg_t rax_at_fault;

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    sigaddset(&action.sa_mask, SIGHUP);
    REQUIRE(sigaction(number, &action, NULL) == 0);
}

static void print_fault(int number, siginfo_t *info, void *context)
{
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    printf("signal %d code %d address %p at %llx trap %lld error %llx\n", number, info->si_code,
           info->si_addr, registers[REG_RIP], registers[REG_TRAPNO], registers[REG_ERR]);
    rax_at_fault = registers[REG_RAX];
    siglongjmp(escape, 1);
}

static void run_to_fault(void *code)
{
    handle(SIGSEGV, print_fault, 0);
    handle(SIGILL, print_fault, 0);
    if (sigsetjmp(escape, 1))
        return;
    __asm__ volatile("call *%0" : : "r"(code) : "memory");
    exit(1);
}

static char *map_far(size_t bytes)
{
    return mmap(FAR, bytes, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON | MAP_FIXED,
                -1, 0);
}

/* mov $16, %eax; call *(%rax). Virtual machines check for null in this way. */
static void far_call(void)
{
    run_to_fault(memcpy(map_far(PAGE), "\xb8\x10\0\0\0\xff\x10", 8));
    printf("%lld\n", rax_at_fault);
}

static void wild_jumps(void)
{
    run_to_fault(NULL);
    run_to_fault((void *)1);
    run_to_fault(FAR);
    map_far(PAGE)[PAGE - 1] = '\xb8'; /* its operand would be on the next page */
    run_to_fault(FAR + PAGE - 1);
    mprotect(FAR, PAGE, PROT_READ);
    run_to_fault(FAR);
    /* Discarding translations empties the cache of jumps again. */
    for (int i = 0; i < 2 * PAGE; i++)
        ((void (*)(void))memset((i ? FAR : map_far(2 * PAGE)) + i, 0xc3, 1))();
    munmap(FAR, 2 * PAGE);
    run_to_fault((void *)1);
}

static void odd_prefixes(void)
{
    /* A locked ret, jmp, rdtsc and syscall, and a nop and a load that are longer than 15 bytes. */
    const char *const all[] = {
        "\xf0\xc3",         "\xf0\xeb\x01\xc3\xc3",    "\xf0\x0f\x31\xc3",
        "\xf0\x0f\x05\xc3", "...............\x90\xc3", "..........\x8b\x05\1\1\1\1\xc3"};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        run_to_fault(memcpy(map_far(PAGE), all[i], strlen(all[i])));
}

static void *print_stack(void *label)
{
    stack_t now;
    REQUIRE(sigaltstack(NULL, &now) == 0);
    printf("%s: on it %d, flags %x, %zu bytes\n", (char *)label,
           (uintptr_t)&now - (uintptr_t)stack < sizeof stack, now.ss_flags, now.ss_size);
    return NULL;
}

static void set_stack(int flags, size_t bytes)
{
    printf("%d\n", sigaltstack(&(stack_t){stack, flags, bytes}, NULL) ? errno : 0);
}

static void print_stack_and_nest(int number, siginfo_t *info, void *context)
{
    (void)info;
    print_stack("handler");
    printf("%zu\n", ((ucontext_t *)context)->uc_stack.ss_size);
    if (number == SIGUSR1)
        raise(SIGUSR2);
    else
        set_stack(SS_DISABLE, 0);
}

static void alternate_stacks(void)
{
    handle(SIGUSR1, print_stack_and_nest, SA_ONSTACK);
    handle(SIGUSR2, print_stack_and_nest, SA_ONSTACK);
    set_stack(0, 100);
    set_stack(4, sizeof stack);
    const int all[] = {0, SS_DISABLE, AUTODISARM};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        set_stack(all[i], sizeof stack);
        raise(SIGUSR1);
        print_stack("after");
    }
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, print_stack, "thread") == 0);
    pthread_join(thread, NULL);
}

static void print_mask(int number, siginfo_t *info, void *context)
{
    (void)info, (void)context;
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("%d %d %d %d\n", number, sigismember(&mask, SIGUSR1), sigismember(&mask, SIGUSR2),
           sigismember(&mask, SIGHUP));
}

static void handler_masks(void)
{
    handle(SIGUSR1, print_mask, 0);
    raise(SIGUSR1);
    handle(SIGUSR1, print_mask, SA_NODEFER);
    raise(SIGUSR1);
    print_mask(0, NULL, NULL);
}

static void suspension(void)
{
    static const sigset_t none;
    sigset_t blocked = none;
    sigaddset(&blocked, SIGUSR1);
    sigaddset(&blocked, SIGUSR2);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    handle(SIGUSR1, print_mask, 0);
    raise(SIGUSR1);
    printf("%d\n", sigsuspend(&none) ? errno : 0);
    raise(SIGUSR1);
    printf("%d\n", ppoll(NULL, 0, NULL, &none) ? errno : 0);
    raise(SIGUSR1);
    printf("%d\n", pselect(0, NULL, NULL, NULL, NULL, &none) ? errno : 0);
    raise(SIGUSR1);
    struct epoll_event event;
    printf("%d\n", epoll_pwait(epoll_create1(0), &event, 1, -1, &none) ? errno : 0);
    print_mask(0, NULL, NULL);
}

static int leave(void *unused)
{
    return unused != NULL;
}

static void fork_with_storage(void)
{
    clone(leave, stack + sizeof stack, CLONE_SETTLS | SIGCHLD, NULL, NULL, stack);
}

SCENES(SCENE(far_call), SCENE(wild_jumps), SCENE(odd_prefixes), SCENE(alternate_stacks),
       SCENE(handler_masks), SCENE(suspension), SCENE(fork_with_storage))
