/* Trends, and a project's overview. */
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/core/parse.h"
#include "server/http/reply.h"
#include "server/report/json.h"
#include "server/report/text.h"
#include "server/store/history.h"
#include "server/store/rules.h"

enum {
    MAX_OVERLAID = 3,
};

static char *read_branch(const struct request *request, GError **error)
{
    char *branch = NULL;
    if (!query_name(request, "branch", parse_branch, &branch, error))
        return NULL;
    return branch ? branch : g_strdup(request->project.main_branch);
}

/* A project with one benchmark need not name it. */
static char *read_benchmark(const struct request *request, GError **error)
{
    if (request_query(request, "benchmark"))
        return g_strdup(request_query(request, "benchmark"));
    g_autoptr(GArray) names =
        history_benchmarks(request->project.id, &(struct benchmark_filter){.limit = 2}, error);
    if (names && names->len == 1)
        return g_strdup(g_array_index(names, struct benchmark_name, 0).name);
    if (names)
        error_set(error, "bad_query", "`benchmark` is needed. The project's overview lists them.");
    return NULL;
}

/* `auto` is what the default rule judges, where history has it. */
static bool read_stat(const struct request *request, enum stat_id *stat, bool *may_fall_back,
                      GError **error)
{
    *may_fall_back = g_strcmp0(request_query(request, "stat"), "auto") == 0;
    *stat = *may_fall_back ? STAT_L1I_CODE_MISSES : STAT_L1I_MISSES;
    return *may_fall_back || query_stat(request, stat, error);
}

/* Moves from `auto` to a statistic that the benchmark's rules judge, unless code misses are one. */
static bool choose_judged_stat(struct trend_query *query, const char *benchmark, GError **error)
{
    int64_t project_id = query->series.project->id;
    g_autoptr(GArray) own = rules_load(project_id, error);
    g_autoptr(GArray) named = own ? history_benchmark(project_id, benchmark, error) : NULL;
    if (!named)
        return false;
    g_autoptr(GArray) rules =
        rules_for(own, benchmark, g_array_index(named, struct benchmark_name, 0).suite);
    for (guint i = 0; i < rules->len; i++)
        if (g_array_index(rules, struct rule, i).stat == STAT_L1I_CODE_MISSES)
            return true;
    if (rules->len > 0) {
        query->series.stat = g_array_index(rules, struct rule, 0).stat;
        query->may_fall_back = false;
    }
    return true;
}

/* Each further branch has the statistic that the first came to have. */
static bool reply_csv(struct request *request, struct trend_query query, const trend *first,
                      GError **error)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    report_trend_csv(csv, &query.series, first);
    query.series.stat = first->stat;
    query.may_fall_back = false;
    const char *overlay = request_query(request, "overlay");
    g_auto(GStrv) names = g_strsplit(overlay ? overlay : "", "\n", -1);
    if (g_strv_length(names) > MAX_OVERLAID)
        return fail(error, "bad_query", "`overlay` may have up to %d branches.", MAX_OVERLAID);
    for (char **name = names; *name; name++) {
        g_autofree char *branch = parse_branch("overlay", *name, error);
        if (!branch)
            return query_blame(error);
        query.series.branch = branch;
        g_autoptr(GPtrArray) trends = trends_load(&query, error);
        if (!trends)
            return false;
        report_trend_csv(csv, &query.series, trends->pdata[0]);
    }
    return reply_text(request, 200, "text/csv; charset=utf-8", csv->str);
}

bool get_trend(struct request *request, GError **error)
{
    static const char *const formats[] = {"json", "csv", NULL};
    int as_csv = false;
    bool as_judged = g_strcmp0(request_query(request, "stat"), "judged") == 0;
    struct trend_query query = {
        .series = {.project = &request->project, .stat = STAT_L1I_CODE_MISSES},
        .may_fall_back = true,
        .limit = TREND_DEFAULT_POINTS,
        .judging = TREND_JUDGED};
    if (!query_format(request, formats, &as_csv, error) ||
        !query_int(request, "limit", 1, TREND_MAX_POINTS, &query.limit, error) ||
        !query_flag(request, "linked", &query.series.linked, error) ||
        (!as_judged && !read_stat(request, &query.series.stat, &query.may_fall_back, error)))
        return false;
    if (request_query(request, "overlay") && !as_csv)
        return fail(error, "bad_query", "`overlay` is only for `format=csv`.");
    g_autofree char *branch = read_branch(request, error);
    g_autofree char *benchmark = branch ? read_benchmark(request, error) : NULL;
    if (!benchmark || (as_judged && !choose_judged_stat(&query, benchmark, error)))
        return false;

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, benchmark);
    query.series.benchmarks = names;
    query.series.branch = branch;
    g_autoptr(GPtrArray) trends = trends_load(&query, error);
    if (!trends)
        return false;
    if (as_csv)
        return reply_csv(request, query, trends->pdata[0], error);
    g_autofree char *text = report_trend_json(&query.series, trends->pdata[0]);
    return reply_text(request, 200, TYPE_JSON, text);
}

static char *next_page(const struct request *request, const overview *page)
{
    g_autofree char *project = g_uri_escape_string(request->project.name, NULL, false);
    g_autofree char *path = g_strconcat("/projects/", project, "/overview", NULL);
    return query_next_page(request, path, "after", page->names->pdata[page->names->len - 1]);
}

bool get_overview(struct request *request, GError **error)
{
    g_autofree char *branch = read_branch(request, error);
    struct overview_query query = {.project = &request->project,
                                   .branch = branch,
                                   .page = {.after = request_query(request, "after"),
                                            .limit = OVERVIEW_MAX_BENCHMARKS,
                                            .suite = request_query(request, "suite")}};
    bool with_cases = true;
    if (!branch || !read_stat(request, &query.stat, &query.may_fall_back, error) ||
        !query_int(request, "limit", 1, OVERVIEW_MAX_BENCHMARKS, &query.page.limit, error) ||
        !query_int(request, "worst", 1, OVERVIEW_MAX_WORST, &query.worst, error) ||
        !query_flag(request, "only_recent", &query.only_recent, error) ||
        !query_flag(request, "cases", &with_cases, error))
        return false;
    query.page.without_cases = !with_cases || query.worst;
    g_autoptr(overview) page = overview_load(&query, error);
    if (!page)
        return false;
    g_autofree char *next = page->has_more ? next_page(request, page) : NULL;
    g_autofree char *json = report_overview_json(page, next);
    return reply_text(request, 200, TYPE_JSON, json);
}
