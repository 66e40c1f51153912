/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The program's break. Valgrind's own cannot pass 8 MiB, since the libraries come right after it.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"

/* Once the program is loaded. */
void break_start(void);

void break_before_syscall(struct syscall *call);
