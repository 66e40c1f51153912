/* The reruns that layout advice leads to: one that counts edges, and the what-if runs. */
#pragma once

#include "common/profile/profile.h"
#include "server/store/db.h"

/*
 * The function order that a rerun of the job with these canonical options must be given: an array
 * of names, or JSON null if it needs none. Fails as reruns_has_layout_files() does.
 */
json_t *reruns_order(int64_t id, const json_t *options, GError **error);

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
