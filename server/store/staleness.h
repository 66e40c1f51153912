/*
 * Which judgements must be made again. sql/0005_judgements.sql says how this works. A judgement is
 * current when its project has no change left to take and it is not stale.
 */
#pragma once

#include "server/store/baselines.h"

/* SQL: whether the row `judgements` of project $1 is stale. */
#define JUDGEMENT_IS_STALE                                                                         \
    "judgements.revision < (SELECT rules_revision FROM projects WHERE id = $1)"

enum {
    EDITION_RECENT_RUNS = 5,
};

/* Sets `current` to whether all of these judgements are. */
bool staleness_check(int64_t project_id, const GArray *judgement_ids, bool *current,
                     GError **error);

/* Marks as stale what the project's changes touch. Call it with the project's judging lock. */
bool staleness_take_changes(int64_t project_id, GError **error);

/*
 * A struct baseline_search for each of up to `limit` stale judgements: of those with these ids, or
 * with NULL of the whole project.
 */
GArray *staleness_list(int64_t project_id, const GArray *judgement_ids, int limit, GError **error);

/*
 * Text that changes with the rules, with an acceptance, and with any run of a benchmark but its
 * branch's latest EDITION_RECENT_RUNS. It tells only of the changes that have been taken.
 */
char *staleness_edition(int64_t project_id, GError **error);

/* The ids of the projects that have changes or stale judgements. */
GArray *staleness_projects(GError **error);

/* Drops the changes that were noted while their project was being deleted. */
bool staleness_prune(GError **error);
