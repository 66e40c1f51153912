/* The benchmark harnesses that can be driven. */
#pragma once

#include "collector/run/stop.h"

struct driver;

struct harness {
    const char *name;      /* as in the profile */
    const char *signature; /* a glob for a linker name that only its programs have */
    /* Runs all the cases, with as many calls of driver_launch() as that takes. */
    void (*run)(struct driver *driver);
};

extern const struct harness google_benchmark, old_google_benchmark, go_testing, criterion;

/* The harness that a new mapping holds, or NULL. */
const struct harness *harness_in_mapping(const struct stop *stop);

/* The harness whose code a finished run executed, or NULL. */
const struct harness *harness_that_ran(const struct codemap *codemap);
