/* SPDX-License-Identifier: GPL-2.0-or-later */
/* poll, select and epoll_wait under the schedule, with their variants. */
#pragma once

#include "collector/probe/schedule/wait.h"

wait_handler polls_handle;
