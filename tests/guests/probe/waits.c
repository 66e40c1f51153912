/* Makes the system calls that argv[1] names. Each waits for another thread, or is a recent one. */
#include <errno.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <linux/openat2.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, strerror(errno)), exit(1)))

static int ends[2];
static const uint64_t every_signal = UINT64_MAX;

static void start(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
}

static void *fill_pipe(void *unused)
{
    usleep(100000);
    CHECK(write(ends[1], "x", 1) == 1);
    return unused;
}

/* Gives a ring with a read of the pipe ready to submit, or -1 on a host that allows none. */
static int prepare_read(void)
{
    static char byte;
    struct io_uring_params ring = {0};
    int fd = syscall(SYS_io_uring_setup, 1, &ring);
    if (fd < 0)
        return -1;
    char *queue = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, IORING_OFF_SQ_RING);
    struct io_uring_sqe *entry =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, IORING_OFF_SQES);
    *entry = (struct io_uring_sqe){
        .opcode = IORING_OP_READ, .fd = ends[0], .addr = (uintptr_t)&byte, .len = 1};
    *(volatile unsigned *)(queue + ring.sq_off.tail) = 1;
    return fd;
}

static void read_through_ring(void)
{
    int ring = prepare_read();
    start(fill_pipe, NULL);
    CHECK(ring < 0 || syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, 0, 0) == 1);
}

static void *unlock(void *fd)
{
    usleep(100000);
    close((intptr_t)fd);
    return NULL;
}

static void wait_for_lock(void)
{
    intptr_t first = open("lock", O_RDWR | O_CREAT, 0600), second = open("lock", O_RDWR);
    struct flock whole = {.l_type = F_WRLCK};
    CHECK(fcntl(first, F_OFD_SETLK, &whole) == 0);
    start(unlock, (void *)first);
    CHECK(fcntl(second, F_OFD_SETLKW, &whole) == 0);
}

static void *wait_with_every_signal_masked(void *which)
{
    struct epoll_event event;
    struct io_uring_getevents_arg extended = {(uintptr_t)&every_signal, sizeof every_signal};
    struct signalfd_siginfo signal;
    switch ((intptr_t)which) {
    case 0:
        return (void *)syscall(SYS_epoll_pwait, epoll_create(1), &event, 1, -1, &every_signal, 8);
    case 1:
        return (void *)syscall(SYS_epoll_pwait2, epoll_create(1), &event, 1, 0, &every_signal, 8);
    case 2:
        return (void *)syscall(SYS_ppoll, NULL, 0, NULL, &every_signal, 8);
    case 3:
        return (void *)syscall(SYS_pselect6, 0, 0, 0, 0, 0,
                               (uintptr_t[]){(uintptr_t)&every_signal, 8});
    case 4:
        return (void *)syscall(SYS_rt_sigsuspend, &every_signal, 8);
    case 5:
        return (void *)syscall(SYS_rt_sigtimedwait, &every_signal, NULL, NULL, 8);
    case 6:
        return (void *)read(syscall(SYS_signalfd, -1, &every_signal, 8), &signal, sizeof signal);
    case 7:
        return (void *)syscall(SYS_io_uring_enter, prepare_read(), 1, 1, IORING_ENTER_GETEVENTS,
                               &every_signal, 8);
    default:
        return (void *)syscall(SYS_io_uring_enter, prepare_read(), 1, 1,
                               IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG, &extended,
                               sizeof extended);
    }
}

static void exit_while_others_wait(void)
{
    for (intptr_t which = 0; which < 9; which++)
        start(wait_with_every_signal_masked, (void *)which);
    usleep(200000);
}

static void recent_calls(void)
{
    pid_t child = fork();
    if (child == 0)
        pause();
    int process = syscall(SYS_pidfd_open, child, 0);
    CHECK(process >= 0 && syscall(SYS_pidfd_send_signal, process, SIGTERM, NULL, 0) == 0);
    CHECK(poll(&(struct pollfd){process, POLLIN, 0}, 1, -1) == 1);
    CHECK(syscall(SYS_openat2, AT_FDCWD, "/", &(struct open_how){0}, sizeof(struct open_how)) >= 0);
    struct epoll_event event;
    CHECK(epoll_pwait2(epoll_create(1), &event, 1, &(struct timespec){0, 1000}, NULL) == 0);
    CHECK(syscall(SYS_mlock2, &event, 1, 0) == 0);
    CHECK(syscall(SYS_tuxcall) == -1 && syscall(400) == -1 && syscall(100000) == -1);
}

static void count_ticks(void)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    struct timespec before, after, period = {0, 10000000};
    clock_gettime(CLOCK_MONOTONIC, &before);
    CHECK(timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0);
    uint64_t ticks = 0, more;
    for (; ticks < 10; ticks += more)
        CHECK(read(timer, &more, sizeof more) == sizeof more);
    clock_gettime(CLOCK_MONOTONIC, &after);
    long elapsed = (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec;
    printf("%ld ms a tick\n", elapsed / (long)ticks / 1000000);
}

static void announce(void)
{
    puts("waiting");
    fflush(stdout);
}

static void wait_in_ring(void)
{
    int ring = prepare_read();
    announce();
    syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0);
    pause();
}

static int wait_for_ever(void *unused)
{
    announce();
    return read(ends[0], &unused, 1);
}

static void wait_in_vfork(void)
{
    static _Alignas(16) char stack[1 << 16];
    clone(wait_for_ever, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL);
}

static void spawn_nothing(void)
{
    pid_t child;
    char *arguments[] = {"x", NULL};
    CHECK(posix_spawn(&child, "/no/such/program", NULL, NULL, arguments, NULL) == ENOENT);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, "/", O_WRONLY, 0);
    CHECK(posix_spawn(&child, "/bin/true", &actions, NULL, arguments, NULL) == EISDIR);

    static const char text[] = "#!/bin/sh\r\n";
    int script = creat("script", 0700);
    CHECK(write(script, text, strlen(text)) > 0 && close(script) == 0);
    CHECK(posix_spawn(&child, "script", NULL, NULL, arguments, NULL) == ENOENT);
    CHECK(wait(NULL) == -1);
}

static int forget_pipe(void *unused)
{
    ends[0] = -1;
    return unused != NULL;
}

static void write_in_vfork(void)
{
    static _Alignas(16) char stack[1 << 16];
    clone(forget_pipe, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL);
}

static void run_from_memory(void)
{
    int copy = memfd_create("copy", MFD_CLOEXEC);
    CHECK(sendfile(copy, open("/bin/true", O_RDONLY), NULL, 1 << 30) > 0);
    fexecve(copy, (char *[]){"true", NULL}, environ);
}

static void limit_files(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){100, 100});
}

static void ignore_sigterm(void)
{
    signal(SIGTERM, SIG_IGN);
    wait_for_ever(NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } uses[] = {
        {"ring", read_through_ring}, {"lock", wait_for_lock},  {"exit", exit_while_others_wait},
        {"recent", recent_calls},    {"ticks", count_ticks},   {"in-ring", wait_in_ring},
        {"in-vfork", wait_in_vfork}, {"spawn", spawn_nothing}, {"vfork", write_in_vfork},
        {"memfd", run_from_memory},  {"files", limit_files},   {"ignoring", ignore_sigterm},
    };
    CHECK(pipe(ends) == 0);
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++) {
        if (argc == 2 && strcmp(argv[1], uses[i].name) == 0) {
            uses[i].run();
            puts("done");
        }
    }
}
