/*
 * Each case waits in some way and prints what it saw, which must be what Linux gives. Times are in
 * units of the second argument, in microseconds, and are printed as whether they were long enough.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    LARGE = 1 << 20
};

static long unit;
static int ends[2];
static char large[LARGE];
static pthread_t main_thread;
static volatile sig_atomic_t handled, handled_in_main;

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static struct timespec units(long count)
{
    return (struct timespec){count * unit / 1000000, count * unit % 1000000 * 1000};
}

static void doze(long count)
{
    struct timespec length = units(count);
    nanosleep(&length, NULL);
}

static void show(const char *what, long result)
{
    printf("%s: %ld %s\n", what, result, result < 0 ? strerror(errno) : "");
}

static pthread_t start(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, routine, argument);
    return thread;
}

static void note_signal(int number)
{
    (void)number;
    handled++;
    handled_in_main = pthread_equal(pthread_self(), main_thread);
}

static void handle(int number, int flags)
{
    sigaction(number, &(struct sigaction){.sa_handler = note_signal, .sa_flags = flags}, NULL);
}

static sigset_t block(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    return set;
}

static void time_out(void)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    long began = now();
    struct timespec length = units(1),
                    until = {(began + unit) / 1000000, (began + unit) % 1000000 * 1000};
    pthread_mutex_lock(&mutex);
    show("condition", pthread_cond_clockwait(&never, &mutex, CLOCK_MONOTONIC, &until));

    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    show("poll", poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, (int)(unit / 1000)));
    fd_set set;
    FD_ZERO(&set);
    FD_SET(ends[0], &set);
    struct timeval left = {length.tv_sec, length.tv_nsec / 1000};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &left, sizeof left);
    show("select", select(ends[0] + 1, &set, NULL, NULL, &left));
    show("left", left.tv_sec + left.tv_usec + FD_ISSET(ends[0], &set));
    show("read", read(ends[0], large, 1));
    show("epoll", epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, (int)(unit / 1000)));
    sigset_t user = block(SIGUSR1);
    show("sigtimedwait", sigtimedwait(&user, NULL, &length));
    show("long enough", now() - began >= 6 * unit);
}

static void *signal_then_write(void *unused)
{
    doze(4);
    kill(getpid(), SIGUSR1);
    doze(4);
    return write(ends[1], "x", 1) == 1 ? unused : large;
}

static void interrupt_read(int flags)
{
    handle(SIGUSR1, flags);
    pthread_t thread = start(signal_then_write, NULL);
    long result = read(ends[0], large, 1);
    int error = errno;
    pthread_join(thread, NULL);
    errno = error;
    show("read", result);
    show("in the main thread", handled_in_main);
}

static void interrupt(void)
{
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    interrupt_read(SA_RESTART);
    interrupt_read(0);

    pthread_t thread = start(signal_then_write, NULL);
    struct timespec length = units(1000), left = {0};
    show("nanosleep", nanosleep(&length, &left));
    long rest = (left.tv_sec * 1000000 + left.tv_nsec / 1000) / unit;
    pthread_join(thread, NULL);
    show("time was left", rest > 0 && rest < 1000);

    if (fork() == 0)
        _exit(0);
    length = units(2);
    show("SIGCHLD is ignored", nanosleep(&length, NULL));
}

static void timers(void)
{
    handle(SIGALRM, 0);
    sigset_t none, alarms = block(SIGALRM);
    sigemptyset(&none);
    long began = now();
    struct timespec length = units(1);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {length.tv_sec, length.tv_nsec / 1000}},
              NULL);
    show("sigsuspend", sigsuspend(&none));
    alarm(1000);
    show("alarm", alarm(0));

    timer_t timer;
    timer_create(CLOCK_MONOTONIC, NULL, &timer);
    timer_settime(timer, 0, &(struct itimerspec){length, length}, NULL);
    struct signalfd_siginfo info = {0};
    show("signalfd", read(signalfd(-1, &alarms, 0), &info, sizeof info));
    show("from the timer", info.ssi_code == SI_TIMER);
    timer_delete(timer);

    int first = timerfd_create(CLOCK_REALTIME, 0), copy = dup(first);
    timerfd_settime(first, 0, &(struct itimerspec){length, length}, NULL);
    close(first);
    uint64_t periods = 0;
    show("timerfd", read(copy, &periods, sizeof periods));
    doze(3);
    show("again", read(copy, &periods, sizeof periods));
    show("periods", periods >= 3);
    show("long enough", now() - began >= 6 * unit);

    handle(SIGPROF, 0);
    handled = 0;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 1000}}, NULL);
    while (!handled)
        continue;
}

static void *write_large(void *unused)
{
    struct iovec parts[] = {{large, 3}, {large + 3, LARGE / 2}, {large, LARGE / 2 - 3}};
    long written = write(ends[1], large, LARGE) + writev(ends[1], parts, 3);
    close(ends[1]);
    return written == 2L * LARGE ? unused : large;
}

static void transfer(void)
{
    static char received[2 * LARGE];
    for (int i = 0; i < LARGE; i++)
        large[i] = (char)(i % 251);
    for (int sockets = 0; sockets < 2; sockets++) {
        show("made", sockets ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends));
        pthread_t thread = start(write_large, NULL);
        long size = sockets ? recv(ends[0], received, sizeof received, MSG_WAITALL) : 0;
        for (long count; !sockets && (count = read(ends[0], received + size, 5000)) > 0;)
            size += count;
        void *failed;
        pthread_join(thread, &failed);
        show("received", size);
        show("whole", !failed && !memcmp(received, large, LARGE) &&
                          !memcmp(received + LARGE, large, LARGE / 2 + 3));
        show("still blocking", !(fcntl(ends[0], F_GETFL) & O_NONBLOCK));
    }
}

static void *read_one(void *fd)
{
    return (void *)read((int)(intptr_t)fd, large, 1);
}

/* A reader keeps its file, although its descriptor's number goes to another. */
static void close_while_read(void)
{
    for (int shut = 0; shut < 2; shut++) {
        socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
        pthread_t reader = start(read_one, (void *)(intptr_t)ends[0]);
        doze(2);
        if (shut)
            shutdown(ends[0], SHUT_RDWR);
        close(ends[0]);
        show("the same number", open("/dev/null", O_WRONLY) == ends[0]);
        doze(1);
        show("sent", send(ends[1], "x", 1, MSG_NOSIGNAL));
        void *result;
        pthread_join(reader, &result);
        printf("read: %ld\n", (long)result);
        show("now it is closed", send(ends[1], "x", 1, MSG_NOSIGNAL));
    }
}

static void *accept_one(void *unused)
{
    show("accept", accept(ends[0], NULL, NULL));
    return unused;
}

static void shut_down(void)
{
    socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
    pthread_t thread = start(read_one, (void *)(intptr_t)ends[0]);
    doze(1);
    shutdown(ends[0], SHUT_RD);
    void *result;
    pthread_join(thread, &result);
    show("read", (long)result);

    struct sockaddr_un address = {AF_UNIX, "socket"};
    ends[0] = socket(AF_UNIX, SOCK_STREAM, 0);
    unlink(address.sun_path);
    show("bind", bind(ends[0], (struct sockaddr *)&address, sizeof address));
    listen(ends[0], 1);
    thread = start(accept_one, NULL);
    usleep(20000); /* a listener's waits take real time */
    shutdown(ends[0], SHUT_RDWR);
    pthread_join(thread, NULL);
}

static void signal_when_ready(void)
{
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    handle(SIGIO, 0);
    fcntl(ends[0], F_SETOWN, getpid());
    fcntl(ends[0], F_SETFL, O_ASYNC);
    if (fork() == 0) {
        doze(2);
        long written = write(ends[1], "x", 1);
        doze(4);
        _exit(written != 1);
    }
    long began = now();
    struct timespec length = units(1000);
    show("nanosleep", nanosleep(&length, NULL));
    show("the writer is still there", waitpid(-1, NULL, WNOHANG) == 0 || unit < 1000000);
    show("early", now() - began < 1000 * unit);
    wait(NULL);
}

static void *work_until_handled(void *unused)
{
    timer_t timer;
    timer_create(CLOCK_THREAD_CPUTIME_ID, NULL, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000000}}, NULL);
    while (!handled)
        continue;
    return unused;
}

static void odd_timers(void)
{
    handle(SIGALRM, 0);
    pthread_t worker = start(work_until_handled, NULL);
    while (!handled)
        continue;
    pthread_join(worker, NULL);

    int set = 0;
    for (int i = 0; i < 4200; i++) {
        int timer = timerfd_create(CLOCK_MONOTONIC, 0);
        set += timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {60, 0}}, NULL) == 0;
        close(timer);
    }
    show("set and closed", set);
}

static void serve_children(void)
{
    struct sockaddr_un address = {AF_UNIX, "socket"};
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    unlink(address.sun_path);
    show("bind", bind(listener, (struct sockaddr *)&address, sizeof address));
    listen(listener, 0);
    for (char child = 1; child <= 4; child++) {
        if (fork() != 0)
            continue;
        int connection = socket(AF_UNIX, SOCK_STREAM, 0);
        _exit(connect(connection, (struct sockaddr *)&address, sizeof address) < 0 ||
              write(connection, &child, 1) != 1);
    }
    long sum = 0;
    for (int i = 0; i < 4; i++)
        sum += read(accept(listener, NULL, NULL), large, 1) == 1 ? large[0] : -100;
    for (int status; wait(&status) > 0;)
        sum += status;
    show("sum", sum);

    pid_t child;
    siginfo_t info = {0};
    posix_spawn(&child, "/bin/false", NULL, NULL, (char *[]){"false", NULL}, NULL);
    show("waitid", waitid(P_PID, child, &info, WEXITED));
    show("status", info.si_status);
}

static void share(void)
{
    struct {
        sem_t turns[2];
        pthread_mutex_t mutex;
    } *shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setpshared(&robust, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&shared->mutex, &robust);
    sem_init(&shared->turns[0], 1, 1);
    sem_init(&shared->turns[1], 1, 0);
    int child = fork() == 0;
    if (child)
        pthread_mutex_lock(&shared->mutex);
    for (int i = 0; i < 50; i++) {
        sem_wait(&shared->turns[child]);
        sem_post(&shared->turns[!child]);
    }
    if (child) {
        doze(1);
        _exit(0);
    }
    show("its owner died", pthread_mutex_lock(&shared->mutex) == EOWNERDEAD);
}

static void lock_files(void)
{
    int queue = msgget(IPC_PRIVATE, 0600);
    long message[2] = {1, 42};
    if (fork() == 0) {
        flock(open("lock", O_CREAT | O_RDWR, 0600), LOCK_EX);
        msgsnd(queue, message, sizeof *message, 0);
        doze(2);
        _exit(0);
    }
    show("msgrcv", msgrcv(queue, large, sizeof *message, 0, 0));
    msgctl(queue, IPC_RMID, NULL);
    show("flock", flock(open("lock", O_RDWR), LOCK_EX));
}

static atomic_int word, other_word;

static void *wait_on_word(void *unused)
{
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
    return unused;
}

static void *hold_lock(void *mutex)
{
    pthread_mutex_lock(mutex);
    word = 1;
    doze(2);
    pthread_mutex_unlock(mutex);
    return NULL;
}

static void futexes(void)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        threads[i] = start(wait_on_word, NULL);
    show("changed", syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, NULL));
    for (long moved = 0; moved < 3; doze(1))
        moved += syscall(SYS_futex, &word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 3L, &other_word, 0);
    show("none is left", syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 9));
    show("one", syscall(SYS_futex, &other_word, FUTEX_WAKE_PRIVATE, 1));
    show("the rest", syscall(SYS_futex, &word, FUTEX_WAKE_OP_PRIVATE, 1, 9L, &other_word,
                             FUTEX_OP(FUTEX_OP_SET, 1, FUTEX_OP_CMP_EQ, 0)));
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);

    pthread_mutex_t mutex;
    pthread_mutexattr_t inheriting;
    pthread_mutexattr_init(&inheriting);
    pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&mutex, &inheriting);
    pthread_t holder = start(hold_lock, &mutex);
    while (!word)
        continue;
    show("lock", pthread_mutex_lock(&mutex));
    show("unlock", pthread_mutex_unlock(&mutex));
    pthread_join(holder, NULL);
}

static void *take_turns(void *own)
{
    for (int round = 0; round < 20; round++) {
        int mine = (int)(intptr_t)own;
        while (word % 3 != mine)
            if (mine == 1)
                __builtin_ia32_pause();
            else if (mine == 2)
                sched_yield();
        word++;
    }
    return NULL;
}

static void spin(void)
{
    pthread_t threads[] = {start(take_turns, (void *)1), start(take_turns, (void *)2)};
    take_turns(NULL);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    show("turns", word);
}

static void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

static void *outlive_main(void *unused)
{
    show("joined main", pthread_join(main_thread, NULL));
    start(wait_on_word, NULL);
    pthread_t cancelled = start(wait_for_ever, NULL);
    doze(1);
    pthread_cancel(cancelled);
    pthread_join(cancelled, &unused);
    show("cancelled", unused == PTHREAD_CANCELED);
    fflush(stdout);
    execl("/bin/echo", "echo", "exec with a thread still waiting", NULL);
    return NULL;
}

static void end_threads(void)
{
    start(outlive_main, NULL);
    pthread_exit(NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"time_out", time_out},       {"interrupt", interrupt},    {"timers", timers},
                 {"transfer", transfer},       {"serve", serve_children},   {"share", share},
                 {"locks", lock_files},        {"futexes", futexes},        {"spin", spin},
                 {"end", end_threads},         {"close", close_while_read}, {"shut", shut_down},
                 {"sigio", signal_when_ready}, {"odd_timers", odd_timers}};
    main_thread = pthread_self();
    unit = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; unit > 0 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
