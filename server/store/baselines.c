#include "server/store/baselines.h"

/* A merge build also holds its target's code, so it does not stand for its commit. */
#define MAY_BE_BASELINE "state IN ('queued', 'running', 'succeeded') AND merged_into = ''"

static void search_clear(void *data)
{
    struct baseline_search *search = data;
    g_free(search->asked_base);
    g_clear_pointer(&search->tried, g_ptr_array_unref);
}

GArray *baseline_searches_new(void)
{
    GArray *searches = g_array_new(FALSE, FALSE, sizeof(struct baseline_search));
    g_array_set_clear_func(searches, search_clear);
    return searches;
}

/* Until a suite's job has ended, it stands for each of its cases. */
#define MAY_GIVE_CASES "is_sum AND state IN ('queued', 'running') AND merged_into = ''"

/* clang-format off */
/* The newest measurement at the commits `stored`. `OFFSET 0` keeps the planner on their index. */
#define AT_COMMITS(name, condition)                                                                \
    "SELECT id, job_id FROM unnest(stored) each (name), LATERAL ("                                 \
    " SELECT * FROM history WHERE project_id = $1 AND commit = each.name AND " name " OFFSET 0"    \
    ") at_commit WHERE " condition " ORDER BY job_id DESC LIMIT 1"

/* The main branch's latest measurement that comes before the row `head`. */
#define ON_MAIN(view, condition)                                                                   \
    "SELECT id, job_id, placed_at, placed_id FROM " view " earlier"                                \
    " WHERE named.id IS NULL AND project_id = $1 AND branch = $4 AND " condition                   \
    "  AND (placed_at, placed_id) < (head.placed_at, head.placed_id) AND commit <> head.commit"    \
    "  AND NOT EXISTS (SELECT FROM unnest((SELECT ancestors FROM jobs WHERE id = earlier.job_id))" \
    "   name WHERE same_commit(name, head.commit))"                                                \
    " ORDER BY placed_at DESC, placed_id DESC, job_id DESC LIMIT 1"

/*
 * A commit is never its own baseline. The cases of a job share `places`, its candidates in their
 * order, of which only as many are looked up as the furthest search needs.
 */
#define FIND(at_commits, on_main)                                                                  \
    "SELECT found.* FROM ("                                                                        \
    "  SELECT job_id, suite, commit, placed_at, placed_id, nullif(asked.name, commit) AS base,"    \
    "   array_agg(number) AS numbers, array_agg(benchmark) AS benchmarks"                          \
    "  FROM ROWS FROM (unnest($2::bigint[]), jsonb_array_elements_text($3))"                       \
    "    WITH ORDINALITY asked (id, name, number),"                                                \
    "   LATERAL (SELECT * FROM measurements WHERE id = asked.id OFFSET 0) own"                     \
    "  GROUP BY 1, 2, 3, 4, 5, 6) head,"                                                           \
    " LATERAL (SELECT ARRAY("                                                                      \
    "  SELECT base WHERE base IS NOT NULL UNION ALL"                                               \
    "  SELECT name FROM unnest((SELECT ancestors FROM jobs WHERE id = head.job_id)) name"          \
    "  WHERE NOT same_commit(name, head.commit) AND same_commit(name, base) IS NOT TRUE"           \
    " ) AS candidates OFFSET 0) listed,"                                                           \
    " LATERAL (WITH places AS MATERIALIZED ("                                                      \
    "   SELECT place, stored, awaited.* FROM ("                                                    \
    "    SELECT place, array_remove(commits_named($1, name), head.commit) AS stored"               \
    "    FROM unnest(candidates) WITH ORDINALITY candidate (name, place) OFFSET 0) resolved"       \
    "   LEFT JOIN LATERAL (" AT_COMMITS("benchmark = head.suite", MAY_GIVE_CASES) ") awaited"      \
    "    ON true WHERE stored <> '{}')"                                                            \
    "  SELECT number, coalesce(named.id, earlier.id) AS id,"                                       \
    "   CASE WHEN named.id IS NULL THEN 'main' WHEN place = 1 AND base IS NOT NULL THEN 'base'"    \
    "    ELSE 'ancestor' END AS source,"                                                           \
    "   to_json(candidates[:coalesce(place, cardinality(candidates))]) AS tried"                   \
    "  FROM unnest(numbers, benchmarks) wanted (number, name)"                                     \
    "  LEFT JOIN LATERAL ("                                                                        \
    "   SELECT place, CASE WHEN places.job_id > coalesce(own.job_id, 0) THEN places.id"            \
    "    ELSE own.id END AS id"                                                                    \
    "   FROM places LEFT JOIN LATERAL (" at_commits ") own ON true"                                \
    "   WHERE coalesce(own.id, places.id) IS NOT NULL LIMIT 1) named ON true"                      \
    "  LEFT JOIN LATERAL (" on_main ") earlier ON true) found"

static const char find_sql[] = FIND(
    AT_COMMITS("benchmark = wanted.name", MAY_BE_BASELINE " AND NOT is_sum"),
    "(" ON_MAIN("benchmark_history", "benchmark = wanted.name AND " MAY_BE_BASELINE) ") UNION ALL"
    " (" ON_MAIN("awaited_suites", "benchmark = head.suite AND merged_into = ''") ")"
    " ORDER BY placed_at DESC, placed_id DESC, job_id DESC LIMIT 1");

static const char find_any_sql[] =
    FIND(AT_COMMITS("true", MAY_BE_BASELINE), ON_MAIN("job_history", MAY_BE_BASELINE));
/* clang-format on */

bool baselines_find(const struct project *project, GArray *searches, bool any_benchmark,
                    GError **error)
{
    g_autoptr(GArray) ids = ids_new();
    g_autoptr(json_t) bases = json_array();
    for (guint i = 0; i < searches->len; i++) {
        const struct baseline_search *search = &g_array_index(searches, struct baseline_search, i);
        ids_add(ids, search->measurement_id);
        json_array_append_new(bases, text_to_json(search->asked_base));
    }
    g_autoptr(PGresult) rows =
        db_query(error, any_benchmark ? find_any_sql : find_sql, db_int(project->id), db_ids(ids),
                 db_json(bases), db_text(project->main_branch));
    for (int row = 0; rows && row < PQntuples(rows); row++) {
        struct baseline_search *search =
            &g_array_index(searches, struct baseline_search, db_get_int(rows, row, "number") - 1);
        search->found_id = db_get_int(rows, row, "id");
        search->source = db_get_choice(rows, row, "source", baseline_source_names);
        g_clear_pointer(&search->tried, g_ptr_array_unref);
        search->tried = db_get_texts(rows, row, "tried");
    }
    return rows != NULL;
}

struct baseline baseline_of(const struct baseline_search *search, const measurement *found)
{
    if (!found)
        return (struct baseline){0};
    struct baseline baseline = {
        .measurement = measurement_ref(found),
        .source = search->source,
        .skipped = search->tried->len - (search->source != BASELINE_MAIN),
        .skipped_commits = g_ptr_array_new_with_free_func(g_free),
    };
    for (guint i = 0; i < MIN(baseline.skipped, BASELINE_MAX_LISTED); i++)
        g_ptr_array_add(baseline.skipped_commits, g_strdup(search->tried->pdata[i]));
    return baseline;
}

GArray *baselines_at_pin(int64_t project_id, const char *pin, const GArray *measurement_ids,
                         GError **error)
{
    return db_query_ids(
        error,
        "SELECT DISTINCT ON (benchmark, is_sum) id FROM unnest(commits_named($1, $2)) stored, "
        "LATERAL ("
        "  SELECT * FROM history WHERE project_id = $1 AND commit = stored OFFSET 0) at_commit"
        " WHERE " MAY_BE_BASELINE " AND NOT is_sum"
        "   AND benchmark IN (SELECT benchmark FROM measurements WHERE id = ANY ($3))"
        "  OR " MAY_GIVE_CASES
        "   AND benchmark IN (SELECT suite FROM measurements WHERE id = ANY ($3))"
        " ORDER BY benchmark, is_sum, job_id DESC",
        db_int(project_id), db_text(pin), db_ids(measurement_ids));
}
