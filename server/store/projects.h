/* Stored projects. */
#pragma once

#include "server/core/project.h"
#include "server/store/db.h"

/* Each fails with "not_found". */
bool project_find(struct project *project, const char *name, GError **error);
bool project_load(struct project *project, int64_t id, GError **error);
bool project_of_job(struct project *project, int64_t job_id, GError **error);

/* Finds the project, or makes it. */
bool project_ensure(struct project *project, const char *name, GError **error);

/*
 * Reads the project again, and holds off new jobs and other changes to its settings and rules until
 * this transaction ends. Take the judging lock first, if at all.
 */
bool project_hold(struct project *project, GError **error);

/* Stores its settings, and reads it again. Hold it first. */
bool project_update(struct project *project, GError **error);

/* Deletes it with its jobs, tokens and rules. Its uploads go soon after, in the background. */
bool project_delete(const struct project *project, GError **error);

/*
 * Begins a transaction that holds the project's judging lock. Whoever writes its judgements takes
 * it first, and so does whoever deletes what they are made from.
 */
db_transaction *project_lock_judging(int64_t id, GError **error);

/* An array of the struct project that are `readable` (see access_readable()), by name. */
GArray *projects_list(int64_t readable, GError **error);

bool projects_any_public(bool *any, GError **error);

/* The error for a project or a job that does not exist, or that the caller may not know of. */
bool project_fail_unknown(const char *name, GError **error);
bool project_fail_unknown_job(int64_t job_id, GError **error);
