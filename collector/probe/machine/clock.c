/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/machine/clock.h"

#define MICROSECOND 1000ULL
#define MILLISECOND 1000000ULL
#define SECOND 1000000000ULL
#define TICK (SECOND / 100)
#define LONGEST_WAIT_SECONDS (1LL << 32)

/* What the clocks show as a run begins: the start of 2030 in UTC, an hour after booting. */
#define CALENDAR_START (1893456000 * SECOND)
#define UPTIME_START (3600 * SECOND)

enum {
    CLOCK_REALTIME_COARSE = 5,
    CLOCK_REALTIME_ALARM = 8,
    CLOCK_TAI = 11,
    TIMER_ABSTIME = 1,
    FUTEX_LOCK_PI2 = 13,
    ETIMEDOUT = 110,
};

struct wait {
    ULong end;    /* in elapsed time, or 0 when the thread is in no wait with a limit */
    Word expired; /* the call's result when the limit is reached */
    struct vki_itimerspec real; /* what the kernel is given for a deadline */
};

/* A timerfd that is set. */
struct timer {
    Int fd;
    ULong end;      /* of the first period that the program has not read */
    ULong interval; /* or 0 if it expires once */
};

static XArray *timers;
static struct wait *waits; /* by thread; NULL while time is real */
static ULong worked;
static ULong waited;
static ULong calendar_steps; /* what stands for `worked` in a calendar that has been rounded */

void clock_start(ULong nanoseconds)
{
    waits = VG_(calloc)("waits", VG_N_THREADS, sizeof *waits);
    timers = VG_(newXA)(VG_(malloc), "timers", VG_(free), sizeof(struct timer));
    waited = nanoseconds;
}

bool clock_is_virtual(void)
{
    return waits != NULL;
}

ULong clock_elapsed(void)
{
    return worked + waited;
}

void clock_advance(ULong nanoseconds)
{
    waited += nanoseconds;
}

void clock_round_calendar(void)
{
    calendar_steps += SECOND - (calendar_steps + waited) % SECOND;
}

void clock_count_blocks(UInt blocks)
{
    worked += blocks;
}

static bool is_cpu_clock(Int clock)
{
    return clock < 0 || clock == VKI_CLOCK_PROCESS_CPUTIME_ID ||
           clock == VKI_CLOCK_THREAD_CPUTIME_ID;
}

static ULong read_clock(Int clock)
{
    worked += MICROSECOND;
    if (is_cpu_clock(clock))
        return worked;
    bool calendar = clock == VKI_CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ||
                    clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
    if (calendar && calendar_steps) {
        calendar_steps += MICROSECOND;
        return CALENDAR_START + calendar_steps + waited;
    }
    return (calendar ? CALENDAR_START : UPTIME_START) + clock_elapsed();
}

static struct vki_timespec to_timespec(ULong nanoseconds)
{
    return (struct vki_timespec){nanoseconds / SECOND, nanoseconds % SECOND};
}

static struct vki_timeval to_timeval(ULong nanoseconds)
{
    return (struct vki_timeval){nanoseconds / SECOND, nanoseconds % SECOND / MICROSECOND};
}

/* Reads a timespec, or a timeval if `unit` is a microsecond. False if it is not a usable one. */
static bool read_time(Addr address, ULong unit, ULong *nanoseconds)
{
    const struct vki_timespec *time = (const struct vki_timespec *)address;
    if (!guest_readable(address, sizeof *time) || (ULong)time->tv_sec > LONGEST_WAIT_SECONDS ||
        (ULong)time->tv_nsec >= SECOND / unit)
        return false;
    *nanoseconds = time->tv_sec * SECOND + time->tv_nsec * unit;
    return true;
}

static void wait_for(const struct syscall *call, ULong nanoseconds, Word expired)
{
    waits[call->tid].end = clock_elapsed() + nanoseconds;
    waits[call->tid].expired = expired;
}

static void wait_for_argument(const struct syscall *call, Int index, ULong unit, Word expired)
{
    ULong nanoseconds;
    if (read_time(call->arguments[index], unit, &nanoseconds))
        wait_for(call, nanoseconds, expired);
}

static void wait_for_milliseconds(const struct syscall *call, Int index)
{
    if ((Int)call->arguments[index] > 0)
        wait_for(call, (Int)call->arguments[index] * MILLISECOND, 0);
}

/* The real deadline that is as far away as a virtual one. Returns how far that is. */
static ULong make_real(Int clock, ULong deadline, struct vki_timespec *real)
{
    ULong now = read_clock(clock);
    ULong left = deadline > now ? deadline - now : 0;
    kernel(clock_gettime, clock, (UWord)real);
    *real = to_timespec(real->tv_sec * SECOND + real->tv_nsec + left);
    return left;
}

static void wait_until_argument(const struct syscall *call, Int index, Int clock, Word expired)
{
    ULong deadline;
    if (!read_time(call->arguments[index], 1, &deadline))
        return;
    struct vki_timespec *real = &waits[call->tid].real.it_value;
    wait_for(call, make_real(clock, deadline, real), expired);
    syscall_replace_argument(call, index, (UWord)real);
}

static void before_futex(const struct syscall *call)
{
    UWord operation = call->arguments[1];
    Int clock = operation & VKI_FUTEX_CLOCK_REALTIME ? VKI_CLOCK_REALTIME : VKI_CLOCK_MONOTONIC;
    switch (operation & ~(VKI_FUTEX_PRIVATE_FLAG | VKI_FUTEX_CLOCK_REALTIME)) {
    case VKI_FUTEX_WAIT:
        wait_for_argument(call, 3, 1, -ETIMEDOUT);
        break;
    case VKI_FUTEX_LOCK_PI:
        wait_until_argument(call, 3, VKI_CLOCK_REALTIME, -ETIMEDOUT);
        break;
    case VKI_FUTEX_WAIT_BITSET:
    case VKI_FUTEX_WAIT_REQUEUE_PI:
    case FUTEX_LOCK_PI2:
        wait_until_argument(call, 3, clock, -ETIMEDOUT);
        break;
    }
}

static void follow_timer(Int fd, ULong left, ULong interval)
{
    for (Word i = VG_(sizeXA)(timers) - 1; i >= 0; i--)
        if (((const struct timer *)VG_(indexXA)(timers, i))->fd == fd)
            VG_(removeIndexXA)(timers, i);
    if (left > 0)
        VG_(addToXA)(timers, &(struct timer){fd, clock_elapsed() + left, interval});
}

static void advance_to(ULong end)
{
    if (end > clock_elapsed())
        waited += end - clock_elapsed();
}

/* An event loop that a timer wakes too soon, by its clock, would set the timer again for ever. */
static void catch_up_with_timers(void)
{
    for (Word i = VG_(sizeXA)(timers) - 1; i >= 0; i--) {
        const struct timer *timer = VG_(indexXA)(timers, i);
        struct vki_itimerspec state = {0};
        bool closed = kernel(timerfd_gettime, timer->fd, (UWord)&state) != 0;
        if (!closed && (state.it_value.tv_sec || state.it_value.tv_nsec))
            continue;
        if (!closed)
            advance_to(timer->end);
        VG_(removeIndexXA)(timers, i);
    }
}

/* Reading a periodic timer gives the number of periods that have ended since the last read. */
static void catch_up_with_periods(const struct syscall *call)
{
    for (Word i = 0; i < VG_(sizeXA)(timers); i++) {
        struct timer *timer = VG_(indexXA)(timers, i);
        if (timer->fd != (Int)call->arguments[0] || !timer->interval)
            continue;
        timer->end += *(const ULong *)call->arguments[1] * timer->interval;
        advance_to(timer->end - timer->interval);
    }
}

/* Timers run in real time. One that is set to a deadline is set to the time left until then. */
static void before_setting_timer(struct syscall *call)
{
    const struct vki_itimerspec *given = (const struct vki_itimerspec *)call->arguments[2];
    ULong left;
    if (!guest_readable((Addr)given, sizeof *given) || !read_time((Addr)&given->it_value, 1, &left))
        return;
    if (call->arguments[1] & TIMER_ABSTIME && left > 0) {
        /* The timer's clock is not in the call, but the two kinds of clock are decades apart. */
        ULong now =
            read_clock(left > CALENDAR_START / 2 ? VKI_CLOCK_REALTIME : VKI_CLOCK_MONOTONIC);
        left = left > now ? left - now : 1;
    }
    ULong interval = 0;
    read_time((Addr)&given->it_interval, 1, &interval);
    struct vki_itimerspec real = {given->it_interval, to_timespec(left)};
    const UWord arguments[6] = {call->arguments[0], 0, (UWord)&real, call->arguments[3]};
    syscall_answer(call, kernel_call(call->number, arguments));
    if (call->number == __NR_timerfd_settime && call->result == 0)
        follow_timer(call->arguments[0], left, interval);
}

void clock_before_syscall(struct syscall *call)
{
    if (!clock_is_virtual())
        return;
    waits[call->tid].end = 0;
    switch (call->number) {
    case __NR_nanosleep:
        wait_for_argument(call, 0, 1, 0);
        break;
    case __NR_clock_nanosleep:
        if (call->arguments[1] & TIMER_ABSTIME)
            wait_until_argument(call, 2, call->arguments[0], 0);
        else
            wait_for_argument(call, 2, 1, 0);
        break;
    case __NR_futex:
        before_futex(call);
        break;
    case __NR_select:
        wait_for_argument(call, 4, MICROSECOND, 0);
        break;
    case __NR_pselect6:
        wait_for_argument(call, 4, 1, 0);
        break;
    case __NR_poll:
        wait_for_milliseconds(call, 2);
        break;
    case __NR_ppoll:
        wait_for_argument(call, 2, 1, 0);
        break;
    case __NR_epoll_wait:
    case __NR_epoll_pwait:
        wait_for_milliseconds(call, 3);
        break;
    case NR_EPOLL_PWAIT2:
        wait_for_argument(call, 3, 1, 0);
        break;
    case NR_FUTEX_WAITV:
        wait_until_argument(call, 3, call->arguments[4], -ETIMEDOUT);
        break;
    case __NR_rt_sigtimedwait:
        wait_for_argument(call, 2, 1, -VKI_EAGAIN);
        break;
    case __NR_semtimedop:
        wait_for_argument(call, 3, 1, -VKI_EAGAIN);
        break;
    case __NR_mq_timedsend:
    case __NR_mq_timedreceive:
        wait_until_argument(call, 4, VKI_CLOCK_REALTIME, -ETIMEDOUT);
        break;
    case __NR_timer_settime:
    case __NR_timerfd_settime:
        before_setting_timer(call);
        break;
    }
}

/* The kernel has checked the arguments and written a real time where this one goes. */
static void overwrite_reading(struct syscall *call)
{
    void *first = (void *)call->arguments[0];
    void *second = (void *)call->arguments[1];
    switch (call->number) {
    case __NR_clock_gettime:
        *(struct vki_timespec *)second = to_timespec(read_clock(call->arguments[0]));
        break;
    case __NR_gettimeofday:
        if (first)
            *(struct vki_timeval *)first = to_timeval(read_clock(VKI_CLOCK_REALTIME));
        break;
    case __NR_time:
        call->result = read_clock(VKI_CLOCK_REALTIME) / SECOND;
        if (first)
            *(vki_time_t *)first = call->result;
        break;
    case __NR_times:
        call->result = read_clock(VKI_CLOCK_MONOTONIC) / TICK;
        if (first)
            *(struct vki_tms *)first =
                (struct vki_tms){.tms_utime = read_clock(VKI_CLOCK_PROCESS_CPUTIME_ID) / TICK};
        break;
    case __NR_getrusage:
        *(struct vki_rusage *)second =
            (struct vki_rusage){.ru_utime = to_timeval(read_clock(VKI_CLOCK_PROCESS_CPUTIME_ID))};
        break;
    case __NR_sysinfo:
        ((struct vki_sysinfo *)first)->uptime = read_clock(VKI_CLOCK_MONOTONIC) / SECOND;
        break;
    }
}

static bool may_wait_for_timer(UWord number)
{
    return number == __NR_read || number == __NR_poll || number == __NR_ppoll ||
           number == __NR_select || number == __NR_pselect6 || number == __NR_epoll_wait ||
           number == __NR_epoll_pwait || number == NR_EPOLL_PWAIT2;
}

void clock_after_syscall(struct syscall *call)
{
    if (!clock_is_virtual())
        return;
    const struct wait *wait = &waits[call->tid];
    if (call->result == wait->expired)
        advance_to(wait->end);
    if (may_wait_for_timer(call->number))
        catch_up_with_timers();
    if (call->number == __NR_read && call->result == sizeof(ULong))
        catch_up_with_periods(call);
    if (call->result >= 0)
        overwrite_reading(call);
}

ULong clock_time_stamp(void)
{
    return clock_is_virtual() ? read_clock(VKI_CLOCK_MONOTONIC) : __builtin_ia32_rdtsc();
}
