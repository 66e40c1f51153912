/* Stored judgements. They may be stale: gate/judging.h gives ones that are not. */
#pragma once

#include "server/store/baselines.h"

enum {
    JUDGEMENTS_MAX_ASKED = 20, /* for a measurement; past that the oldest gives way */
};

/* The ids of these measurements' judgements against `asked_base`, which may be NULL. */
GArray *judgements_find(const GArray *measurement_ids, const char *asked_base, GError **error);

/* Adds those of them that are lacking, as stale ones. Call it with the project's judging lock. */
bool judgements_add(const GArray *measurement_ids, const char *asked_base, GError **error);

/* The ids of all that were made of one of a job's benchmarks, or with NULL of any; oldest first. */
GArray *judgements_of_job(int64_t job_id, const char *benchmark, GError **error);

/* Adds to `counts`, by enum verdict, how many of these judgements have each. */
bool judgements_count(const GArray *ids, int64_t counts[VERDICTS], GError **error);

/*
 * An array of those that the project has, in the order of the ids. Fails with "changed_meanwhile"
 * if something that one names has been deleted, which cannot happen under the judging lock.
 */
GPtrArray *judgements_load(int64_t project_id, const GArray *ids, GError **error);

/*
 * Writes judgements that were made from these searches, one from each, under the project's present
 * rules_revision. One of a sum that gave way to its cases is deleted. Call it with the project's
 * judging lock.
 */
bool judgements_store(const struct project *project, const GPtrArray *judgements,
                      const GArray *searches, GError **error);
