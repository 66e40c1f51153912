/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/choice.h"

#include "collector/probe/machine/clock.h"
#include "collector/probe/machine/random.h"
#include "collector/probe/schedule/idle.h"
#include "collector/probe/schedule/look.h"
#include "collector/probe/schedule/members.h"
#include "collector/probe/schedule/signals.h"
#include "collector/probe/schedule/timers.h"
#include "collector/probe/schedule/turn.h"

enum {
    /* In virtual time, of which a block takes a nanosecond. */
    SHORTEST_TURN = 100000,
    LONGEST_TURN = 300000,
    /* While some thread can run, a process looks at its descriptors no more often than this. */
    LOOK_PERIOD = 200000,
    /* Every process looks for a signal from outside after this many choices. */
    DOUBT_PERIOD = 256,
};

/* What the board's threads are doing. */
struct census {
    UInt ready; /* without the one that was chosen last */
    bool last_is_ready;
    UInt waiting_process; /* of those that should look at their waits, the one that ran last */
    bool look_is_due;
};

static bool can_run(const struct board_thread *thread)
{
    return thread->state == THREAD_READY && !board->processes[thread->process].spawner;
}

/* A process whose threads are all ready has nothing to look at: they take their own signals. */
static void consider_look(struct census *census, const struct board_thread *waiting)
{
    const struct board_process *process = &board->processes[waiting->process];
    bool changed = waiting->awaited & (AWAITS_DESCRIPTOR | AWAITS_CHANGE) &&
                   process->changes != board->changes;
    if (!process->signalled && !changed)
        return;
    bool due = process->signalled || clock_elapsed() - process->looked_at >= LOOK_PERIOD;
    if (due < census->look_is_due)
        return;
    if (!census->waiting_process || due > census->look_is_due ||
        process->chosen_at > board->processes[census->waiting_process].chosen_at)
        census->waiting_process = waiting->process;
    census->look_is_due = due;
}

/* It also ends the waits whose deadline has come. */
static struct census take_census(void)
{
    struct census census = {0};
    ULong now = clock_elapsed();
    for (UInt place = 1, end = board->thread_end; place < end; place++) {
        struct board_thread *thread = &board->threads[place];
        if (thread->state == THREAD_WAITING && thread->deadline <= now)
            thread->state = THREAD_READY;
        if (thread->state == THREAD_WAITING)
            consider_look(&census, thread);
        else if (can_run(thread) && place == board->last_chosen)
            census.last_is_ready = true;
        else if (can_run(thread))
            census.ready++;
    }
    return census;
}

/* Any that is ready, but the same again only if there is no other: it may be spinning. */
static UInt draw(const struct census *census)
{
    if (census->ready == 0)
        return board->last_chosen;
    ULong skipped = random_next(&board->random) % census->ready;
    for (UInt place = 1;; place++)
        if (can_run(&board->threads[place]) && place != board->last_chosen && skipped-- == 0)
            return place;
}

void choice_start_turn(UInt place)
{
    struct board_thread *thread = &board->threads[place];
    thread->state = THREAD_CHOSEN;
    board->last_chosen = place;
    board->processes[thread->process].chosen_at = ++board->choices;
    board->turn_ends = clock_elapsed() + SHORTEST_TURN +
                       random_next(&board->random) % (LONGEST_TURN - SHORTEST_TURN);
    board->quiet = 0;
    board->client_sleeps = false;
    board->doubted = false;
    if (board->choices % DOUBT_PERIOD == 0)
        signals_doubt_all();
}

/* One step towards a choice. Returns the place that the turn goes to, or 0 to take another. */
static UInt take_step(void)
{
    members_catch_up();
    struct board_timer *timer = timers_find_due();
    if (timer && timer->process != own_process)
        return members_find_agent(timer->process);
    if (timer) {
        timers_fire(timer);
        return 0;
    }

    struct census census = take_census();
    bool any_ready = census.ready > 0 || census.last_is_ready;
    UInt next = 0;
    if (census.waiting_process && (census.look_is_due || !any_ready)) {
        if (census.waiting_process != own_process)
            return members_find_agent(census.waiting_process);
        next = look_at_waits();
    } else if (any_ready) {
        next = draw(&census);
    } else {
        return idle_step();
    }
    if (!next || !can_run(&board->threads[next]))
        return 0;
    choice_start_turn(next);
    return next;
}

void choice_await(ThreadId tid)
{
    UInt place = turn_place_of(tid);
    for (turn_await(place); board->threads[place].state != THREAD_CHOSEN; turn_await(place)) {
        UInt next = take_step();
        if (next && next != place)
            turn_give(next);
    }
}

void choice_pass_turn(ThreadId tid, enum thread_state state)
{
    board->threads[turn_place_of(tid)].state = state;
    choice_await(tid);
}

void choice_pass_turn_to(ThreadId tid, UInt place)
{
    board->threads[turn_place_of(tid)].state = THREAD_READY;
    choice_start_turn(place);
    turn_give(place);
    choice_await(tid);
}
