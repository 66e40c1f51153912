/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/machine/clock.h"

#define TICK (SECOND / 100)

/* What the clocks show as a run begins: the start of 2030 in UTC, an hour after booting. */
#define CALENDAR_START (1893456000 * SECOND)
#define UPTIME_START (3600 * SECOND)

/* A century and a half. The calendar must fit in 63 bits. */
#define END_OF_TIME (1ULL << 62)

enum {
    CLOCK_REALTIME_COARSE = 5,
    CLOCK_REALTIME_ALARM = 8,
};

static struct board_time *time; /* NULL while time is real */
static uint64_t *own_work;
static ULong calendar_steps; /* what stands for the work in a calendar that has been rounded */

void clock_start(struct board_time *of_run, uint64_t *work_of_process)
{
    time = of_run;
    own_work = work_of_process;
}

bool clock_is_virtual(void)
{
    return time != NULL;
}

ULong clock_elapsed(void)
{
    return time->worked + time->waited;
}

ULong clock_add(ULong start, ULong length)
{
    return length < END_OF_TIME && start < END_OF_TIME - length ? start + length : NEVER;
}

void clock_advance(ULong nanoseconds)
{
    if (time)
        time->waited += nanoseconds;
}

void clock_round_calendar(void)
{
    if (time)
        calendar_steps += SECOND - (calendar_steps + time->waited) % SECOND;
}

void clock_work(ULong nanoseconds)
{
    if (!time)
        return;
    time->worked += nanoseconds;
    *own_work += nanoseconds;
}

bool clock_counts_work(Int clock)
{
    return clock < 0 || clock == VKI_CLOCK_PROCESS_CPUTIME_ID ||
           clock == VKI_CLOCK_THREAD_CPUTIME_ID;
}

static bool is_calendar(Int clock)
{
    return clock == VKI_CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ||
           clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
}

static ULong show(Int clock)
{
    if (clock_counts_work(clock))
        return *own_work;
    if (is_calendar(clock) && calendar_steps)
        return CALENDAR_START + calendar_steps + time->waited;
    return (is_calendar(clock) ? CALENDAR_START : UPTIME_START) + clock_elapsed();
}

static ULong read_clock(Int clock)
{
    clock_work(MICROSECOND);
    if (is_calendar(clock) && calendar_steps)
        calendar_steps += MICROSECOND;
    return show(clock);
}

ULong clock_time_until(Int clock, ULong reading)
{
    return reading - VG_MIN(show(clock), reading);
}

Int clock_that_shows(ULong reading)
{
    return reading > CALENDAR_START / 2 ? VKI_CLOCK_REALTIME : VKI_CLOCK_MONOTONIC;
}

static struct vki_timespec to_timespec(ULong nanoseconds)
{
    return (struct vki_timespec){nanoseconds / SECOND, nanoseconds % SECOND};
}

static struct vki_timeval to_timeval(ULong nanoseconds)
{
    return (struct vki_timeval){nanoseconds / SECOND, nanoseconds % SECOND / MICROSECOND};
}

bool clock_read_time(Addr address, ULong unit, ULong *nanoseconds)
{
    const struct vki_timespec *given = (const struct vki_timespec *)address;
    if (!guest_readable(address, sizeof *given) || given->tv_sec < 0 ||
        (ULong)given->tv_nsec >= SECOND / unit)
        return false;
    *nanoseconds = (ULong)given->tv_sec < NEVER / SECOND - 1
                       ? given->tv_sec * SECOND + given->tv_nsec * unit
                       : NEVER;
    return true;
}

bool clock_write_time(Addr address, ULong unit, ULong nanoseconds)
{
    if (!address || !guest_writable(address, sizeof(struct vki_timespec)))
        return false;
    *(struct vki_timespec *)address =
        (struct vki_timespec){nanoseconds / SECOND, nanoseconds % SECOND / unit};
    return true;
}

/* Otherwise a program that runs as root could put the host's clock forward to the virtual date. */
void clock_before_syscall(struct syscall *call)
{
    if (time && (call->number == __NR_clock_settime || call->number == __NR_settimeofday))
        syscall_answer(call, -VKI_EPERM);
}

/* The kernel has checked the arguments and written a real time where this one goes. */
void clock_after_syscall(struct syscall *call)
{
    if (!time || call->result < 0)
        return;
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

ULong clock_time_stamp(void)
{
    return clock_is_virtual() ? read_clock(VKI_CLOCK_MONOTONIC) : __builtin_ia32_rdtsc();
}
