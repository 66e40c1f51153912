#include "server/store/renames.h"

#include <inttypes.h>
#include <string.h>

#include "server/core/phrase.h"

#define RENAME_JSON                                                                                \
    "json_build_object('id', id, 'from', old_name, 'to', new_name, 'token', token,"                \
    " 'created_at', iso_time(created_at))"

/* In both, $1 is the project, $2 the old name and $3 the new. */
static const char check_sql[] =
    "WITH named AS (SELECT job_id, benchmark, is_sum FROM measurements"
    "  WHERE project_id = $1 AND benchmark IN ($2, $3))"
    " SELECT EXISTS (SELECT FROM named WHERE benchmark = $2) AS has_jobs,"
    "  EXISTS (SELECT FROM named WHERE benchmark = $2 AND is_sum) AS is_suite,"
    "  (SELECT job_id FROM named GROUP BY job_id HAVING count(*) > 1 LIMIT 1) AS shared_job,"
    "  (SELECT new_name FROM renames WHERE project_id = $1 AND old_name = $2) AS renamed_to,"
    "  (SELECT new_name FROM renames WHERE project_id = $1 AND old_name = $3 AND new_name <> $2)"
    "   AS taken_by,"
    "  (SELECT count(*) FROM renames WHERE project_id = $1 AND old_name <> $3) AS renames,"
    "  (SELECT commit FROM history"
    "   WHERE project_id = $1 AND benchmark IN ($2, $3) AND state <> 'canceled'"
    "   GROUP BY commit HAVING min(benchmark) <> max(benchmark) LIMIT 1) AS shared_commit";

/*
 * The cases of a suite move with it. A name that was shortened is made again from the case's own.
 */
static const char move_cases_sql[] =
    "WITH moves AS MATERIALIZED ("
    "  SELECT benchmark AS old, coalesce("
    "   min(case_benchmark($3, case_name)) FILTER (WHERE case_benchmark($2, case_name) = "
    "benchmark),"
    "   moved_benchmark(benchmark, $2, $3), benchmark) AS new"
    "  FROM (SELECT DISTINCT benchmark, case_name FROM measurements"
    "   WHERE project_id = $1 AND suite = $2 AND NOT is_sum) cases GROUP BY benchmark),"
    " measured AS (UPDATE measurements SET suite = $3, benchmark = new FROM moves"
    "  WHERE project_id = $1 AND suite = $2 AND NOT is_sum AND benchmark = old),"
    " ruled AS (UPDATE rules SET benchmark = new FROM moves"
    "  WHERE project_id = $1 AND benchmark = old),"
    " accepted AS (UPDATE acceptances SET suite = $3, benchmark = coalesce("
    "   (SELECT new FROM moves WHERE old = benchmark), moved_benchmark(benchmark, $2, $3), "
    "benchmark)"
    "  WHERE project_id = $1 AND suite = $2),"
    " renamed AS (SELECT id, new, coalesce(moved_benchmark(old_name, $2, $3), old_name) AS name"
    "  FROM renames JOIN moves ON new_name = old WHERE project_id = $1)"
    " UPDATE renames SET new_name = new, old_name = name FROM renamed"
    " WHERE renames.id = renamed.id AND name <> new AND NOT EXISTS ("
    "  SELECT FROM renames WHERE project_id = $1 AND old_name = name AND id <> renamed.id)";

static const char *const move_sql[] = {
    move_cases_sql,
    "UPDATE jobs SET benchmark = $3 WHERE project_id = $1 AND benchmark = $2",
    ("UPDATE measurements SET benchmark = $3, suite = CASE WHEN is_sum THEN $3 ELSE suite END"
     " WHERE project_id = $1 AND benchmark = $2"),
    "UPDATE rules SET benchmark = $3 WHERE project_id = $1 AND benchmark = $2",
    "UPDATE acceptances SET benchmark = $3 WHERE project_id = $1 AND benchmark = $2",
    "DELETE FROM renames WHERE project_id = $1 AND new_name = $2 AND old_name = $3",
    "UPDATE renames SET new_name = $3 WHERE project_id = $1 AND new_name = $2",
};

static bool check_rename(const PGresult *found, const char *from, const char *to, GError **error)
{
    const char *renamed_to = db_get_text(found, 0, "renamed_to");
    const char *taken_by = db_get_text(found, 0, "taken_by");
    const char *commit = db_get_text(found, 0, "shared_commit");
    if (renamed_to)
        return fail(error, "cannot_rename", "%s has been renamed already, to %s.",
                    phrase_name(from).text, phrase_name(renamed_to).text);
    if (!db_get_bool(found, 0, "has_jobs"))
        return fail(error, "not_found", "This project has no benchmark %s.",
                    phrase_name(from).text);
    if (taken_by)
        return fail(error, "cannot_rename",
                    "%s is an old name of %s. Delete that rename to use the name again.",
                    phrase_name(to).text, phrase_name(taken_by).text);
    if (db_get_int(found, 0, "shared_job"))
        return fail(error, "cannot_rename",
                    "Job %" PRId64 " has both %s and %s, so they are two benchmarks.",
                    db_get_int(found, 0, "shared_job"), phrase_name(from).text,
                    phrase_name(to).text);
    if (db_get_bool(found, 0, "is_suite") && strlen(to) > SUITE_MAX_BENCHMARK)
        return fail(error, "cannot_rename", "A suite's name may have at most %d bytes.",
                    SUITE_MAX_BENCHMARK);
    if (commit)
        return fail(error, "cannot_rename",
                    "Commit %s has both %s and %s, so they look like two benchmarks. If they are "
                    "one, delete one of the two jobs first.",
                    phrase_commit(commit).text, phrase_name(from).text, phrase_name(to).text);
    return db_get_int(found, 0, "renames") < RENAMES_MAX ||
           fail(error, "cannot_rename",
                "The project has %d renames, which is the limit. Delete some first.", RENAMES_MAX);
}

static bool move(int64_t project_id, const char *from, const char *to, const char *token,
                 GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(move_sql); i++)
        if (!db_run(error, move_sql[i], db_int(project_id), db_text(from), db_text(to)))
            return false;
    /* Every judgement becomes stale, so the change that was noted for each job has no use. */
    return db_run(error,
                  "WITH taken AS (DELETE FROM history_changes WHERE project_id = $1)"
                  " UPDATE projects SET rules_revision = rules_revision + 1 WHERE id = $1",
                  db_int(project_id)) &&
           db_run(error,
                  "INSERT INTO renames (project_id, old_name, new_name, token)"
                  " VALUES ($1, $2, $3, $4)",
                  db_int(project_id), db_text(from), db_text(to), db_text(token));
}

json_t *rename_benchmark(int64_t project_id, const char *from, const char *to, const char *token,
                         GError **error)
{
    allow_long_statements();
    struct project project = {.id = project_id};
    g_autoptr(db_transaction) transaction = project_lock_judging(project_id, error);
    /* A suite's cases get their names when its job ends, so none may end meanwhile. */
    if (!transaction || !project_hold(&project, error) ||
        !db_run(error,
                "SELECT FROM jobs WHERE project_id = $1 AND finished_at IS NULL"
                " AND options ? 'harness' ORDER BY id FOR NO KEY UPDATE",
                db_int(project_id)))
        return NULL;
    g_autoptr(PGresult) found =
        db_query(error, check_sql, db_int(project_id), db_text(from), db_text(to));
    if (!found)
        return NULL;
    bool is_made = g_strcmp0(db_get_text(found, 0, "renamed_to"), to) == 0;
    if (!is_made &&
        !(check_rename(found, from, to, error) && move(project_id, from, to, token, error)))
        return NULL;
    g_autoptr(json_t) made = db_query_json(
        error, "SELECT " RENAME_JSON " FROM renames WHERE project_id = $1 AND old_name = $2",
        db_int(project_id), db_text(from));
    return made && db_commit(transaction, error) ? g_steal_pointer(&made) : NULL;
}

json_t *renames_list(int64_t project_id, GError **error)
{
    return db_query_json(error,
                         "SELECT coalesce(json_agg(" RENAME_JSON " ORDER BY id DESC), '[]')"
                         " FROM renames WHERE project_id = $1",
                         db_int(project_id));
}

bool rename_forget(int64_t project_id, int64_t id, GError **error)
{
    struct project project = {.id = project_id};
    g_autoptr(db_transaction) transaction = db_begin(error);
    if (!transaction || !project_hold(&project, error))
        return false;
    g_autoptr(PGresult) rows =
        db_query(error, "DELETE FROM renames WHERE project_id = $1 AND id = $2 RETURNING 1",
                 db_int(project_id), db_int(id));
    if (rows && PQntuples(rows) == 0)
        return fail(error, "not_found", "This project has no rename %" PRId64 ".", id);
    return rows && db_commit(transaction, error);
}
