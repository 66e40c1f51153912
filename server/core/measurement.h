/*
 * A measurement is the counts of one benchmark at one commit, with what is needed to tell whether
 * it compares with another. It exists from when its job is submitted, and has counts once the job
 * has succeeded. A suite's job has one for its sum, and on success adds one for each case.
 * Measurements and conditions are reference-counted, and never change once read.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "common/profile/profile.h"
#include "server/core/change.h"
#include "server/core/job.h"

/* A commit's place in its project's history. */
struct place {
    int64_t time; /* in microseconds since 1970 */
    int64_t id;   /* orders commits whose times are equal */
};

int place_compare(struct place left, struct place right);

/* What a program was asked to do. Each is canonical text or NULL, so equal work is equal text. */
struct work {
    char *args, *env, *stdin, *inputs, *load, *warmup;
};

bool work_equal(const struct work *left, const struct work *right);
void work_clear(struct work *work);

struct setting {
    char *name;
    char *value; /* or NULL */
};

/* An empty array of struct setting, which owns their text. */
GArray *settings_new(void);

/* A system library that a job brought is known by this and its hash, in place of its build id. */
#define BROUGHT_PREFIX "sha256:"

typedef struct conditions {
    struct work work;
    bool is_case;
    double iterations; /* that a case of a harness ran, or 0 */

    /* How it was measured. Until the job succeeds, the texts are NULL and the arrays empty. */
    char *model_version, *engine;
    GArray *options;   /* of struct setting */
    GArray *libraries; /* of struct setting: the name and build id of each system library */
    char *fingerprint; /* a hash of those four */
} conditions;

void conditions_unref(conditions *self);

typedef struct measurement {
    int64_t id;
    char *project, *benchmark, *branch;
    char *suite;     /* of a sum or a case, its job's benchmark; else NULL */
    char *case_name; /* as the program spells it, or NULL */
    bool is_sum;
    char *commit, *message; /* or NULL */
    struct place place;
    GPtrArray *pull_requests; /* the numbers, as text, of those whose changes it carries */

    int64_t job;
    enum job_kind kind;
    enum job_state state; /* a case has its own */
    char *error;          /* why it failed or was skipped, or NULL */
    int64_t rerun_of;     /* a job, or 0 */
    char *rerun_key;      /* of a rerun that the gate made, or NULL */
    bool can_rerun;       /* whether the job's upload is still stored */

    char *looks_like_suite; /* the harness that a plain job's program seems to use, or NULL */
    char *build; /* a hash of the upload and any image, and of the commands that run it */
    bool has_image;
    char *runtime;  /* its hash, or NULL */
    char *compiler; /* as the program names it, or NULL */

    conditions *conditions;
    struct stats stats;
    struct profile_placement placement;
    unsigned variation; /* bits of enum variation */

    int runs;                         /* that the counts are the median of */
    double least[STATS], most[STATS]; /* among those runs */
} measurement;

/* Both take NULL. */
measurement *measurement_ref(const measurement *self);
void measurement_unref(measurement *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(measurement, measurement_unref)

/* Whether the same bytes were run in the same way. */
bool measurement_same_build(const measurement *left, const measurement *right);

/* Once a suite has succeeded its cases take the place of its sum, which is then no benchmark. */
static inline bool measurement_gave_way(const measurement *self)
{
    return self->is_sum && self->state == JOB_SUCCEEDED;
}

/* It succeeded, but never ran the code that it was to count. */
bool measurement_is_empty(const measurement *self);

static inline struct change stats_change(const struct stats *base, const struct stats *head,
                                         enum stat_id stat)
{
    return (struct change){base->value[stat], head->value[stat]};
}
