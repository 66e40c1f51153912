/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Waits for time, a signal or a child under the schedule. */
#pragma once

#include "collector/probe/schedule/wait.h"

wait_handler sleeps_handle;
