/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Valgrind preloads a small library into every program. The length of its path enters the loader's
 * counts, so the program is always given the same path, wherever Valgrind and Fetchline are
 * installed. Opening that path gives the copy that is installed beside the probe.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"

#define PRELOAD_FOLDER "/usr/libexec/valgrind"
#define PRELOAD_NAME "vgpreload_core-amd64-linux.so"
#define PRELOAD_PATH PRELOAD_FOLDER "/" PRELOAD_NAME

void preload_init(void);
syscall_filter preload_before_syscall;

/* Whether `path` is where the library really is. */
bool preload_is_at(const HChar *path);
