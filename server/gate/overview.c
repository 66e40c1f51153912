#include "server/gate/overview.h"

#include "server/gate/judging.h"
#include "server/gate/older_rises.h"
#include "server/store/judgements.h"
#include "server/store/measurements.h"
#include "server/store/rosters.h"
#include "server/store/staleness.h"

enum {
    FIRST_SEARCHED = 150, /* commits: a step among these saves reading the rest */
};

static struct benchmark_overview *benchmark_at(const overview *self, guint index)
{
    return &g_array_index(self->benchmarks, struct benchmark_overview, index);
}

/* The trends belong to the overview. */
static const GPtrArray *load_trends(overview *self, const struct trend_query *query, GError **error)
{
    GPtrArray *trends = trends_load(query, error);
    if (trends)
        g_ptr_array_add(self->trends, trends);
    return trends;
}

static void note_search(struct benchmark_overview *benchmark, const trend *searched)
{
    benchmark->last_rise = trend_last_rise(searched);
    benchmark->no_rise_within =
        !benchmark->last_rise && searched->has_older ? searched->points->len : 0;
}

static bool load_benchmarks(overview *self, GError **error)
{
    const struct overview_query *query = &self->query;
    g_autoptr(GArray) ids = history_latest(query->project->id, self->names, query->branch, error);
    if (!ids || !(self->judgements = judging_load_for(query->project->id, ids, NULL, error)) ||
        !(self->edition = staleness_edition(query->project->id, error)))
        return false;
    g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < self->judgements->len; i++)
        g_hash_table_insert(latest, (void *)judgement_benchmark(self->judgements->pdata[i]),
                            self->judgements->pdata[i]);

    struct trend_query recent = {{query->project, self->names, query->branch, query->stat, false},
                                 query->may_fall_back,
                                 OVERVIEW_POINTS,
                                 TREND_JUDGED_IF_ACCEPTED};
    const GPtrArray *trends = load_trends(self, &recent, error);
    for (guint i = 0; trends && i < trends->len; i++) {
        struct benchmark_overview benchmark = {
            .name = self->names->pdata[i],
            .suite = g_array_index(self->listed, struct benchmark_name, i).suite,
            .case_name = g_array_index(self->listed, struct benchmark_name, i).case_name,
            .latest = g_hash_table_lookup(latest, self->names->pdata[i]),
            .recent = trends->pdata[i],
        };
        note_search(&benchmark, benchmark.recent);
        g_array_append_val(self->benchmarks, benchmark);
    }
    return trends != NULL;
}

static GPtrArray *names_of(const GPtrArray *benchmarks)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < benchmarks->len; i++)
        g_ptr_array_add(names, (void *)((struct benchmark_overview *)benchmarks->pdata[i])->name);
    return names;
}

static struct rise_question question_of(const overview *self,
                                        const struct benchmark_overview *benchmark)
{
    return (struct rise_question){self->query.project->id, self->edition, self->query.branch,
                                  benchmark->recent, self->depth};
}

static bool recall(const overview *self, struct benchmark_overview *benchmark)
{
    struct rise_question question = question_of(self, benchmark);
    struct rise_answer answer;
    older_rise *known = older_rise_recall(&question, &answer);
    if (!known)
        return false;
    g_ptr_array_add(self->recalled, known);
    benchmark->last_rise = answer.rise;
    benchmark->no_rise_within = answer.no_rise_within;
    return true;
}

/* The search went through the latest `clear` points before it came to its end. */
static void remember(const overview *self, const struct benchmark_overview *benchmark,
                     int64_t clear)
{
    struct rise_question question = question_of(self, benchmark);
    older_rise_remember(&question, clear, benchmark->last_rise,
                        !benchmark->last_rise && !benchmark->no_rise_within);
}

/* Takes out of `open` the benchmarks whose values lie too close together to hold a step. */
static bool settle_flat(const overview *self, GPtrArray *open, enum stat_id stat, int64_t depth,
                        GError **error)
{
    g_autoptr(GPtrArray) names = names_of(open);
    struct series series = {self->query.project, names, self->query.branch, stat, false};
    g_autoptr(GArray) extents = points_measure(&series, depth + 1, error);
    for (guint i = extents ? open->len : 0; i-- > 0;) {
        const struct points_extent *extent = &g_array_index(extents, struct points_extent, i);
        if (steps_can_rise(extent->least, extent->most))
            continue;
        struct benchmark_overview *flat = g_ptr_array_steal_index(open, i);
        flat->no_rise_within = extent->places > depth ? MIN(extent->count, depth) : 0;
        remember(self, flat, MIN(extent->count, depth));
    }
    return extents != NULL;
}

/* Takes out of `open` the benchmarks that need no deeper search than this. */
static bool search(overview *self, GPtrArray *open, enum stat_id stat, int64_t depth,
                   GError **error)
{
    if (open->len == 0)
        return true;
    g_autoptr(GPtrArray) names = names_of(open);
    struct trend_query query = {
        .series = {self->query.project, names, self->query.branch, stat, false}, .limit = depth};
    const GPtrArray *trends = load_trends(self, &query, error);
    for (guint i = trends ? open->len : 0; i-- > 0;) {
        struct benchmark_overview *benchmark = open->pdata[i];
        const GArray *searched = ((trend *)trends->pdata[i])->points;
        note_search(benchmark, trends->pdata[i]);
        const struct trend_point *rise = benchmark->last_rise;
        remember(self, benchmark,
                 searched->len - (rise ? rise + 1 - (struct trend_point *)searched->data : 0));
        if (!benchmark->no_rise_within)
            g_ptr_array_remove_index(open, i);
    }
    return trends != NULL;
}

static bool search_for_older_rises(overview *self, GError **error)
{
    if (self->query.only_recent)
        return true;
    int64_t searches = 0;
    for (guint i = 0; i < self->benchmarks->len; i++)
        searches += benchmark_at(self, i)->no_rise_within > 0;
    int64_t depth = MIN(OVERVIEW_MAX_SEARCHED, OVERVIEW_MAX_SEARCHED_IN_ALL / MAX(searches, 1));
    self->depth = depth;
    for (enum stat_id stat = 0; stat < STATS; stat++) {
        g_autoptr(GPtrArray) open = g_ptr_array_new();
        for (guint i = 0; i < self->benchmarks->len; i++)
            if (benchmark_at(self, i)->no_rise_within &&
                benchmark_at(self, i)->recent->stat == stat && !recall(self, benchmark_at(self, i)))
                g_ptr_array_add(open, benchmark_at(self, i));
        if (open->len > 0 &&
            !(settle_flat(self, open, stat, depth, error) &&
              (depth <= FIRST_SEARCHED || search(self, open, stat, FIRST_SEARCHED, error)) &&
              search(self, open, stat, depth, error)))
            return false;
    }
    return true;
}

static void suite_overview_clear(void *data)
{
    struct suite_overview *suite = data;
    measurement_unref(suite->latest);
    g_array_unref(suite->jobs);
}

static bool list_worst(overview *self, const GArray *judgement_ids, GError **error)
{
    if (!self->query.worst)
        return true;
    g_autoptr(GArray) worst = history_worst_cases(judgement_ids, self->query.worst, error);
    if (!worst)
        return false;
    gsize count;
    g_autofree struct benchmark_name *names = g_array_steal(worst, &count);
    g_array_insert_vals(self->listed, self->worst_listed, names, count);
    self->worst_listed += count;
    return true;
}

static bool add_suite(overview *self, const measurement *latest, GError **error)
{
    int64_t project_id = self->query.project->id;
    g_autoptr(GArray) roster = roster_around(project_id, latest->id, latest->suite, error);
    g_autoptr(GArray) judged = roster ? roster_judged(roster) : NULL;
    g_autoptr(GArray) ids = judged ? judgements_find(judged, NULL, error) : NULL;
    struct suite_overview suite = {0};
    if (!ids || !judging_refresh(project_id, ids, error) ||
        !judgements_count(ids, suite.verdicts, error) || !list_worst(self, ids, error))
        return false;
    suite.latest = measurement_ref(latest);
    suite.jobs = ids_new();
    for (guint i = 0; i < roster->len; i++) {
        if (roster_at(roster, i)->case_name)
            suite.cases++;
        else
            ids_add(suite.jobs, roster_at(roster, i)->job);
    }
    g_array_append_val(self->suites, suite);
    return true;
}

static bool load_suites(overview *self, GError **error)
{
    const struct overview_query *query = &self->query;
    if (query->page.after)
        return true;
    g_autoptr(GPtrArray) names =
        query->page.suite ? g_ptr_array_new()
                          : history_suites(query->project->id, OVERVIEW_MAX_SUITES, error);
    if (query->page.suite)
        g_ptr_array_add(names, (void *)query->page.suite);
    g_autoptr(GArray) ids =
        names ? history_latest_sums(query->project->id, names, query->branch, error) : NULL;
    g_autoptr(GHashTable) sums = ids ? measurements_load(ids, error) : NULL;
    for (guint i = 0; sums && i < ids->len; i++) {
        const measurement *latest = measurement_in(sums, g_array_index(ids, int64_t, i));
        if (latest && latest->is_sum && !add_suite(self, latest, error))
            return false;
    }
    return sums != NULL;
}

overview *overview_load(const struct overview_query *query, GError **error)
{
    g_autoptr(overview) self = g_new0(overview, 1);
    self->query = *query;
    self->benchmarks = g_array_new(FALSE, FALSE, sizeof(struct benchmark_overview));
    self->trends = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    self->recalled = g_ptr_array_new_with_free_func((GDestroyNotify)older_rise_unref);
    self->suites = g_array_new(FALSE, FALSE, sizeof(struct suite_overview));
    g_array_set_clear_func(self->suites, suite_overview_clear);
    self->names = g_ptr_array_new();
    struct benchmark_filter one_more = query->page;
    one_more.limit++;
    if (!(self->listed = history_benchmarks(query->project->id, &one_more, error)) ||
        !(self->branches = history_branches(query->project, OVERVIEW_MAX_BRANCHES + 1, error)))
        return NULL;
    self->has_more = self->listed->len > query->page.limit;
    if (!load_suites(self, error))
        return NULL;
    for (guint i = 0; i < self->listed->len - self->has_more; i++)
        g_ptr_array_add(self->names, g_array_index(self->listed, struct benchmark_name, i).name);
    if ((self->has_more_branches = self->branches->len > OVERVIEW_MAX_BRANCHES))
        g_array_set_size(self->branches, OVERVIEW_MAX_BRANCHES);
    return load_benchmarks(self, error) && search_for_older_rises(self, error)
               ? g_steal_pointer(&self)
               : NULL;
}

void overview_free(overview *self)
{
    g_array_unref(self->benchmarks);
    g_ptr_array_unref(self->trends);
    g_ptr_array_unref(self->recalled);
    g_free(self->edition);
    g_clear_pointer(&self->branches, g_array_unref);
    g_array_unref(self->suites);
    g_ptr_array_unref(self->names);
    g_clear_pointer(&self->listed, g_array_unref);
    g_clear_pointer(&self->judgements, g_ptr_array_unref);
    g_free(self);
}
