/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the collector must know of a server: that it has begun to accept connections, and when each
 * slice ran, since it reads the stream long after the load started or ended.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"

/* Without this call, the others do nothing. */
void server_enable(void);

void server_start_slice(void);
void server_before_syscall(struct syscall *call);
void server_after_syscall(struct syscall *call);
