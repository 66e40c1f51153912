/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Carries out the orders of ring/stops.h that concern which thread runs. */
#pragma once

#include "collector/probe/valgrind/core.h"

/* For each slice of any thread. */
void hold_count_blocks(UInt blocks);

/* Stops if the thread has reached a breakpoint, and then holds it back if the collector says so. */
void hold_after_slice(ThreadId tid);
