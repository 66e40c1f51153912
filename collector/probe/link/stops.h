/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The probe's end of ring/stops.h. */
#pragma once

#include "collector/probe/valgrind/syscall.h"

/* In SHADOW_BREAKPOINT, when a thread has left its slice at one. */
enum {
    BREAKPOINT_REACHED = 1
};

extern bool stops_enabled;

void stops_init(void);

/* The block at such an address must leave its slice before it runs. */
bool stops_has_breakpoint(Addr address);

/* The mapping has been announced, and none of its code has run. */
void stops_at_mapping(Addr start);

/* What is left to do after a stop. See schedule/hold.h. */
struct stop_outcome {
    bool stopped, held, restarts_schedule;
};

/* Stops if the thread has reached a breakpoint. */
struct stop_outcome stops_after_slice(ThreadId tid);

/* In a suite on the real clock, a thread that wakes another runs on until it waits or its turn
 * ends. */
syscall_filter stops_before_syscall;
