/* Each scene prints a value that would vary, and does an amount of work that depends on it. */
#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <immintrin.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#include "guest.h"

enum {
    MILLISECOND = 1000000,
    SECOND = 1000000000
};

static void use(uint64_t value)
{
    printf("%lu\n", value);
    fflush(stdout);
    work(value % 1009 + 1);
}

static uint64_t from_file(const char *path)
{
    uint64_t value;
    int fd = dup(open(path, O_RDONLY));
    REQUIRE(read(fd, &value, sizeof value) == sizeof value);
    return value;
}

static void use_getrandom(void)
{
    uint64_t value;
    REQUIRE(getrandom(&value, sizeof value, 0) == sizeof value);
    use(value);
}

__attribute__((target("rdrnd,rdseed"))) static void randomness(void)
{
    use(*(const uint64_t *)getauxval(AT_RANDOM));
    use_getrandom();
    use(from_file("/dev/urandom"));
    use(from_file("/dev/../dev/random"));
    use(from_file("/proc/sys/kernel/random/uuid"));

    unsigned long long value;
    struct iovec halves[] = {{&value, 3}, {(char *)&value + 3, 5}};
    REQUIRE(readv(open("/dev/urandom", O_RDONLY), halves, 2) == sizeof value);
    use(value);
    REQUIRE(_rdrand64_step(&value));
    use(value);
    REQUIRE(_rdseed64_step(&value));
    use(value);

    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            use_getrandom();
            execl(arguments[0], arguments[0], "use_getrandom", NULL);
        }
        wait(NULL);
    }
    use_getrandom();
}

static uint64_t now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static void clocks(void)
{
    use(now(CLOCK_REALTIME));
    use(now(CLOCK_MONOTONIC));
    use(now(CLOCK_PROCESS_CPUTIME_ID));
    use(time(NULL));
    use(times(NULL));
    use(__rdtsc());
    unsigned processor;
    use(__rdtscp(&processor) + processor);
    struct timeval day;
    gettimeofday(&day, NULL);
    use(day.tv_usec);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    use(usage.ru_utime.tv_usec + usage.ru_maxrss);
    for (uint64_t end = __rdtsc() + MILLISECOND; __rdtsc() < end;)
        work(10);
}

static struct timespec in_50_ms(clockid_t clock)
{
    uint64_t deadline = now(clock) + 50L * MILLISECOND;
    return (struct timespec){deadline / SECOND, deadline % SECOND};
}

static void lap(void)
{
    static uint64_t last;
    uint64_t time = now(CLOCK_MONOTONIC);
    if (last)
        printf("%lu\n", (time - last + MILLISECOND / 2) / MILLISECOND);
    last = time;
}

/* Prints how many milliseconds each wait seemed to take. */
static void waits(void)
{
    lap();
    usleep(50000);
    lap();
    poll(NULL, 0, 50);
    lap();
    select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 50000});
    lap();
    struct timespec deadline = in_50_ms(CLOCK_MONOTONIC);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
    lap();
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    deadline = in_50_ms(CLOCK_REALTIME);
    REQUIRE(pthread_cond_timedwait(&never, &mutex, &deadline) == ETIMEDOUT);
    pthread_mutex_unlock(&mutex);
    lap();
    int timer = timerfd_create(CLOCK_REALTIME, 0);
    timerfd_settime(timer, TFD_TIMER_ABSTIME,
                    &(struct itimerspec){.it_value = in_50_ms(CLOCK_REALTIME)}, NULL);
    uint64_t expirations;
    REQUIRE(read(timer, &expirations, sizeof expirations) == sizeof expirations);
    lap();
}

/* Prints how many milliseconds some periods of 10 ms seemed to take, and then how many they were.
 */
static void periods(void)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    struct timespec period = {.tv_nsec = 10L * MILLISECOND};
    lap();
    timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    uint64_t total = 0;
    for (uint64_t ended; total < 5; total += ended)
        REQUIRE(read(timer, &ended, sizeof ended) == sizeof ended);
    lap();
    printf("%lu\n", total);
}

static void machine(void)
{
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    unsigned signature = 0;
    unsigned ignored;
    __get_cpuid(1, &signature, &ignored, &ignored, &ignored);
    printf("%x %d %d %d %d %ld\n", signature, CPU_COUNT(&set), get_nprocs(), get_nprocs_conf(),
           sched_getcpu(), get_phys_pages() >> 18);
}

static void addresses(void)
{
    int local;
    void *small = malloc(100);
    void *large = malloc(1 << 20);
    printf("%p %p %p %p %p\n", (void *)&local, small, large, (void *)addresses, (void *)printf);
}

SCENES(SCENE(randomness), SCENE(use_getrandom), SCENE(clocks), SCENE(waits), SCENE(periods),
       SCENE(machine), SCENE(addresses))
