/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Virtual time, for clock=virtual. It passes as the process works, by a nanosecond for each block
 * and a microsecond for each look at a clock, and jumps to the end of a wait that runs
 * out. Waits still take their real time, so that other processes can keep up.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"

/* Turns it on, this long after the run began. */
void clock_start(ULong nanoseconds);
bool clock_is_virtual(void);
ULong clock_elapsed(void);

/* As if the process had waited. */
void clock_advance(ULong nanoseconds);

void clock_count_blocks(UInt blocks);

/* What rdtsc reads. In virtual time it counts at 1 GHz. */
ULong clock_time_stamp(void);

/*
 * Puts the calendar forward to its next whole second. From then on only waits and its own readings
 * move it, so the first call must come within a second of work. The other clocks stay as they are.
 */
void clock_round_calendar(void);

void clock_before_syscall(struct syscall *call);
void clock_after_syscall(struct syscall *call);
