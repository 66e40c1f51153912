/* Uses its address space in the way that argv[1] names, and prints what must be as on Linux. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096UL
#define GIB (1UL << 30)
#define TIB (1UL << 40)
#define OPEN (PROT_READ | PROT_WRITE)
#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, strerror(errno)), exit(1)))

#ifndef STATIC_BYTES
#define STATIC_BYTES PAGE
#endif
static volatile char array[STATIC_BYTES];

static char *map(uintptr_t address, size_t length, int protection, int flags)
{
    return mmap((void *)address, length, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

static void touch(volatile char *start, size_t length)
{
    for (int i = 0; i < 16; i++)
        CHECK(start[length / 16 * i]++ == 0);
    CHECK(start[length - 1]++ == 0);
}

static void use_page(char *page)
{
    CHECK(mprotect(page, PAGE, OPEN) == 0);
    touch(page, PAGE);
}

static int run_code_at(char *page)
{
    static const char returns_42[] = {0xb8, 42, 0, 0, 0, 0xc3};
    memcpy(page, returns_42, sizeof returns_42);
    CHECK(mprotect(page, PAGE, PROT_READ | PROT_EXEC) == 0);
    return ((int (*)(void))page)();
}

static void reserve(void)
{
    for (size_t length = 64 * GIB; length <= 16 * TIB; length *= 2) {
        char *start = map(0, length, PROT_NONE, 0);
        CHECK(start != MAP_FAILED);
        use_page(start);
        use_page(start + length - PAGE);
        CHECK(run_code_at(start) == 42);
        fprintf(stderr, "%p\n", (void *)start);
    }
    char *lazy = map(0, TIB, OPEN, MAP_NORESERVE);
    CHECK(lazy != MAP_FAILED);
    touch(lazy, TIB);
    if (fork() == 0)
        exit(lazy[TIB - 1] != 1);
    int status;
    CHECK(wait(&status) > 0 && status == 0 && munmap(lazy, TIB) == 0);
    CHECK(map(0, 200 * TIB, PROT_NONE, 0) == MAP_FAILED && errno == ENOMEM);
}

/* As a WebAssembly engine guards its memories. The profiler must still find room for threads. */
static void guarded_heaps(void)
{
    for (int i = 0; i < 1000; i++) {
        char *start = map(0, 10 * GIB, PROT_NONE, MAP_NORESERVE);
        CHECK(start != MAP_FAILED);
        use_page(start + 2 * GIB);
    }
    CHECK(map(0, PAGE, OPEN, MAP_32BIT) < (char *)(2 * GIB));
    CHECK(system("true") == 0);
}

static void remap(void)
{
    char *low = mremap(map(0, GIB, PROT_NONE, 0), GIB, 2 * GIB, MREMAP_MAYMOVE);
    CHECK(low != MAP_FAILED && sbrk(GIB) != (void *)-1);

    char *block = map(0, PAGE, OPEN, MAP_NORESERVE);
    *block = 7;
    for (size_t length = PAGE; length < TIB; length *= 4) {
        block = mremap(block, length, 4 * length, MREMAP_MAYMOVE);
        CHECK(block != MAP_FAILED && *block == 7);
        block[4 * length - 1] = 1;
    }
    CHECK(mremap(block, TIB, GIB, 0) == block && mremap(block, GIB, TIB, 0) == block);
    char *target = (char *)(20 * TIB);
    CHECK(mremap(block, TIB, TIB, MREMAP_MAYMOVE | MREMAP_FIXED, target) == target && *target == 7);
}

static void named_addresses(void)
{
    static const uintptr_t addresses[] = {4 * GIB, 32 * GIB, 0xc000000000, 32 * TIB, 100 * TIB};
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++) {
        char *wanted = (char *)addresses[i];
        CHECK(map(addresses[i] + 1, 16 * GIB, PROT_NONE, 0) == wanted);
        CHECK(map(addresses[i], PAGE, OPEN, MAP_FIXED_NOREPLACE) == MAP_FAILED && errno == EEXIST);
        CHECK(map(addresses[i], PAGE, OPEN, MAP_FIXED) == wanted && run_code_at(wanted) == 42);
        char *elsewhere = map(addresses[i], TIB, PROT_NONE, 0);
        CHECK(elsewhere != MAP_FAILED && elsewhere != wanted && munmap(elsewhere, TIB) == 0);
    }
}

static void grow_break(void)
{
    char *start = sbrk(0);
    for (size_t i = 0; i < 12; i++) {
        CHECK(sbrk(GIB) == start + i * GIB);
        touch(start + i * GIB, GIB);
        CHECK(map(0, GIB, PROT_NONE, 0) != MAP_FAILED);
    }
    CHECK(brk(start + PAGE) == 0 && brk(start + 2 * GIB) == 0);
    touch(start + GIB, GIB);
    CHECK(brk(start + 200 * TIB) == -1 && sbrk(0) == start + 2 * GIB);
}

static void static_array(void)
{
    touch(array, sizeof array);
    CHECK(sbrk(GIB) != (void *)-1 && malloc(GIB));
}

static void count_mappings(void)
{
    char *start = map(0, GIB, PROT_NONE, 0);
    size_t count = 0;
    while (count < 40000 && mprotect(start + count * PAGE, PAGE, PROT_READ) == 0)
        count += 2;
    CHECK(count > 28000 && (count == 40000 || errno == ENOMEM));
}

static void cover_everything(void)
{
    map(32 * GIB, 64 * GIB, PROT_NONE, MAP_FIXED);
}

static void limit_data(void)
{
    CHECK(setrlimit(RLIMIT_DATA, &(struct rlimit){GIB, GIB}) == 0);
}

static void unmap_everything(void)
{
    munmap((void *)(32 * GIB), 64 * GIB);
}

static void fill_low_addresses(void)
{
    for (int i = 0; i < 32; i++)
        map(0, GIB / 16, PROT_NONE, 0);
    map(0, GIB / 8, PROT_NONE, MAP_32BIT);
}

static void use_stack(void)
{
    volatile char frame[GIB / 8];
    for (size_t end = sizeof frame; end > 0; end -= GIB / 128)
        frame[end - 1] = 1;
}

static void raise_stack(void)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_STACK, &limit) == 0);
    limit.rlim_cur = GIB / 5;
    CHECK(setrlimit(RLIMIT_STACK, &limit) == 0);
    void (*volatile not_inlined)(void) = use_stack;
    not_inlined();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } uses[] = {
        {"reserve", reserve},        {"heaps", guarded_heaps},    {"remap", remap},
        {"named", named_addresses},  {"break", grow_break},       {"array", static_array},
        {"count", count_mappings},   {"cover", cover_everything}, {"limit", limit_data},
        {"unmap", unmap_everything}, {"low", fill_low_addresses}, {"stack", use_stack},
        {"raise", raise_stack},
    };
    static char buffer[PAGE];
    setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++) {
        if (argc == 2 && strcmp(argv[1], uses[i].name) == 0) {
            uses[i].run();
            puts("done");
        }
    }
}
