/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The program's randomness, all from one seeded stream for each process: getrandom, the random
 * devices, AT_RANDOM, rdrand and rdseed.
 */
#pragma once

#include <stdint.h>

#include "collector/probe/valgrind/syscall.h"

/* The stream's state. A seed is one. */
extern uint64_t random_state;

void random_fill(void *bytes, SizeT length);

/* Parent and child go on with streams of their own, and so does each later child. */
void random_after_fork(bool child);

void random_after_syscall(struct syscall *call);

/* The next number of another stream. */
ULong random_next(uint64_t *state);
