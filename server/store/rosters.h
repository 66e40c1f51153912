/* The rosters of a commit's builds. Each holds only what stands. */
#pragma once

#include "server/core/roster.h"
#include "server/store/db.h"

/*
 * The build is the commit's merge into `merged_into`. With NULL it is the commit itself, or its
 * latest merge if only merges have jobs. Fails with "not_found" if the project is gone.
 */
GArray *roster_of_commit(int64_t project_id, const char *commit, const char *merged_into,
                         GError **error);

/* Of the build that has this measurement: all of it, or with a `suite` only that. */
GArray *roster_around(int64_t project_id, int64_t measurement_id, const char *suite,
                      GError **error);

/* The ids of the measurements that are judged, of both the commit itself and its latest merge. */
GArray *rosters_judged(int64_t project_id, const char *commit, GError **error);
