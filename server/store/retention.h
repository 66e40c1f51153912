/*
 * Drops the detail of old jobs: the profile, the pairs and the log. All that trends and verdicts
 * are made of stays.
 */
#pragma once

#include "server/store/db.h"

/* By --keep-profiles and --keep-branch-profiles. */
bool retention_expire(GError **error);

/* Shrinks the files of the tables that hold detail, if they are mostly empty. */
bool retention_return_room(GError **error);

/* Fails with "detail_expired" if the job's has. `part` is "profile" or "log". */
bool retention_check(int64_t job_id, const char *part, GError **error);
