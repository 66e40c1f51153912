/* The reruns that layout advice leads to: one that counts edges, and the what-if runs. */
#pragma once

#include "common/profile/profile.h"
#include "server/store/db.h"

/* Other jobs of the project that a rerun learns from. */
struct layout_sources {
    int64_t order_from; /* the job whose orders are tried or reported on, or 0 */
    int64_t fit_with[LAYOUT_MAX_FIT_WITH];
    size_t fit_count;
};

/*
 * Takes `order_from` and `fit_with` out of a rerun's fields, and adds `edges` if they need it.
 * Fails with "bad_field".
 */
bool reruns_take_sources(struct layout_sources *sources, json_t *fields, GError **error);
bool reruns_has_sources(const struct layout_sources *sources);

/*
 * The plan (common/profile/layout_plan.h) that a rerun of the job with these canonical options must
 * be given, as its packet has it, or JSON null. Fails with "not_found", "bad_field" or "too_large",
 * and as profile_load() and reruns_has_layout_files() do.
 */
json_t *reruns_layout_plan(int64_t id, const json_t *options, const struct layout_sources *sources,
                           GError **error);

/*
 * layout_has_files() on the job's profile. For "edges_needed" the message says how to get a run
 * that has them.
 */
bool reruns_has_layout_files(int64_t id, const struct profile *profile, GError **error);

/*
 * The id of the job if it counts edges, or else of its newest rerun that differs only in that and
 * has not failed. JSON null if there is none.
 */
json_t *reruns_edges_job(int64_t id, GError **error);

/* The what-if runs among the job and the reruns that came of it, newest first. */
json_t *reruns_predictions(int64_t id, const char *case_name, GError **error);
