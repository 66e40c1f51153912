/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What happens when no thread can run, and every process has looked at its waits. */
#pragma once

#include "collector/probe/valgrind/core.h"

/*
 * Jumps to the next deadline, waits a little for the outside, or ends the run as a deadlock.
 * Returns the place of a thread that must go on with that, or 0.
 */
UInt idle_step(void);
