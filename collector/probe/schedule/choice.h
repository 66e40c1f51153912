/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The fixed schedule of clock=virtual: which thread runs next, and for how long.
 *
 * One thread of the whole run has the turn. It keeps it until it waits or has used the turn's
 * length in virtual time, and then it chooses the next. Both the choice and the length come from
 * the seed. When nobody can run, time jumps to the next deadline.
 *
 * Only a process's own threads can look at its descriptors and signals, or fire its timers. So the
 * turn may first go to a thread that is not chosen, which acts for its process and goes on with the
 * choice. Which thread does that must never change the outcome.
 */
#pragma once

#include "collector/probe/valgrind/core.h"
#include "collector/ring/board.h"

/*
 * These return when the thread has been chosen. None may be called with Valgrind's lock, which the
 * process's other threads need to run.
 */
void choice_pass_turn(ThreadId tid, enum thread_state state);
void choice_pass_turn_to(ThreadId tid, UInt place);
void choice_await(ThreadId tid);

/* The thread that has the turn starts a new one. */
void choice_start_turn(UInt place);
