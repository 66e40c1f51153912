/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells code that may change, with no system call to say so, from code that can be trusted. */
#pragma once

#include "collector/probe/valgrind/syscall.h"

/* If the answer is no and that changes, the segment's translations are discarded. */
bool rewritable_segment(const NSegment *segment);

syscall_filter rewritable_after_syscall;
