/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A process looks at what its threads wait for. Only one of its own threads can do that. */
#pragma once

#include "collector/probe/valgrind/core.h"

/* Makes ready those that can go on. Returns the place of one that must take a signal now, or 0. */
UInt look_at_waits(void);

/* Makes ready the threads that Valgrind has told to exit. Returns whether there are any. */
bool look_for_exiting(void);

/* Sleeps in real time, for that long or until one of the descriptors that they wait for is ready.
 */
void look_and_sleep(ULong nanoseconds);

/* Tells the collector where each thread waits. */
void look_report_deadlock(void);
