/* One function along the history of a job's benchmark. */
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/gate/trend.h"
#include "server/http/reply.h"
#include "server/report/values.h"
#include "server/store/profiles.h"

enum {
    DEFAULT_POINTS = 30,
    MAX_POINTS = 100,
    MAX_ID_BYTES = 64,
    MAX_READ_BYTES = 256 << 20, /* of profiles, after which older commits are left out */
};

/* Where the points end: half of them follow the commit, if the branch has gone on that far. */
static guint end_of_window(const GArray *marked, const char *commit, guint limit)
{
    for (guint i = marked->len; commit && i-- > 0;)
        if (g_str_equal(g_array_index(marked, struct trend_point, i).point->commit, commit))
            return MIN(marked->len, MAX(limit, i + 1 + limit / 2));
    return marked->len;
}

static json_t *point_to_json(const struct trend_point *marked, const struct function_counts *counts,
                             bool expired)
{
    const struct point *point = marked->point;
    json_t *stats = counts->is_known ? json_object() : json_null();
    for (size_t i = 0; counts->is_known && i < ROW_STATS; i++)
        json_object_set_new(stats, stat_name(row_stat_ids[i]),
                            json_integer((json_int_t)counts->stats.count[i]));
    return json_pack("{ss sI ss ss? ss* sb sb so}", "commit", point->commit, "job",
                     (json_int_t)point->job, "time", time_to_text(point->time).text, "message",
                     point->subject, "break", marked->break_reason, "ran", counts->ran, "expired",
                     expired, "stats", stats);
}

/* For the `limit` points before `end`. */
static reservation *reserve_window(const GArray *marked, guint end, guint limit, GError **error)
{
    int64_t jobs[MAX_POINTS] = {0};
    guint count = MIN(end, limit);
    for (guint i = 0; i < count; i++)
        jobs[i] = g_array_index(marked, struct trend_point, end - 1 - i).point->job;
    return profiles_reserve(jobs, count, PROFILE_AS_TEXT, error);
}

static bool reply_points(struct request *request, const measurement *of, const trend *history,
                         guint limit, GError **error)
{
    guint next = end_of_window(history->points, of->commit, limit);
    g_autoptr(reservation) memory = reserve_window(history->points, next, limit, error);
    if (!memory)
        return false;
    g_autoptr(json_t) listed = json_array();
    for (size_t read = 0; next > 0 && json_array_size(listed) < limit && read < MAX_READ_BYTES;) {
        const struct trend_point *marked =
            &g_array_index(history->points, struct trend_point, --next);
        struct function_counts counts = {0};
        g_autoptr(GError) failure = NULL;
        if (!profile_load_function(marked->point->job, of->benchmark,
                                   request_path(request, "function"), &counts, &read, &failure) &&
            !g_str_equal(error_code(failure), "detail_expired")) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        json_array_insert_new(listed, 0, point_to_json(marked, &counts, failure != NULL));
    }
    g_autoptr(json_t) reply =
        json_pack("{ss ss sb sO}", "benchmark", of->benchmark, "branch", of->branch, "has_older",
                  next > 0 || history->has_older, "points", listed);
    return reply_json(request, 200, reply);
}

bool get_function_trend(struct request *request, GError **error)
{
    int64_t limit = DEFAULT_POINTS;
    if (!query_int(request, "limit", 1, MAX_POINTS, &limit, error))
        return false;
    if (strlen(request_path(request, "function")) > MAX_ID_BYTES)
        return fail(error, "not_found", "There is no such function. Give the `id` of one.");
    g_autoptr(measurement) of = query_case(request, error);
    if (!of)
        return false;

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, of->benchmark);
    struct trend_query query = {.series = {.project = &request->project,
                                           .benchmarks = names,
                                           .branch = of->branch,
                                           .stat = STAT_L1I_MISSES},
                                .limit = TREND_DEFAULT_POINTS};
    g_autoptr(GPtrArray) trends = trends_load(&query, error);
    return trends && reply_points(request, of, trends->pdata[0], (guint)limit, error);
}
