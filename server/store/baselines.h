/* Searching history for what measurements are to be judged against, for many at a time. */
#pragma once

#include "server/core/judgement.h"
#include "server/store/projects.h"

struct baseline_search {
    /* What is asked. */
    int64_t judgement_id; /* for the caller */
    int64_t measurement_id;
    char *asked_base; /* or NULL */

    /* What is found. */
    int64_t found_id; /* a measurement, or 0 */
    enum baseline_source source;
    /* The commits that were tried, nearest first. Unless the source is main, the last gave it. */
    GPtrArray *tried;
};

/* An empty array of struct baseline_search, which owns what they hold. */
GArray *baseline_searches_new(void);

/*
 * Finds for each the measurement of its benchmark, or with `any_benchmark` of any: at the asked
 * base, else at the nearest of its job's ancestors that has one, else the main branch's latest
 * earlier one. A job that failed is no baseline, nor is a merge build. One that has yet to end is,
 * and for a case that is its suite's sum.
 */
bool baselines_find(const struct project *project, GArray *searches, bool any_benchmark,
                    GError **error);

/* The baseline that a search led to. `found` may be NULL. */
struct baseline baseline_of(const struct baseline_search *search, const measurement *found);

/* The ids of the measurements at a pinned commit, of the benchmarks that these are of. */
GArray *baselines_at_pin(int64_t project_id, const char *pin, const GArray *measurement_ids,
                         GError **error);
