/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Under Valgrind, a child of vfork or posix_spawn has a copy of its parent's memory. */
#pragma once

#include "collector/probe/valgrind/syscall.h"

void vfork_before_syscall(struct syscall *call);
void vfork_after_syscall(struct syscall *call);
