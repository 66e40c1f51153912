/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The machine that the program is shown, whatever the host: one processor, since Valgrind runs
 * one thread at a time, and 8 GiB of memory. Programs size pools, tables and heaps by these.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"

void hardware_before_syscall(struct syscall *call);
void hardware_after_syscall(struct syscall *call);
