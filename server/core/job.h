/* A job is one run of an upload on a worker. */
#pragma once

#include <stdbool.h>

enum job_state {
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_SUCCEEDED,
    JOB_FAILED,
    JOB_CANCELED,
    JOB_SKIPPED, /* no job is, but a case of a suite may be */
};

enum job_kind {
    JOB_TRACKED,    /* enters trends and gates */
    JOB_EXPERIMENT, /* a rerun with other options */
    JOB_BASELINE,   /* a rerun that the gate made, to compare like with like */
};

/* As the API and the database spell them. Each list ends with NULL. */
extern const char *const job_state_names[];
extern const char *const measurement_state_names[];
extern const char *const job_kind_names[];

static inline bool job_is_waiting(enum job_state state)
{
    return state == JOB_QUEUED || state == JOB_RUNNING;
}
