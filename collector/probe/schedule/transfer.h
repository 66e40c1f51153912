/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads, writes, connections and their like, on pipes, sockets and other descriptors that wait. */
#pragma once

#include "collector/probe/schedule/wait.h"

wait_handler transfer_handle;

/* Whether the kernel may have the call as it is, however long it takes: no thread can help it. */
bool transfer_needs_no_other_thread(const struct syscall *call);
