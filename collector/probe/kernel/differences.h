/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the collector where the program met something that Linux would have done differently. */
#pragma once

#include "collector/probe/valgrind/syscall.h"
#include "collector/ring/protocol.h"

/* `number` is a system call's, or 0. Each pair is reported once. */
void differences_report(enum difference difference, UWord number);

void differences_before_syscall(struct syscall *call);
void differences_after_syscall(struct syscall *call);
