/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How threads and processes come onto the board and leave it. All of this needs the turn. */
#pragma once

#include "collector/probe/valgrind/syscall.h"

/* For a new image: the run's first, or one that exec made. */
void members_start_image(void);

void members_add_thread(ThreadId tid);

/* In the child, which takes the turn from its parent. Returns the parent's place. */
UInt members_after_fork(ThreadId tid, bool spawning);

/* These two pass the turn on. The caller must then do nothing that another thread can see. */
void members_end_thread(ThreadId tid);
void members_end_process(void);

/* Waits for the end of whoever was leaving, and takes note of those that died or are back. */
void members_catch_up(void);

/* A thread of the process that can take the turn to act for it, or 0. */
UInt members_find_agent(UInt process);

syscall_filter members_before_syscall, members_after_syscall;
