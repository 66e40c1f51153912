#include "server/judge/history.h"

#include "server/judge/phrase.h"

/* clang-format off */
#define RUN                                                                                        \
    "jsonb_build_object('job', job.id, 'state', job.state, 'error', job.error_detail,"             \
    " 'project', (SELECT name FROM projects WHERE id = job.project_id),"                           \
    " 'benchmark', job.benchmark, 'commit', job.commit, 'branch', job.branch,"                     \
    " 'time', " HISTORY_TIME("coalesce(job.placed_at, job.created_at)") ","                        \
    " 'message', job.message, 'ancestors', job.ancestors, 'work', " HISTORY_WORK ","               \
    " 'options', job.options, 'model', job.model, 'engine', job.engine,"                           \
    " 'libraries', job.libraries, 'stats', " HISTORY_STATS ", 'spread', job.spread->'spread')"
/* clang-format on */

#define IS_RUN "state IN ('queued', 'running', 'succeeded')"

/* Ordering by the bare id would tempt the planner to walk all of a project's jobs, newest first. */
#define NEWEST_FIRST "id + 0 DESC"

json_t *history_run(int64_t job_id, GError **error)
{
    return db_query_json(error, "SELECT " RUN " FROM jobs job WHERE id = $1", db_int(job_id));
}

json_t *history_rerun(int64_t job_id, const char *key, GError **error)
{
    return db_query_json(error,
                         "SELECT " RUN " FROM jobs job"
                         " WHERE rerun_of = $1 AND kind = 'baseline' AND idempotency_key = $2",
                         db_int(job_id), db_text(key));
}

bool history_resolve(const struct project *project, const char *name, char **commit, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error,
                                        "SELECT commit FROM unnest(commits_named($1, $2)) commit"
                                        " ORDER BY length(commit) DESC, commit LIMIT 2",
                                        db_int(project->id), db_text(name));
    if (!rows)
        return false;
    if (PQntuples(rows) > 1)
        return fail(error, "ambiguous_commit", "%s may mean %s or %s. Give more of the hash.",
                    phrase_name(name).text, phrase_name(db_get_text(rows, 0, "commit")).text,
                    phrase_name(db_get_text(rows, 1, "commit")).text);
    *commit = g_strdup(PQntuples(rows) ? db_get_text(rows, 0, "commit") : name);
    return true;
}

json_t *history_runs_of(const struct project *project, const char *commit, GError **error)
{
    return db_query_json(error,
                         "SELECT coalesce(json_agg(" RUN " ORDER BY benchmark), '[]') FROM ("
                         "  SELECT DISTINCT ON (benchmark) * FROM history"
                         "  WHERE project_id = $1 AND commit = $2 AND state <> 'canceled'"
                         "  ORDER BY benchmark, id DESC) job",
                         db_int(project->id), db_text(commit));
}

json_t *history_first_run(const struct project *project, const json_t *commits,
                          const char *benchmark, const json_t *head, GError **error)
{
    return db_query_json(
        error,
        "SELECT " RUN " || jsonb_build_object('index', candidate.number - 1)"
        " FROM jsonb_array_elements_text($2) WITH ORDINALITY candidate (name, number), LATERAL ("
        "  SELECT found.* FROM unnest(commits_named($1, candidate.name)) named, LATERAL ("
        "   SELECT * FROM history WHERE project_id = $1 AND commit = named OFFSET 0) found"
        "  WHERE commit <> $4 AND ($3::text IS NULL OR benchmark = $3) AND " IS_RUN
        "  ORDER BY " NEWEST_FIRST " LIMIT 1) job"
        " ORDER BY candidate.number LIMIT 1",
        db_int(project->id), db_json(commits), db_text(benchmark),
        db_text(member_text(head, "commit")));
}

/* As `job`, the latest that meets a condition, in project $1, of benchmark $2, on branch $3. */
#define LATEST_ON_BRANCH(condition)                                                                \
    "(SELECT * FROM history WHERE project_id = $1 AND ($2::text IS NULL OR benchmark = $2)"        \
    "  AND branch = $3 AND " condition                                                             \
    " ORDER BY placed_at DESC, placed_id DESC, id DESC LIMIT 1) job"

#define IS_BEFORE_HEAD                                                                             \
    "(placed_at, placed_id) < (head.placed_at, head.placed_id)"                                    \
    " AND commit <> head.commit AND head.commit <> ALL (ancestors)"

json_t *history_run_before(const struct project *project, const char *benchmark, const json_t *head,
                           GError **error)
{
    static const char sql[] = "SELECT " RUN " FROM (SELECT * FROM jobs WHERE id = $4) head,"
                              " LATERAL " LATEST_ON_BRANCH(IS_RUN " AND " IS_BEFORE_HEAD);
    return db_query_json(error, sql, db_int(project->id), db_text(benchmark),
                         db_text(project->main_branch), db_int(run_job(head)));
}

json_t *history_latest_run(const struct project *project, const char *benchmark, const char *branch,
                           GError **error)
{
    return db_query_json(error, "SELECT " RUN " FROM " LATEST_ON_BRANCH("state <> 'canceled'"),
                         db_int(project->id), db_text(benchmark), db_text(branch));
}

/* The distinct values of a column in project $1, as `names`, by one probe of an index for each. */
#define DISTINCT_NAMES(column)                                                                     \
    "WITH RECURSIVE names (name) AS ("                                                             \
    "  SELECT min(" column ") FROM history WHERE project_id = $1"                                  \
    "  UNION ALL"                                                                                  \
    "  SELECT (SELECT min(" column ") FROM history WHERE project_id = $1 AND " column " > name)"   \
    "  FROM names WHERE name IS NOT NULL) "

json_t *history_benchmarks(const struct project *project, int limit, GError **error)
{
    return db_query_json(error,
                         DISTINCT_NAMES("benchmark") "SELECT to_json(ARRAY("
                                                     "SELECT name FROM names"
                                                     " WHERE name IS NOT NULL LIMIT $2))",
                         db_int(project->id), db_int(limit));
}

json_t *history_branches(const struct project *project, int limit, GError **error)
{
    /* clang-format off */
    return db_query_json(
        error,
        DISTINCT_NAMES("branch")
        "SELECT to_json(ARRAY("
        "  SELECT json_build_object('name', name, 'commit', commit,"
        "                           'time', " HISTORY_TIME("placed_at") ")"
        "  FROM names, LATERAL ("
        "   SELECT commit, placed_at FROM history WHERE project_id = $1 AND branch = name"
        "   ORDER BY placed_at DESC, placed_id DESC LIMIT 1) latest"
        "  ORDER BY name = $2 DESC, placed_at DESC LIMIT $3))",
        db_int(project->id), db_text(project->main_branch), db_int(limit));
    /* clang-format on */
}
