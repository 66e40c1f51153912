#include "server/store/staleness.h"

bool staleness_check(int64_t project_id, const GArray *judgement_ids, bool *current, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error,
                 "SELECT FROM history_changes WHERE project_id = $1 UNION ALL"
                 " SELECT FROM judgements WHERE id = ANY ($2) AND " JUDGEMENT_IS_STALE " LIMIT 1",
                 db_int(project_id), db_ids(judgement_ids));
    *current = rows && PQntuples(rows) == 0;
    return rows != NULL;
}

/*
 * A change at a commit touches the judgements that tried any name that could mean it. On the main
 * branch it also touches those that searched past its time.
 */
static const char take_sql[] =
    "WITH taken AS (DELETE FROM history_changes WHERE project_id = $1 RETURNING *),"
    " direct AS (SELECT DISTINCT benchmark, commit, branch, placed_at FROM taken),"
    " edited AS (INSERT INTO history_edits SELECT id FROM projects WHERE id = $1 AND EXISTS ("
    "  SELECT FROM direct WHERE commit = '' OR EXISTS (SELECT FROM benchmark_history"
    "   WHERE project_id = $1 AND benchmark = direct.benchmark AND branch = direct.branch"
    "    AND placed_at >= direct.placed_at ORDER BY placed_at OFFSET $2))"
    "  ON CONFLICT (project_id) DO UPDATE SET edited_at = excluded.edited_at),"
    " changes AS (TABLE direct UNION SELECT suite, commit, branch, placed_at"
    "  FROM direct, suites_of(benchmark) suite WHERE commit <> '' AND strpos(benchmark, '/') > 0),"
    " names AS ("
    "  SELECT commit, ARRAY(SELECT DISTINCT commit_key(left(commit, digits))"
    "   FROM generate_series(least(4, length(commit)), length(commit)) digits) AS keys"
    "  FROM (SELECT DISTINCT commit FROM changes) commits)"
    " UPDATE judgements SET revision = 0 WHERE revision <> 0 AND id = ANY (ARRAY("
    "  SELECT id FROM changes JOIN names USING (commit), LATERAL ("
    "   SELECT id FROM judgements WHERE rests_on && ARRAY("
    "    SELECT judgement_key($1, benchmark, key) FROM unnest(keys) key) OFFSET 0) by_name"
    "  UNION SELECT id FROM changes, LATERAL ("
    "   SELECT id FROM judgements WHERE searched_for = judgement_key($1, benchmark, '')"
    "    AND searched_until >= placed_at AND searched_from <= placed_at OFFSET 0) by_time"
    "  WHERE branch = (SELECT main_branch FROM projects WHERE id = $1)))";

bool staleness_take_changes(int64_t project_id, GError **error)
{
    return db_run(error, take_sql, db_int(project_id), db_int(EDITION_RECENT_RUNS));
}

char *staleness_edition(int64_t project_id, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error,
                 "SELECT concat((SELECT rules_revision FROM projects WHERE id = $1), ' ',"
                 " (SELECT edited_at FROM history_edits WHERE project_id = $1)) AS edition",
                 db_int(project_id));
    return rows ? g_strdup(db_get_text(rows, 0, "edition")) : NULL;
}

#define LIST_STALE(source)                                                                         \
    "SELECT id, measurement_id, nullif(asked_base, '') AS asked_base FROM " source                 \
    " WHERE project_id = $1 AND " JUDGEMENT_IS_STALE

/* The planner cannot tell how few are stale, and left to itself would read every judgement. */
static const char any_stale_sql[] = LIST_STALE("judgements") " ORDER BY revision LIMIT $2";
static const char listed_stale_sql[] =
    LIST_STALE("(SELECT * FROM judgements WHERE id = ANY ($3) OFFSET 0) judgements") " LIMIT $2";

GArray *staleness_list(int64_t project_id, const GArray *judgement_ids, int limit, GError **error)
{
    g_autoptr(PGresult) rows =
        judgement_ids ? db_query(error, listed_stale_sql, db_int(project_id), db_int(limit),
                                 db_ids(judgement_ids))
                      : db_query(error, any_stale_sql, db_int(project_id), db_int(limit));
    if (!rows)
        return NULL;
    GArray *searches = baseline_searches_new();
    for (int row = 0; row < PQntuples(rows); row++) {
        struct baseline_search search = {
            .judgement_id = db_get_int(rows, row, "id"),
            .measurement_id = db_get_int(rows, row, "measurement_id"),
            .asked_base = g_strdup(db_get_text(rows, row, "asked_base")),
        };
        g_array_append_val(searches, search);
    }
    return searches;
}

GArray *staleness_projects(GError **error)
{
    return db_query_ids(
        error, "SELECT id FROM projects WHERE id IN (SELECT project_id FROM history_changes)"
               " OR (SELECT min(revision) FROM judgements WHERE project_id = projects.id)"
               "  < rules_revision");
}

bool staleness_prune(GError **error)
{
    return db_run(error,
                  "DELETE FROM history_changes WHERE project_id NOT IN (SELECT id FROM projects)");
}
