/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/sleeps.h"

#include "collector/probe/machine/clock.h"
#include "collector/probe/schedule/signals.h"

enum {
    CLOCK_BOOTTIME = 7
};

static bool sleep_until_deadline(struct wait *wait, Addr time_left)
{
    wait->awaited = wait->deadline == NEVER ? AWAITS_SIGNAL : 0;
    wait_run(wait);
    if (wait->interruption == WAIT_TO_FAIL)
        wait_tell_time_left(wait, time_left, 1);
    return true;
}

static bool sleep_on_clock(struct wait *wait, Int clock, UInt flags, Addr time, Addr time_left)
{
    if (!time || (clock != VKI_CLOCK_REALTIME && clock != VKI_CLOCK_MONOTONIC &&
                  clock != CLOCK_BOOTTIME && clock != CLOCK_TAI))
        return false;
    if (flags & TIMER_ABSTIME)
        return wait_limit_until(wait, time, clock) && sleep_until_deadline(wait, 0);
    return wait_limit_to(wait, time, 1) && sleep_until_deadline(wait, time_left);
}

static bool attempt_signal(struct wait *wait)
{
    const UWord *arguments = wait->call->arguments;
    vki_siginfo_t own = {0}, *info = arguments[1] ? (vki_siginfo_t *)arguments[1] : &own;
    Word result = kernel(rt_sigtimedwait, arguments[0], (UWord)info,
                         (UWord) & (struct vki_timespec){0}, arguments[3]);
    if (result > 0)
        signals_check_sender(result, info->si_code, info->_sifields._kill._pid);
    return result != -VKI_EAGAIN && wait_finish(wait, result);
}

static bool wait_for_signal(struct wait *wait)
{
    const UWord *arguments = wait->call->arguments;
    if (!guest_readable(arguments[0], sizeof(ULong)) || !wait_limit_to(wait, arguments[2], 1))
        return false;
    wait->mask &= ~*(const ULong *)arguments[0];
    wait->attempt = attempt_signal;
    wait->awaited = AWAITS_SIGNAL;
    wait->expired = -VKI_EAGAIN;
    wait_run(wait);
    return true;
}

/* A child's use of the host's resources differs from run to run. */
static void clear_usage(Addr usage)
{
    if (usage)
        VG_(memset)((void *)usage, 0, sizeof(struct vki_rusage));
}

static bool attempt_wait4(struct wait *wait)
{
    const UWord *arguments = wait->call->arguments;
    Word result =
        kernel(wait4, arguments[0], arguments[1], arguments[2] | VKI_WNOHANG, arguments[3]);
    if (result > 0)
        clear_usage(arguments[3]);
    return (result != 0 || arguments[2] & VKI_WNOHANG) && wait_finish(wait, result);
}

static bool attempt_waitid(struct wait *wait)
{
    const UWord *arguments = wait->call->arguments;
    vki_siginfo_t info = {0};
    if (!(arguments[3] & VKI_WNOHANG) &&
        kernel(waitid, arguments[0], arguments[1], (UWord)&info,
               arguments[3] | VKI_WNOHANG | WAIT_AND_LEAVE) == 0 &&
        info.si_signo == 0)
        return false;
    Word result = kernel_call(__NR_waitid, arguments);
    if (result == 0)
        clear_usage(arguments[4]);
    return wait_finish(wait, result);
}

bool sleeps_handle(struct wait *wait)
{
    const UWord *arguments = wait->call->arguments;
    switch (wait->call->number) {
    case __NR_nanosleep:
        return sleep_on_clock(wait, VKI_CLOCK_MONOTONIC, 0, arguments[0], arguments[1]);
    case __NR_clock_nanosleep:
        return sleep_on_clock(wait, arguments[0], arguments[1], arguments[2], arguments[3]);
    case __NR_pause:
        return sleep_until_deadline(wait, 0);
    case __NR_rt_sigsuspend:
        return arguments[0] && wait_use_mask(wait, arguments[0], arguments[1]) &&
               sleep_until_deadline(wait, 0);
    case __NR_rt_sigtimedwait:
        return wait_for_signal(wait);
    case __NR_wait4:
    case __NR_waitid:
        wait->attempt = wait->call->number == __NR_wait4 ? attempt_wait4 : attempt_waitid;
        wait->any_thread_attempts = true;
        wait->restarts = true;
        wait_run(wait);
        return true;
    default:
        return false;
    }
}
