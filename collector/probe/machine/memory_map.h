/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the program reads in /proc/self/maps, as glibc does to find the main thread's stack. The
 * kernel's text differs between runs: it has the probe's own memory, random addresses, and the
 * numbers of devices and inodes.
 */
#pragma once

#include "collector/probe/valgrind/core.h"

/* Before the main thread runs. */
void memory_map_start(ThreadId tid);

/* It lasts until the next call. */
const HChar *memory_map_describe(void);
