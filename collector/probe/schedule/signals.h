/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Signals under the schedule. The kernel keeps them pending, since no thread that waits unblocks
 * them, and they are taken at points that the schedule fixes.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"

static inline ULong signal_bit(Int signal)
{
    return 1ULL << (signal - 1);
}

/* To the process that has a thread with this id, or to any process if it is not positive. */
void signals_note_sent(Int id, Int signal);

/* To that thread alone. */
void signals_note_sent_to_thread(Int id, Int signal);

/* In case one has come from outside. */
void signals_doubt_all(void);

/* Reports a signal that the run's processes have not brought about. */
void signals_check_sender(Int signal, Int code, Int sender);

/* Whether the descriptor is a signalfd. */
bool signals_come_through(Int fd);

/* Whether the process has a signalfd, or a handler for a signal by which servers are controlled. */
bool signals_are_expected(void);

/* Those of the process and of the calling thread. */
ULong signals_pending(void);

/* The first that is pending, is not in `mask` and has an effect; or 0. Drops those with none. */
Int signals_find(ULong mask);

bool signals_restarts_calls(Int signal);

/* The mask that the program has given the thread. */
ULong signals_mask_of(ThreadId tid);

/* Starts the handlers of the signals that have come for the thread since it last asked. */
void signals_deliver(ThreadId tid);

/* Returns whether the call sent a signal to the calling process. */
bool signals_after_syscall(const struct syscall *call);
