/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Virtual time, for clock=virtual, which all of a run's processes share. It passes as they work, by
 * a nanosecond for each block and a microsecond for each system call, and it jumps when they all
 * wait. Times are in nanoseconds.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"
#include "collector/ring/board.h"

#define MICROSECOND 1000ULL
#define MILLISECOND 1000000ULL
#define SECOND 1000000000ULL

/* Turns it on. It is kept in these two places. */
void clock_start(struct board_time *of_run, uint64_t *work_of_process);
bool clock_is_virtual(void);

/* Since the run began. */
ULong clock_elapsed(void);

/* NEVER if the sum is past the end of virtual time. */
ULong clock_add(ULong start, ULong length);

/* As if the run had waited, or this process had worked. */
void clock_advance(ULong nanoseconds);
void clock_work(ULong nanoseconds);

/* Whether it is one of the clocks of processor time. */
bool clock_counts_work(Int clock);

/* 0 if the clock has shown that already. */
ULong clock_time_until(Int clock, ULong reading);

/* The calendar or the monotonic clock, which are decades apart. */
Int clock_that_shows(ULong reading);

/* The program's timespec, or its timeval if `unit` is a microsecond. False if it is invalid. */
bool clock_read_time(Addr address, ULong unit, ULong *nanoseconds);
bool clock_write_time(Addr address, ULong unit, ULong nanoseconds);

/* What rdtsc reads. In virtual time it counts at 1 GHz. */
ULong clock_time_stamp(void);

/*
 * Puts the calendar forward to its next whole second. From then on only waits and its own readings
 * move it, so the first call must come within a second of work. The other clocks stay as they are.
 */
void clock_round_calendar(void);

void clock_before_syscall(struct syscall *call);
void clock_after_syscall(struct syscall *call);
