/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Timers in virtual time: those of alarm, setitimer, timer_create and timerfd_create. */
#pragma once

#include "collector/probe/valgrind/syscall.h"
#include "collector/ring/board.h"

/* Whether it is set to wake someone at a point in virtual time. */
bool timers_is_awaited(const struct board_timer *timer);

/* The one whose time has come first, or NULL. Its own process must fire it. */
struct board_timer *timers_find_due(void);
void timers_fire(struct board_timer *timer);

void timers_after_exec(void);
void timers_end_process(UInt process);

syscall_filter timers_before_syscall, timers_after_syscall;
