/* SPDX-License-Identifier: GPL-2.0-or-later */
/* File locks, System V semaphores and message queues under the schedule. */
#pragma once

#include "collector/probe/schedule/wait.h"

wait_handler locks_handle;
