/* Follows a program and all that it starts, and gives their streams to the analyser. */
#pragma once

#include <sys/resource.h>

#include "collector/run/decoder.h"
#include "collector/run/run.h"

enum {
    FOLLOW_MAX_PROCESSES = 2000
}; /* at one time */

struct ending {
    int wait_status;
    struct rusage usage; /* with the children that it waited for */
    char *place;         /* for a signal, the function that it stopped in, or NULL */
    GError *failure;     /* why a run with a load failed, or NULL */
    bool interrupted;    /* the collector was sent a signal, which went to the program */
};

/* Starts the program, and returns when it has ended and every stream is read. */
bool follow(const struct run_request *request, struct destination *destination,
            struct ending *ending, GError **error);
