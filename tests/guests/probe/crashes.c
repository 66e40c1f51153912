#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"

FRAME void xeon_phi(void)
{
    __asm__ volatile("vexp2pd %zmm1, %zmm2");
}

FRAME void invalid_opcode(void)
{
    __asm__ volatile(".byte 0x0f, 0x04, 0x90, 0x90");
}

FRAME void trap(void)
{
    __builtin_trap();
}

static volatile int endless = 1;

FRAME void overflow(void)
{
    if (endless)
        overflow();
    STAY();
}

static void unknown_system_call(void)
{
    exit(syscall(SYS_userfaultfd, 0) < 0);
}

static int do_nothing(void *unused)
{
    return unused != NULL;
}

/* Neither a thread nor a fork, which are all that the engine knows. */
static void share_memory_with_a_child(void)
{
    static char stack[1 << 16];
    clone(do_nothing, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL);
}

static void limit_address_space(rlim_t mebibytes)
{
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){mebibytes << 20, mebibytes << 20}) == 0);
}

/* A million jumps to the next instruction, each a block for the engine to keep. */
static void starve_the_engine(void)
{
    enum {
        BYTES = 2 << 20
    };
    uint8_t *code = mmap(NULL, BYTES + 1, PROT_READ | PROT_WRITE | PROT_EXEC,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(code != MAP_FAILED);
    for (int at = 0; at < BYTES; at += 2)
        code[at] = 0xeb;
    code[BYTES] = 0xc3;
    limit_address_space(1);
    ((void (*)(void))code)();
}

/* Enough to load the engine, and too little for the ring. */
static void starve_the_next_image(void)
{
    limit_address_space(48);
    execl(arguments[0], arguments[0], "trap", NULL);
}

/* A stray write, of the worst kind: all over the ring. */
static void scribble(void)
{
    FILE *maps = fopen("/proc/thread-self/maps", "r");
    REQUIRE(maps);
    for (char line[512]; fgets(line, sizeof line, maps);) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16);
        if (strstr(line, "memfd:fetchline"))
            memset((void *)start, 0x55, strtoul(rest + 1, NULL, 16) - start);
    }
    fclose(maps);
}

static void wait_for_signal(void)
{
    work(1000);
    puts("ready");
    fflush(stdout);
    pause();
}

static void run_for_ever(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
    while (endless)
        work(1000);
}

SCENES(SCENE(xeon_phi), SCENE(invalid_opcode), SCENE(trap), SCENE(overflow),
       SCENE(unknown_system_call), SCENE(scribble), SCENE(wait_for_signal), SCENE(run_for_ever),
       SCENE(share_memory_with_a_child), SCENE(starve_the_engine), SCENE(starve_the_next_image))
