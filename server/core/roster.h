/*
 * A roster lists the measurements of one build of a commit, and says which of them stand.
 *
 * A job replaces the earlier jobs of its name. A shard of a suite, which is a job with the option
 * `cases`, replaces only those with the same `cases`. Where shards overlap, the newest has the
 * case.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "server/core/job.h"

struct roster_entry {
    int64_t id, job;
    char *benchmark;
    char *suite, *case_name; /* as a measurement has them */
    char *selection;         /* the job's `cases`, or "" */
    enum job_state state;
    bool is_sum;
};

/* An empty array of struct roster_entry, which owns their text. */
GArray *roster_new(void);

static inline const struct roster_entry *roster_at(const GArray *roster, guint index)
{
    return &g_array_index(roster, struct roster_entry, index);
}

/* Takes a roster with the newest job first. Keeps what stands, in the order of the benchmarks. */
void roster_keep_standing(GArray *roster);

/* Once a suite has succeeded, its cases are judged in the place of its sum. */
static inline bool roster_is_judged(const struct roster_entry *entry)
{
    return !entry->is_sum || entry->state != JOB_SUCCEEDED;
}

/* The ids of the measurements that are judged, as an array of int64_t. */
GArray *roster_judged(const GArray *roster);

struct roster_counts {
    int64_t jobs, benchmarks;
    int64_t last_waiting_job; /* or 0 */
    bool has_suite, has_shard;
};

struct roster_counts roster_count(const GArray *roster);

/*
 * The ids of what `other` has and `own` should have too. A suite that is gone altogether is there
 * once, as its sum. A case is not there if `cases` left it out, or if its job has no results.
 */
GArray *roster_lacking(const GArray *own, const GArray *other);
