/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Mends Valgrind's table of system calls. Valgrind makes a call with its lock held and all signals
 * blocked unless the table says that it may wait, and fails the calls that the table lacks.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"

void calls_before_syscall(struct syscall *call);
