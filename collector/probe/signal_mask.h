/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Blocks the signals that Linux would for a handler, where Valgrind would block others. */
#pragma once

#include "collector/probe/valgrind/syscall.h"

/* Once the frame has saved the old mask. `flags` are the handler's. */
void signal_mask_enter_handler(ThreadId tid, Int signal, UInt flags);

syscall_filter signal_mask_after_syscall;
