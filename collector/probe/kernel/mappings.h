/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where the program's memory goes. Valgrind manages only the first 128 GiB, and needs half of them.
 *
 *   below BREAK_START   the program, and each mapping at the first place where it fits
 *   from BREAK_START    the break, which can grow until it meets Valgrind's half
 *   64 to 128 GiB       the probe, Valgrind's memory, and at the top the main thread's stack
 *   from HIGH_START     the mappings that do not fit below, again each at the first place
 *
 * A mapping that names its address gets it wherever that is free, as on Linux.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"

#define BREAK_START 0x60000000ULL
#define HIGH_START (32ULL << 40)

bool mappings_are_vacant(Addr start, SizeT length);

/* Once the program is loaded. */
void mappings_start(void);

void mappings_before_syscall(struct syscall *call);
void mappings_after_syscall(struct syscall *call);
