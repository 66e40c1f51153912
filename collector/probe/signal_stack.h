/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The threads' alternate stacks for signals. Valgrind never hears of them: it would go on using one
 * that has been disabled, and it lacks SS_AUTODISARM.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"

/* A new thread has none. */
void signal_stack_make_thread(ThreadId tid);

/* Whether the thread is running on its alternate stack. */
bool signal_stack_is_in_use(ThreadId tid);

/* The setting that a signal's frame saves, and that the handler's return puts back. */
vki_stack_t signal_stack_enter_handler(ThreadId tid);
void signal_stack_leave_handler(ThreadId tid, const vki_stack_t *saved);

syscall_filter signal_stack_before_syscall;
