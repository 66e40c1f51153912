#include "server/store/history.h"

#include "server/core/phrase.h"
#include "server/core/verdict.h"

char *history_resolve(int64_t project_id, const char *name, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error,
                                        "SELECT commit FROM unnest(commits_named($1, $2)) commit"
                                        " ORDER BY length(commit) DESC, commit LIMIT 2",
                                        db_int(project_id), db_text(name));
    if (rows && PQntuples(rows) < 2)
        return g_strdup(PQntuples(rows) ? db_get_text(rows, 0, "commit") : name);
    if (rows)
        error_set(error, "ambiguous_commit", "%s may mean %s or %s. Give more of the hash.",
                  phrase_name(name).text, phrase_name(db_get_text(rows, 0, "commit")).text,
                  phrase_name(db_get_text(rows, 1, "commit")).text);
    return NULL;
}

/*
 * The newest of the latest places that is no other's ancestor, which is where a trend would end. As
 * there, only the parent counts unless two times are equal.
 */
#define LATEST(view)                                                                               \
    "SELECT (WITH recent AS ("                                                                     \
    "   SELECT DISTINCT ON (placed_at, placed_id) id, job_id, commit, parent, placed_at "          \
    "FROM " view                                                                                   \
    "   WHERE project_id = $1 AND benchmark = name AND branch = $3 AND state <> 'canceled'"        \
    "   ORDER BY placed_at DESC, placed_id DESC, job_id DESC LIMIT 40)"                            \
    "  (SELECT id FROM recent own WHERE NOT EXISTS ("                                              \
    "   SELECT FROM recent WHERE commit <> own.commit AND (parent = own.commit"                    \
    "    OR placed_at = own.placed_at"                                                             \
    "     AND (SELECT own.commit = ANY (ancestors) FROM jobs WHERE id = recent.job_id)) OFFSET "   \
    "0))"                                                                                          \
    "  UNION ALL SELECT id FROM recent LIMIT 1)"                                                   \
    " FROM jsonb_array_elements_text($2) name"

GArray *history_latest(int64_t project_id, const GPtrArray *benchmarks, const char *branch,
                       GError **error)
{
    g_autoptr(json_t) names = texts_to_json(benchmarks);
    return db_query_ids(error, LATEST("benchmark_history"), db_int(project_id), db_json(names),
                        db_text(branch));
}

GArray *history_latest_sums(int64_t project_id, const GPtrArray *suites, const char *branch,
                            GError **error)
{
    g_autoptr(json_t) names = texts_to_json(suites);
    return db_query_ids(error, LATEST("suite_history"), db_int(project_id), db_json(names),
                        db_text(branch));
}

/* SQL: a query that names no branch needs this to use the index by benchmark. */
#define ANY_BRANCH "branch >= ''"

/* The values of a column in project $1 that are above $2, as `names`, by one probe for each. */
#define DISTINCT_NAMES(view, column)                                                               \
    "WITH RECURSIVE names (name) AS ("                                                             \
    "  SELECT min(" column ") FROM " view " WHERE project_id = $1 AND " ANY_BRANCH                 \
    "   AND " column " > $2"                                                                       \
    "  UNION ALL"                                                                                  \
    "  SELECT (SELECT min(" column ") FROM " view " WHERE project_id = $1 AND " ANY_BRANCH         \
    "   AND " column " > name)"                                                                    \
    "  FROM names WHERE name IS NOT NULL) "

/* A row of the case whose benchmark is `name`, if there is one. The order picks the index. */
#define CASE_NAMED                                                                                 \
    " LEFT JOIN LATERAL (SELECT suite, case_name FROM history"                                     \
    "  WHERE project_id = $1 AND benchmark BETWEEN name AND name AND case_name IS NOT NULL"        \
    "  ORDER BY benchmark DESC, suite DESC LIMIT 1) example ON true"

static void benchmark_name_clear(void *data)
{
    struct benchmark_name *self = data;
    g_free(self->name);
    g_free(self->suite);
    g_free(self->case_name);
}

/* Takes over `result`, which may be NULL. */
static GArray *benchmark_names_of(PGresult *result)
{
    g_autoptr(PGresult) rows = result;
    if (!rows)
        return NULL;
    GArray *names = g_array_new(FALSE, FALSE, sizeof(struct benchmark_name));
    g_array_set_clear_func(names, benchmark_name_clear);
    for (int row = 0; row < PQntuples(rows); row++) {
        struct benchmark_name each = {g_strdup(db_get_text(rows, row, "name")),
                                      g_strdup(db_get_text(rows, row, "suite")),
                                      g_strdup(db_get_text(rows, row, "case_name"))};
        g_array_append_val(names, each);
    }
    return names;
}

GArray *history_benchmarks(int64_t project_id, const struct benchmark_filter *filter,
                           GError **error)
{
    /* clang-format off */
    return benchmark_names_of(db_query(
        error,
        DISTINCT_NAMES("benchmark_history", "benchmark") "SELECT * FROM names" CASE_NAMED
        " WHERE name IS NOT NULL AND ($4::text IS NULL OR suite = $4) AND (NOT $5 OR suite IS NULL)"
        " LIMIT $3",
        db_int(project_id), db_text(filter->after ? filter->after : ""), db_int(filter->limit),
        db_text(filter->suite), db_bool(filter->without_cases)));
    /* clang-format on */
}

GArray *history_benchmark(int64_t project_id, const char *name, GError **error)
{
    return benchmark_names_of(db_query(error,
                                       "SELECT * FROM (SELECT $2::text AS name) given" CASE_NAMED,
                                       db_int(project_id), db_text(name)));
}

/* The size of the change in a judgement's main check, as a share of its base; or NULL. */
#define MAIN_CHANGE                                                                                \
    "(SELECT abs(head - base) / greatest(base, 1e-9) FROM ROWS FROM ("                             \
    "  jsonb_to_recordset(checks) AS (outcome text, base float8, head float8)) WITH ORDINALITY"    \
    " WHERE outcome IN ('broken', 'accepted', 'unstable')"                                         \
    " ORDER BY outcome <> 'broken', outcome <> 'accepted', ordinality LIMIT 1)"

GArray *history_worst_cases(const GArray *judgement_ids, int64_t limit, GError **error)
{
    g_autofree char *verdicts = g_strjoinv(" ", (char **)verdict_names);
    return benchmark_names_of(db_query(
        error,
        "SELECT benchmark AS name, suite, case_name FROM judgements, LATERAL ("
        "  SELECT benchmark, suite, case_name FROM measurements WHERE id = measurement_id OFFSET 0"
        " ) judged WHERE id = ANY ($1) AND case_name IS NOT NULL"
        " ORDER BY array_position(string_to_array($2, ' '), verdict::text),"
        "  " MAIN_CHANGE " DESC NULLS LAST, benchmark LIMIT $3",
        db_ids(judgement_ids), db_text(verdicts), db_int(limit)));
}

GPtrArray *history_suites(int64_t project_id, int64_t limit, GError **error)
{
    /* clang-format off */
    g_autoptr(PGresult) rows = db_query(
        error,
        DISTINCT_NAMES("suite_history", "benchmark")
        "SELECT to_json(ARRAY(SELECT name FROM names WHERE name IS NOT NULL LIMIT $3)) AS names",
        db_int(project_id), db_text(""), db_int(limit));
    /* clang-format on */
    return rows ? db_get_texts(rows, 0, "names") : NULL;
}

#define LACKS_NAME(view)                                                                           \
    "(SELECT min(branch) FROM " view " WHERE project_id = $1 AND benchmark = name AND " ANY_BRANCH \
    ") IS NULL"

GPtrArray *history_unknown_benchmarks(int64_t project_id, const GPtrArray *names, GError **error)
{
    g_autoptr(json_t) list = texts_to_json(names);
    /* clang-format off */
    g_autoptr(PGresult) rows = db_query(
        error,
        "SELECT json_agg(name) AS names FROM jsonb_array_elements_text($2) name"
        " WHERE " LACKS_NAME("benchmark_history") " AND " LACKS_NAME("suite_history"),
        db_int(project_id), db_json(list));
    /* clang-format on */
    return rows ? db_get_texts(rows, 0, "names") : NULL;
}

GPtrArray *history_recent_commits(int64_t project_id, int64_t limit, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error,
        "SELECT to_json(ARRAY(SELECT commit FROM ("
        "  SELECT id, commit FROM jobs WHERE project_id = $1 AND kind = 'tracked'"
        "   AND commit IS NOT NULL AND state <> 'canceled' ORDER BY id DESC LIMIT 10000) recent"
        " GROUP BY commit ORDER BY max(id) DESC LIMIT $2)) AS names",
        db_int(project_id), db_int(limit));
    return rows ? db_get_texts(rows, 0, "names") : NULL;
}

GArray *history_branches(const struct project *project, int limit, GError **error)
{
    /* clang-format off */
    g_autoptr(PGresult) rows = db_query(
        error,
        "SELECT name, commit, " DB_MICROSECONDS("placed_at") " AS time FROM ("
        "  SELECT * FROM branches WHERE project_id = $1 AND name = $2 UNION ALL"
        "  (SELECT * FROM branches WHERE project_id = $1 AND name <> $2"
        "   ORDER BY placed_at DESC, name LIMIT $3)) listed, LATERAL ("
        "  SELECT commit FROM job_history WHERE project_id = $1 AND branch = name"
        "  ORDER BY placed_at DESC, placed_id DESC LIMIT 1) latest"
        " ORDER BY name = $2 DESC, placed_at DESC, name LIMIT $3",
        db_int(project->id), db_text(project->main_branch), db_int(limit));
    /* clang-format on */
    if (!rows)
        return NULL;
    GArray *branches = g_array_new(FALSE, FALSE, sizeof(struct branch));
    for (int row = 0; row < PQntuples(rows); row++) {
        struct branch branch = {.time = db_get_int(rows, row, "time")};
        g_strlcpy(branch.name, db_get_text(rows, row, "name"), sizeof branch.name);
        g_strlcpy(branch.commit, db_get_text(rows, row, "commit"), sizeof branch.commit);
        g_array_append_val(branches, branch);
    }
    return branches;
}

bool history_count_branches(int64_t project_id, int limit, int *count, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error, "SELECT count(*) FROM (SELECT FROM branches WHERE project_id = $1 LIMIT $2) listed",
        db_int(project_id), db_int(limit));
    *count = rows ? (int)db_get_int(rows, 0, "count") : 0;
    return rows != NULL;
}
