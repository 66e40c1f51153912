/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A jump in time must not overtake something that is on its way from outside. So while that is
 * possible, a deadline is reached only when the run has been idle for as long as the wait was to
 * last, in real time. The jumps are the same either way, if nothing comes.
 */
#include "collector/probe/schedule/idle.h"

#include "collector/probe/link/channel.h"
#include "collector/probe/machine/clock.h"
#include "collector/probe/schedule/look.h"
#include "collector/probe/schedule/members.h"
#include "collector/probe/schedule/outside.h"
#include "collector/probe/schedule/signals.h"
#include "collector/probe/schedule/timers.h"
#include "collector/probe/schedule/turn.h"

/* In real time. A nap ends early for the descriptors of its own process alone. */
enum {
    SHORTEST_NAP = 100000,
    LONGEST_NAP = 10000000,
    QUIET_PER_NAP = 4,
    /* A client that is awake may be slow only because the host is busy. But it may never sleep. */
    DISCOUNT_FOR_CLIENT = 100,
};

struct prospect {
    ULong deadline, patience; /* the first of each */
    UInt awaited;             /* by any thread */
    bool someone_is_away;
};

static void add_deadline(struct prospect *prospect, ULong deadline, ULong patience)
{
    if (deadline == NEVER)
        return;
    prospect->deadline = VG_MIN(prospect->deadline, deadline);
    prospect->patience = VG_MIN(prospect->patience, patience);
}

static struct prospect survey(void)
{
    struct prospect prospect = {.deadline = NEVER, .patience = NEVER};
    for (UInt place = 1; place < board->thread_end; place++) {
        const struct board_thread *thread = &board->threads[place];
        prospect.someone_is_away |= thread->state == THREAD_AWAY;
        if (thread->state != THREAD_WAITING)
            continue;
        prospect.awaited |= thread->awaited;
        add_deadline(&prospect, thread->deadline, thread->patience);
    }
    for (UInt i = 0; i < board->timer_end; i++)
        if (timers_is_awaited(&board->timers[i]))
            add_deadline(&prospect, board->timers[i].end, board->timers[i].patience);
    return prospect;
}

static bool expects_outside(const struct prospect *prospect)
{
    return board->serves || prospect->someone_is_away ||
           (board->exposed && prospect->awaited & (AWAITS_DESCRIPTOR | AWAITS_STRANGER));
}

static void nap(ULong patience)
{
    ULong length = VG_MIN(VG_MAX(board->quiet / QUIET_PER_NAP, SHORTEST_NAP), LONGEST_NAP);
    bool awaits_client = board->has_client && !board->client_sleeps;
    ULong start = channel_nanoseconds();
    look_and_sleep(VG_MIN(length, patience - board->idle));
    ULong slept = channel_nanoseconds() - start;
    if ((board->quiet + slept) / LONGEST_NAP != board->quiet / LONGEST_NAP)
        signals_doubt_all();
    board->idle += awaits_client ? slept / DISCOUNT_FOR_CLIENT : slept;
    board->quiet += slept;
    board->rest_in_question = board->rest_asked;
    board->changes++;
}

static UInt report_deadlock(void)
{
    if (!board->processes[own_process].reported)
        look_report_deadlock();
    board->processes[own_process].reported = true;
    for (UInt process = 1; process < board->process_end; process++)
        if (!board->processes[process].reported && members_find_agent(process))
            return members_find_agent(process);
    channel_record(RECORD_DEADLOCK, 0, NULL, 0);
    channel_flush();
    channel_await_death();
}

UInt idle_step(void)
{
    board->rest_answered = board->rest_in_question;
    struct prospect prospect = survey();
    bool may_be_deadlock = prospect.deadline == NEVER && !expects_outside(&prospect);
    if (!board->doubted && (may_be_deadlock || board->kernel_signals)) {
        board->doubted = true;
        signals_doubt_all();
    } else if (expects_outside(&prospect) && board->idle < prospect.patience) {
        nap(prospect.patience);
    } else if (prospect.deadline != NEVER) {
        /* Naps make processes look at their waits, and it must not show whether there were any. */
        if (expects_outside(&prospect))
            signals_doubt_all();
        clock_advance(prospect.deadline - clock_elapsed());
    } else if (!board->sealed && prospect.awaited & (AWAITS_SIGNAL | AWAITS_STRANGER)) {
        if (prospect.awaited & AWAITS_STRANGER)
            outside_note(OUTSIDE_WAIT);
        nap(NEVER);
    } else {
        return report_deadlock();
    }
    return 0;
}
