/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The machine that the program is shown, whatever the host: one processor, since Valgrind runs
 * one thread at a time, and 8 GiB of memory. Programs size pools, tables and heaps by these.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"
#include "collector/ring/protocol.h"

/* The option isa=x86-64-v4. The collector has checked that the host has that level. */
extern bool hardware_shows_v4;

/* The processor that `cpuid` shows. */
enum cpu_model hardware_cpu(void);

void hardware_before_syscall(struct syscall *call);
void hardware_after_syscall(struct syscall *call);
