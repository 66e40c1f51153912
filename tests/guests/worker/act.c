/*
 * `act WHAT [N]` does one thing that a job might. Those that use something up stop at N, well above
 * the limit that the test sets, and then wait, so that a limit which failed does no harm.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MIB = 1 << 20,
    PAGE = 4096
};

static char block[MIB];
static volatile long sink;

static void rest(long unused)
{
    (void)unused;
    sleep(600);
}

static void count(long trips)
{
    for (long i = 0; i < trips; i++)
        sink = i;
}

static void quit(long status)
{
    puts("quitting");
    exit((int)status);
}

static void crash(long address)
{
    puts("crashing");
    fflush(stdout);
    *(volatile int *)address = 0;
}

static void touch(volatile char *memory, long mebibytes)
{
    for (long at = 0; at < mebibytes * MIB; at += PAGE)
        memory[at] = 1;
}

static void allocate(long mebibytes)
{
    touch(malloc(mebibytes * MIB), mebibytes);
}

static void allocate_in_four(long mebibytes)
{
    fork();
    fork();
    allocate(mebibytes / 4);
    rest(0);
}

static void share_among_four(long mebibytes)
{
    allocate(mebibytes);
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            sleep(1);
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
}

static void write_blocks(int fd, long mebibytes)
{
    for (long i = 0; i < mebibytes && write(fd, block, MIB) > 0; i++)
        continue;
}

static void fill_memfd(long mebibytes)
{
    write_blocks(memfd_create("hidden", 0), mebibytes);
    rest(0);
}

static void fill_system_v(long mebibytes)
{
    for (long i = 0; i < mebibytes; i += 16) {
        char *segment = shmat(shmget(IPC_PRIVATE, 16 * MIB, 0600), NULL, 0);
        touch(segment, 16);
        shmdt(segment);
    }
    rest(0);
}

static void fill_disk(long mebibytes)
{
    write_blocks(creat("big", 0600), mebibytes);
}

static void fill_three_folders(long mebibytes)
{
    write_blocks(creat("/work/big", 0600), mebibytes / 3);
    write_blocks(creat("/tmp/big", 0600), mebibytes / 3);
    write_blocks(creat("/dev/shm/big", 0600), mebibytes / 3);
    rest(0);
}

static void make_empty_files(long files)
{
    for (long i = 0; i < files; i++) {
        char name[32];
        snprintf(name, sizeof name, "%ld", i);
        close(creat(name, 0600));
    }
    rest(0);
}

static void make_processes(long processes)
{
    for (long i = 0; i < processes && fork() != 0; i++)
        continue;
    rest(0);
}

static void double_and_spin(long times)
{
    for (long i = 0; i < times; i++)
        fork();
    alarm(600);
    count(1L << 60);
}

static void leave_zombies(long children)
{
    for (long i = 0; i < children; i++) {
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT);
    }
    usleep(300000);
}

static void *rest_in_thread(void *unused)
{
    rest(0);
    return unused;
}

static void make_threads(long threads)
{
    pthread_t thread;
    for (long i = 0; i < threads; i++)
        pthread_create(&thread, NULL, rest_in_thread, NULL);
    rest(0);
}

static void leave_daemon(long unused)
{
    if (fork() == 0) {
        setsid();
        rest(unused);
    }
}

static void print_lines(long lines)
{
    for (long i = 0; i < lines; i++)
        printf("%015ld\n", i);
}

static void flood(long mebibytes)
{
    write_blocks(STDOUT_FILENO, mebibytes);
}

static void follow_clock(long most)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    count(now.tv_nsec / 1000 % most);
}

static const struct {
    const char *name;
    void (*act)(long amount);
} acts[] = {
    {"count", count},
    {"sleep", rest},
    {"exit", quit},
    {"crash", crash},
    {"allocate", allocate},
    {"allocate-in-four", allocate_in_four},
    {"share-among-four", share_among_four},
    {"memfd", fill_memfd},
    {"system-v", fill_system_v},
    {"fill", fill_disk},
    {"fill-three", fill_three_folders},
    {"empty-files", make_empty_files},
    {"fork", make_processes},
    {"double", double_and_spin},
    {"zombies", leave_zombies},
    {"threads", make_threads},
    {"daemon", leave_daemon},
    {"print", print_lines},
    {"flood", flood},
    {"clock", follow_clock},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < sizeof acts / sizeof *acts; i++) {
        if (strcmp(argv[1], acts[i].name) == 0) {
            acts[i].act(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
            return 0;
        }
    }
    return 2;
}
