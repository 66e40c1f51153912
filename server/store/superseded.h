/* The jobs that a later job of the same commit and benchmark took the place of. */
#pragma once

#include "server/store/db.h"

enum {
    SUPERSEDED_MAX = 1000,
    SUPERSEDED_MAX_MEASUREMENTS = 20000,
};

struct superseded {
    int64_t job;
    char *labels; /* such as "arch=x86, os=linux"; NULL if it has none */
    GPtrArray
        *differences; /* the names of the fields in which it differs from the job that stands */
};

/*
 * An array of struct superseded, for the own measurements of the jobs that stand. It has those that
 * were sent with other fields or another upload, unless a retry followed. Those with other fields
 * come first.
 */
GArray *superseded_find(const GArray *standing_ids, GError **error);

/* The ids of the measurements of those jobs that are judged. */
GArray *superseded_measurements(const GArray *superseded, GError **error);
