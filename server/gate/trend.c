#include "server/gate/trend.h"

#include "server/core/comparability.h"
#include "server/gate/judging.h"
#include "server/store/acceptances.h"
#include "server/store/measurements.h"

enum {
    MAX_LOADS = 3,
};

/* The nearest ancestor that has a point, or NULL. */
static const struct point *parent_of(const struct point *point, GHashTable *by_commit)
{
    g_auto(GStrv) ancestors = g_strsplit(point->ancestors, " ", -1);
    for (char **ancestor = ancestors; *ancestor; ancestor++) {
        const struct point *parent = g_hash_table_lookup(by_commit, *ancestor);
        if (parent && parent != point)
            return parent;
    }
    return NULL;
}

static void trend_point_clear(void *data)
{
    g_free(((struct trend_point *)data)->break_reason);
}

/* Each commit's newest job, in order of time, except that no commit comes before its ancestors. */
static GArray *in_commit_order(const points *stored)
{
    g_autoptr(GHashTable) by_commit = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *done = g_new0(bool, stored->count + 1);
    for (struct point *point = stored->at; point < stored->at + stored->count; point++) {
        const struct point *twin = g_hash_table_lookup(by_commit, point->commit);
        if (twin)
            done[(twin->job < point->job ? twin : point) - stored->at] = true;
        if (!done[point - stored->at])
            g_hash_table_insert(by_commit, (void *)point->commit, point);
    }

    GArray *ordered = g_array_sized_new(FALSE, FALSE, sizeof(struct trend_point), stored->count);
    g_array_set_clear_func(ordered, trend_point_clear);
    g_autofree const struct point **chain = g_new(const struct point *, stored->count + 1);
    for (size_t first = 0; first < stored->count; first++) {
        size_t length = 0;
        for (const struct point *point = &stored->at[first]; point && !done[point - stored->at];
             point = parent_of(point, by_commit)) {
            done[point - stored->at] = true;
            chain[length++] = point;
        }
        while (length > 0)
            g_array_append_vals(ordered, &(struct trend_point){.point = chain[--length]}, 1);
    }
    return ordered;
}

static struct trend_point *point_at(const trend *self, guint index)
{
    return &g_array_index(self->points, struct trend_point, index);
}

/*
 * A table from each hash of conditions to a point that has it, and so stands for all that do. Only
 * a trend that has two needs any.
 */
static GHashTable *find_examples(const GPtrArray *trends, GArray *ids)
{
    GHashTable *examples = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < trends->len; i++) {
        const trend *each = trends->pdata[i];
        for (guint j = 1; j < each->points->len; j++) {
            const struct point *pair[] = {point_at(each, j - 1)->point, point_at(each, j)->point};
            if (g_str_equal(pair[0]->conditions_hash, pair[1]->conditions_hash))
                continue;
            for (size_t side = 0; side < G_N_ELEMENTS(pair); side++) {
                if (g_hash_table_contains(examples, pair[side]->conditions_hash))
                    continue;
                g_hash_table_insert(examples, (void *)pair[side]->conditions_hash,
                                    (void *)pair[side]);
                ids_add(ids, pair[side]->measurement_id);
            }
        }
    }
    return examples;
}

static void mark_breaks(trend *self, GHashTable *examples, GHashTable *measurements)
{
    const measurement *before = NULL;
    for (guint i = 0; i < self->points->len; i++) {
        const struct point *example =
            g_hash_table_lookup(examples, point_at(self, i)->point->conditions_hash);
        const measurement *after =
            example ? measurement_in(measurements, example->measurement_id) : NULL;
        if (before && after && before != after) {
            g_autoptr(GPtrArray) differences =
                differences_between(before->conditions, after->conditions);
            if (differences->len > 0)
                point_at(self, i)->break_reason = differences_describe(differences);
        }
        before = after;
    }
}

/* Steps are looked for between breaks, since values on the two sides of one do not compare. */
static void mark_steps(trend *self)
{
    guint count = self->points->len;
    g_autofree double *values = g_new(double, count + 1);
    g_autofree bool *is_step = g_new0(bool, count + 1);
    for (guint i = 0, start = 0; i < count; i++) {
        values[i] = point_at(self, i)->point->value;
        if (i + 1 == count || point_at(self, i + 1)->break_reason) {
            double slight =
                point_at(self, i)->point->is_case ? steps_floor_for_case(self->stat) : 0;
            steps_find(values + start, i + 1 - start, slight, is_step + start);
            start = i + 1;
        }
    }
    for (guint i = 1; i < count; i++)
        if (is_step[i])
            point_at(self, i)->step_from = point_at(self, i - 1)->point;
}

/* Marks the accepted commits, and the first of each run of commits that an acceptance let pass. */
static bool mark_acceptances(trend *self, int64_t project_id, GError **error)
{
    if (self->points->len == 0)
        return true;
    g_autoptr(GArray) ids = ids_new();
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    for (guint i = 0; i < self->points->len; i++) {
        ids_add(ids, point_at(self, i)->point->acceptance_id);
        g_ptr_array_add(commits, (char *)point_at(self, i)->point->commit);
    }
    if (!(self->acceptances =
              acceptances_at_commits(project_id, self->benchmark, commits, ids, error)))
        return false;
    g_autoptr(GHashTable) by_commit = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = self->acceptances->len; i-- > 0;) {
        acceptance *accepted = self->acceptances->pdata[i];
        g_hash_table_insert(by_commit, accepted->commit, accepted);
    }
    int64_t previous_id = 0;
    for (guint i = 0; i < self->points->len; i++) {
        struct trend_point *each = point_at(self, i);
        /* A commit can be run again after it was accepted, and come out worse. */
        if (each->point->verdict != VERDICT_REGRESSION)
            each->accepted = g_hash_table_lookup(by_commit, each->point->commit);
        if (!each->accepted && each->point->acceptance_id != previous_id)
            each->accepted = acceptance_in(self->acceptances, each->point->acceptance_id);
        previous_id = each->point->acceptance_id;
    }
    return true;
}

/* Loads `l1i.misses` in place of the points of those benchmarks that must fall back. */
static bool fall_back(GPtrArray *stored, struct series series, int64_t limit, bool judged,
                      GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < stored->len; i++)
        if (((points *)stored->pdata[i])->latest_lack)
            g_ptr_array_add(names, series.benchmarks->pdata[i]);
    if (names->len == 0)
        return true;
    series.benchmarks = names;
    series.stat = STAT_L1I_MISSES;
    g_autoptr(GPtrArray) others = points_load(&series, limit, judged, error);
    for (guint i = 0, next = 0; others && i < stored->len; i++) {
        if (((points *)stored->pdata[i])->latest_lack) {
            points_free(stored->pdata[i]);
            stored->pdata[i] = g_steal_pointer(&others->pdata[next++]);
        }
    }
    return others != NULL;
}

static GPtrArray *load_in_order(const struct trend_query *query, bool judged, GError **error)
{
    int64_t limit = query->limit + TREND_OLDER_POINTS;
    g_autoptr(GPtrArray) stored = points_load(&query->series, limit, judged, error);
    if (!stored ||
        (query->may_fall_back && !fall_back(stored, query->series, limit, judged, error)))
        return NULL;
    GPtrArray *trends = g_ptr_array_new_with_free_func((GDestroyNotify)trend_free);
    for (guint i = 0; i < stored->len; i++) {
        trend *self = g_new0(trend, 1);
        self->benchmark = query->series.benchmarks->pdata[i];
        self->stored = g_steal_pointer(&stored->pdata[i]);
        self->stat = self->stored->stat;
        self->points = in_commit_order(self->stored);
        g_ptr_array_add(trends, self);
    }
    return trends;
}

static bool is_among(const GPtrArray *names, const trend *self)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)names, self->benchmark, g_str_equal, NULL);
}

/* Of the points that are shown, and the one before, which says where an acceptance began. */
static void add_stale(GArray *ids, const trend *self, int64_t limit)
{
    for (guint i = MAX(self->points->len - limit - 1, 0); i < self->points->len; i++)
        if (point_at(self, i)->point->is_stale)
            ids_add(ids, point_at(self, i)->point->judgement_id);
}

static GPtrArray *load_current(const struct trend_query *query, const GPtrArray *judged_names,
                               GError **error)
{
    g_autoptr(GArray) stale = ids_new();
    for (int loads = 1;; loads++) {
        if (!judging_refresh(query->series.project->id, stale, error))
            return NULL;
        g_autoptr(GPtrArray) trends = load_in_order(query, true, error);
        g_array_set_size(stale, 0);
        for (guint i = 0; trends && i < trends->len; i++)
            if (is_among(judged_names, trends->pdata[i]))
                add_stale(stale, trends->pdata[i], query->limit);
        /* By the last load, only what changed during this very request can be stale. */
        if (stale->len == 0 || loads == MAX_LOADS)
            return g_steal_pointer(&trends);
    }
}

GPtrArray *trends_load(const struct trend_query *query, GError **error)
{
    g_autoptr(GPtrArray) accepted = points_with_acceptances(&query->series, error);
    if (!accepted)
        return NULL;
    const GPtrArray *judged = query->judging == TREND_JUDGED ? query->series.benchmarks : accepted;
    g_autoptr(GPtrArray) trends = query->judging != TREND_UNJUDGED && judged->len > 0
                                      ? load_current(query, judged, error)
                                      : load_in_order(query, false, error);
    if (!trends)
        return NULL;
    g_autoptr(GArray) ids = ids_new();
    g_autoptr(GHashTable) examples = find_examples(trends, ids);
    g_autoptr(GHashTable) measurements = measurements_load(ids, error);
    if (!measurements)
        return NULL;

    for (guint i = 0; i < trends->len; i++) {
        trend *self = trends->pdata[i];
        if (is_among(accepted, self) && !mark_acceptances(self, query->series.project->id, error))
            return NULL;
        mark_breaks(self, examples, measurements);
        mark_steps(self);
        self->has_older = self->points->len > query->limit || !self->stored->is_whole;
        if (self->points->len > query->limit)
            g_array_remove_range(self->points, 0, self->points->len - query->limit);
    }
    return g_steal_pointer(&trends);
}

const struct trend_point *trend_last_rise(const trend *self)
{
    for (guint i = self->points->len; i-- > 0;) {
        const struct trend_point *each = point_at(self, i);
        if (each->step_from && each->point->value > each->step_from->value)
            return each;
    }
    return NULL;
}

void trend_free(trend *self)
{
    g_clear_pointer(&self->points, g_array_unref);
    g_clear_pointer(&self->stored, points_free);
    g_clear_pointer(&self->acceptances, g_ptr_array_unref);
    g_free(self);
}
