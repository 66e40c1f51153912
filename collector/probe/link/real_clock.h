/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the collector when the program first reads a real clock, since its runs may then differ. */
#pragma once

#include "collector/probe/valgrind/syscall.h"

/* The code at that address reads the time stamp counter. */
void real_clock_note_time_stamp(Addr address);

void real_clock_after_syscall(struct syscall *call);
