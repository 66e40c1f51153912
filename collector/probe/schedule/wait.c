/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/wait.h"

#include "collector/probe/machine/clock.h"
#include "collector/probe/schedule/choice.h"
#include "collector/probe/schedule/signals.h"
#include "collector/probe/schedule/turn.h"

static struct wait **waits; /* by thread. After a fork it has those of the parent's threads too. */

struct wait *wait_of(ThreadId tid)
{
    return waits && turn_place_of(tid) ? waits[tid] : NULL;
}

void wait_forget(ThreadId tid)
{
    if (waits)
        waits[tid] = NULL;
}

bool wait_finish(struct wait *wait, Word result)
{
    wait->result = result;
    wait->is_over = true;
    return true;
}

bool wait_limit_to(struct wait *wait, Addr length, ULong unit)
{
    ULong nanoseconds = NEVER;
    if (length && !clock_read_time(length, unit, &nanoseconds))
        return false;
    wait->deadline = clock_add(clock_elapsed(), nanoseconds);
    return true;
}

bool wait_limit_until(struct wait *wait, Addr time, Int clock)
{
    ULong nanoseconds = NEVER;
    if (time && !clock_read_time(time, 1, &nanoseconds))
        return false;
    wait->deadline = clock_add(clock_elapsed(), clock_time_until(clock, nanoseconds));
    return true;
}

void wait_tell_time_left(const struct wait *wait, Addr address, ULong unit)
{
    if (address)
        clock_write_time(address, unit, wait->deadline - VG_MIN(clock_elapsed(), wait->deadline));
}

bool wait_use_mask(struct wait *wait, Addr mask, SizeT size)
{
    if (!mask)
        return true;
    if (size != sizeof wait->mask || !guest_readable(mask, size))
        return false;
    vki_sigset_t set = *(const vki_sigset_t *)mask;
    VG_(sanitize_client_sigmask)(&set);
    wait->mask = set.sig[0];
    return true;
}

/* A signal that was there before the thread began to wait has not interrupted it. */
static bool is_interrupted(struct wait *wait, bool has_waited)
{
    Int signal = signals_find(wait->mask);
    if (!signal)
        return false;
    bool came_before = !has_waited && !(signals_mask_of(wait->call->tid) & signal_bit(signal));
    wait->interruption = came_before || (wait->restarts && signals_restarts_calls(signal))
                             ? WAIT_TO_RESTART
                             : WAIT_TO_FAIL;
    return true;
}

static bool has_ended(struct wait *wait, bool has_waited)
{
    if (VG_(is_exiting)(wait->call->tid))
        return wait_finish(wait, -VKI_EINTR);
    if (wait->is_over || (wait->attempt && wait->attempt(wait)) || is_interrupted(wait, has_waited))
        return true;
    return clock_elapsed() >= wait->deadline && wait_finish(wait, wait->expired);
}

void wait_run(struct wait *wait)
{
    if (has_ended(wait, false))
        return;
    ThreadId tid = wait->call->tid;
    struct board_thread *thread = &board->threads[turn_place_of(tid)];
    if (!waits)
        waits = VG_(calloc)("waits", VG_N_THREADS, sizeof(struct wait *));
    waits[tid] = wait;
    thread->deadline = wait->deadline;
    thread->patience = clock_add(board->idle, wait->deadline - clock_elapsed());
    thread->awaited = wait->awaited | (wait->descriptor_count ? AWAITS_DESCRIPTOR : 0);
    thread->futex = wait->futex;

    /* Valgrind leaves those of faults open, but another thread can send them too. */
    ULong all = ~0ULL, usual = 0;
    kernel(rt_sigprocmask, VKI_SIG_SETMASK, (UWord)&all, (UWord)&usual, sizeof all);
    do
        choice_pass_turn(tid, THREAD_WAITING);
    while (!has_ended(wait, true));
    if (!wait->interruption)
        kernel(rt_sigprocmask, VKI_SIG_SETMASK, (UWord)&usual, 0, sizeof usual);
    waits[tid] = NULL;
    thread->futex = 0;
}
