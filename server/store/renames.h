/* Renaming a benchmark, and the old names that still lead to it. */
#pragma once

#include "server/store/projects.h"

enum {
    RENAMES_MAX = 10000, /* old names that a project keeps */
};

/*
 * Gives the new name to a benchmark's jobs, rules and acceptances, and to jobs that come under the
 * old name later. A suite takes its cases along. What has the new name already joins them. Gives
 * the rename as the API shows it. Making the same one again changes nothing. Fails with "not_found"
 * or "cannot_rename".
 */
json_t *rename_benchmark(int64_t project_id, const char *from, const char *to, const char *token,
                         GError **error);

/* An array, newest first. */
json_t *renames_list(int64_t project_id, GError **error);

/* Frees the old name for another benchmark. Fails with "not_found". */
bool rename_forget(int64_t project_id, int64_t id, GError **error);
