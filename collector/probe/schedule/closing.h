/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * In Linux, a thread that waits in a read or the like holds its file, whatever becomes of the
 * descriptor. An attempt would find the number closed, or given to another file.
 */
#pragma once

#include "collector/probe/schedule/wait.h"

/* Before a descriptor is closed, it ends the waits on it that can end, and gives others a copy. */
syscall_filter closing_before_syscall;

/* Closes the wait's copy, if it has one. */
void closing_end_wait(const struct wait *wait);

/* The child of a fork has none of the waits. */
void closing_after_fork(void);
