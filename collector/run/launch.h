/* Starts a program under the probe. */
#pragma once

#include <sys/types.h>

#include "collector/run/run.h"

enum {
    LAUNCH_MAX_THREADS = 2000
}; /* that a process may have at one time */

/* Whether it is a regular file that this user may execute. */
bool is_runnable(const char *path);

/* Gives the new process and the collector's end of its socket. */
/* `board` is the descriptor of the fixed schedule, or -1. */
bool launch(const struct run_request *request, int board, pid_t *pid, int *socket, GError **error);
