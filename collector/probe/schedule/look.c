/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/look.h"

#include "collector/probe/link/channel.h"
#include "collector/probe/machine/clock.h"
#include "collector/probe/schedule/signals.h"
#include "collector/probe/schedule/turn.h"
#include "collector/probe/schedule/wait.h"

static struct vki_pollfd *descriptors; /* those of all waits, in the order of their threads */

static struct board_thread *thread_of(ThreadId tid)
{
    return &board->threads[turn_place_of(tid)];
}

static struct wait *current_wait(ThreadId tid)
{
    return thread_of(tid)->state == THREAD_WAITING ? wait_of(tid) : NULL;
}

static void make_ready(ThreadId tid)
{
    if (thread_of(tid)->state == THREAD_WAITING)
        thread_of(tid)->state = THREAD_READY;
}

/* Returns how many are ready, or an error if there are more than one call takes. */
static Word poll_all(ULong nanoseconds)
{
    static UInt capacity;
    UInt count = 0;
    for (ThreadId tid = 1; tid < turn_tid_end(); tid++) {
        const struct wait *wait = current_wait(tid);
        for (UInt i = 0; wait && i < wait->descriptor_count; i++) {
            if (count == capacity) {
                capacity = 2 * capacity + 16;
                descriptors = VG_(realloc)("polled", descriptors, capacity * sizeof *descriptors);
            }
            descriptors[count++] = wait->descriptors[i];
        }
    }
    struct vki_timespec patience = {0, nanoseconds};
    return count || nanoseconds ? kernel(ppoll, (UWord)descriptors, count, (UWord)&patience) : 0;
}

void look_and_sleep(ULong nanoseconds)
{
    if (poll_all(nanoseconds) < 0)
        kernel(nanosleep, (UWord) & (struct vki_timespec){0, nanoseconds});
}

static void look_at_calls(void)
{
    Word ready_count = poll_all(0);
    UInt next = 0;
    for (ThreadId tid = 1; tid < turn_tid_end(); tid++) {
        struct wait *wait = current_wait(tid);
        if (!wait)
            continue;
        bool ready = wait->any_thread_attempts && wait->attempt(wait);
        for (UInt i = 0; ready_count && i < wait->descriptor_count; i++, next++)
            ready |= ready_count > 0 ? descriptors[next].revents != 0
                                     : kernel(poll, (UWord)&descriptors[next], 1, 0) > 0;
        if (ready)
            make_ready(tid);
    }
}

bool look_for_exiting(void)
{
    bool found = false;
    for (ThreadId tid = 1; tid < turn_tid_end(); tid++) {
        if (turn_place_of(tid) && VG_(is_exiting)(tid)) {
            make_ready(tid);
            found = true;
        }
    }
    return found;
}

/* As in Linux, a signal for the process goes to the main thread unless that blocks it. */
static UInt look_at_signals(void)
{
    UInt first = 0;
    ULong pending = signals_pending();
    for (ThreadId tid = 1; pending && tid < turn_tid_end(); tid++) {
        if (!turn_place_of(tid) || thread_of(tid)->state > THREAD_WAITING)
            continue;
        ULong mask = wait_of(tid) ? wait_of(tid)->mask : signals_mask_of(tid);
        if (!(pending & ~mask))
            continue;
        pending &= mask;
        make_ready(tid);
        first = first ? first : turn_place_of(tid);
    }
    return first;
}

UInt look_at_waits(void)
{
    struct board_process *process = &board->processes[own_process];
    bool signalled = process->signalled;
    process->signalled = false;
    process->changes = board->changes;
    process->looked_at = clock_elapsed();
    look_at_calls();
    if (!signalled)
        return 0;
    look_for_exiting();
    return look_at_signals();
}

void look_report_deadlock(void)
{
    for (ThreadId tid = 1; tid < turn_tid_end(); tid++) {
        if (!wait_of(tid))
            continue;
        struct waiting_record waiting = {tid, wait_of(tid)->call->number};
        channel_record(RECORD_WAITING, VG_(get_IP)(tid) - 1, &waiting, sizeof waiting);
    }
    channel_flush();
}
