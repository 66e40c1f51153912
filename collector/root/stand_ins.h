/*
 * Finds the libraries of a runtime for which a later release of the worker's can stand in. The
 * worker's own programs may need that release, and the job's run with it as well.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Where the worker's loader finds its libraries. */
#define WORKER_LIBRARIES "/usr/lib/x86_64-linux-gnu"

struct library_pair {
    const char *brought; /* the runtime's file */
    char *workers;       /* the worker's file of that name, which differs from it; or NULL */
    bool stands_in;      /* the answer */
};

/* `pairs` has a struct library_pair for each library, and `upload` the paths of the job's files. */
void stand_ins_find(GArray *pairs, const GPtrArray *upload);
