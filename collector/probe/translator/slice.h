/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs translated code for Valgrind's scheduler, until it leaves or faults. */
#pragma once

#include "collector/probe/valgrind/core.h"

/* The thread itself must call this before it runs any of the program. */
void slice_prepare_thread(ThreadId tid);

/* Whether the last slice ran all of its blocks, so that Valgrind will look for signals next. */
bool slice_ran_out(void);
