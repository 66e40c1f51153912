/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Puts Valgrind's threads under the fixed schedule (see choice.h). Under clock=real, all of these
 * leave the threads to Valgrind and the kernel.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"

/* Takes over the board's descriptor, and returns the number to give to the next image. */
Int schedule_start(Int fd);

/* How many more blocks the running thread may run, up to `most`; at least one. */
UInt schedule_blocks_left(UInt most);

/* The running thread is in a loop that waits for another. */
void schedule_note_spin(void);

/* Its slice has run out. Another thread may run before this returns. */
void schedule_after_slice(ThreadId tid);

/* Lets the others run, and returns after that time. It needs Valgrind's lock. */
void schedule_sleep(ThreadId tid, ULong nanoseconds);

/* From here on, the choices depend on the seed alone, and not on how many came before. */
void schedule_start_afresh(void);

void schedule_add_thread(ThreadId tid);
void schedule_end_thread(ThreadId tid);
void schedule_end_process(void);

/* The child of a fork takes the turn, once it has spoken to the collector. */
void schedule_before_fork(void);
void schedule_after_fork_in_child(ThreadId tid);
void schedule_after_fork_in_parent(ThreadId tid);

/* A server waits for its first connection. */
void schedule_note_accepting(void);

/* A handler is about to run. */
void schedule_note_signal(const vki_siginfo_t *info);

/* The last is for when the program has the call's result. */
syscall_filter schedule_before_syscall, schedule_after_syscall, schedule_syscall_done;
