/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The main thread's stack follows RLIMIT_STACK, which Valgrind would only remember. */
#pragma once

#include "collector/probe/valgrind/syscall.h"

/* Once the program is loaded. */
void stack_start(ThreadId tid);

/* For the next image. */
SizeT stack_allowed_bytes(void);

void stack_after_syscall(struct syscall *call);
