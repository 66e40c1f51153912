/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Futexes under the schedule. The kernel never has a waiter, so wake-ups are made here too. */
#pragma once

#include "collector/probe/schedule/wait.h"

wait_handler futex_handle;
