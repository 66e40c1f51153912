/* The record of accepted regressions. Each function that gives several gives an array of them. */
#pragma once

#include "server/core/acceptance.h"
#include "server/store/db.h"

struct acceptance_signature {
    const char *by;
    const char *token;
    const char *reason;
};

/* Accepts the level of each of these judgements, whose jobs have succeeded. */
GPtrArray *acceptances_add(const GArray *judgement_ids,
                           const struct acceptance_signature *signature, GError **error);

/*
 * It stays on record. `whole_suite` also revokes those of the other cases of its suite at its
 * commit. Fails with "not_found".
 */
acceptance *acceptance_revoke(int64_t project_id, int64_t id, bool whole_suite, const char *token,
                              GError **error);

/* Revokes those of these that the project has, and gives them. */
GPtrArray *acceptances_revoke(int64_t project_id, const GArray *ids, const char *token,
                              GError **error);

struct acceptance_filter {
    const char *benchmark, *branch; /* NULL for any. A suite's name stands for its cases. */
    int64_t before;                 /* an id, for the next page */
    int64_t limit;
};

/* These four list the newest first. */
GPtrArray *acceptances_list(int64_t project_id, const struct acceptance_filter *filter,
                            GError **error);
GPtrArray *acceptances_load(const GArray *ids, GError **error);

/* Those that are not revoked, of the benchmarks that these measurements are of. */
GPtrArray *acceptances_in_force(const GArray *measurement_ids, GError **error);

/* Of those that are not revoked: the benchmark's newest at each commit, and those with these ids.
 */
GPtrArray *acceptances_at_commits(int64_t project_id, const char *benchmark,
                                  const GPtrArray *commits, const GArray *ids, GError **error);

/* Borrowed from the array, or NULL. */
acceptance *acceptance_in(const GPtrArray *acceptances, int64_t id);
