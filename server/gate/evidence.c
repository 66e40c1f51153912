#include "server/gate/evidence.h"

#include "server/core/judge.h"
#include "server/store/acceptances.h"
#include "server/store/measurements.h"
#include "server/store/rules.h"

struct pinned_id {
    const char *pin;
    int64_t id;
};

static bool is_first_with_pin(const GArray *rules, guint index)
{
    const char *pin = g_array_index(rules, struct rule, index).pin;
    for (guint i = 0; i < index; i++)
        if (g_str_equal(g_array_index(rules, struct rule, i).pin, pin))
            return false;
    return *pin;
}

/* An array of struct pinned_id. */
static GArray *find_pinned(int64_t project_id, const GArray *rules, const GArray *judged_ids,
                           GError **error)
{
    g_autoptr(GArray) pinned = g_array_new(FALSE, FALSE, sizeof(struct pinned_id));
    for (guint i = 0; i < rules->len; i++) {
        if (!is_first_with_pin(rules, i))
            continue;
        const char *pin = g_array_index(rules, struct rule, i).pin;
        g_autoptr(GArray) ids = baselines_at_pin(project_id, pin, judged_ids, error);
        if (!ids)
            return NULL;
        for (guint j = 0; j < ids->len; j++)
            g_array_append_vals(pinned, &(struct pinned_id){pin, g_array_index(ids, int64_t, j)},
                                1);
    }
    return g_steal_pointer(&pinned);
}

static bool may_be_baseline(const measurement *found)
{
    return job_is_waiting(found->state) || (found->state == JOB_SUCCEEDED && !found->is_sum);
}

/* The measurements that take part, before their reruns. */
struct participants {
    GArray *ids;
    GHashTable *measurements;
    GArray *pinned;   /* of struct pinned */
    bool is_outdated; /* a job that was found has failed, been canceled or given its cases since */
};

static void participants_clear(struct participants *all)
{
    g_clear_pointer(&all->ids, g_array_unref);
    g_clear_pointer(&all->measurements, g_hash_table_unref);
    g_clear_pointer(&all->pinned, g_array_unref);
}

static bool gather(struct participants *all, const struct project *project, const GArray *rules,
                   GArray *searches, GError **error)
{
    *all = (struct participants){.ids = ids_new(),
                                 .pinned = g_array_new(FALSE, FALSE, sizeof(struct pinned))};
    for (guint i = 0; i < searches->len; i++)
        ids_add(all->ids, g_array_index(searches, struct baseline_search, i).measurement_id);
    g_autoptr(GArray) pinned = find_pinned(project->id, rules, all->ids, error);
    if (!pinned || !baselines_find(project, searches, false, error))
        return false;
    for (guint i = 0; i < searches->len; i++)
        ids_add(all->ids, g_array_index(searches, struct baseline_search, i).found_id);
    for (guint i = 0; i < pinned->len; i++)
        ids_add(all->ids, g_array_index(pinned, struct pinned_id, i).id);
    if (!(all->measurements = measurements_load(all->ids, error)))
        return false;

    for (guint i = searches->len; i < all->ids->len; i++)
        all->is_outdated |= !may_be_baseline(
            measurement_in(all->measurements, g_array_index(all->ids, int64_t, i)));
    for (guint i = 0; i < pinned->len; i++) {
        const struct pinned_id *found = &g_array_index(pinned, struct pinned_id, i);
        struct pinned entry = {found->pin, measurement_in(all->measurements, found->id)};
        g_array_append_val(all->pinned, entry);
    }
    return true;
}

GPtrArray *evidence_judge(const struct project *project, GArray *searches, GError **error)
{
    g_autoptr(GArray) rules = rules_load(project->id, error);
    return rules ? evidence_judge_by(project, rules, searches, error) : NULL;
}

GPtrArray *evidence_judge_by(const struct project *project, const GArray *rules, GArray *searches,
                             GError **error)
{
    __attribute__((cleanup(participants_clear))) struct participants all = {0};
    do {
        participants_clear(&all);
        if (!gather(&all, project, rules, searches, error))
            return NULL;
    } while (all.is_outdated);
    g_autoptr(GHashTable) reruns = measurements_load_reruns(all.ids, error);
    g_autoptr(GPtrArray) acceptances = reruns ? acceptances_in_force(all.ids, error) : NULL;
    if (!acceptances)
        return NULL;

    struct evidence evidence = {project->main_branch, rules, all.pinned, reruns, acceptances};
    GPtrArray *judgements = judgements_new();
    for (guint i = 0; i < searches->len; i++) {
        const struct baseline_search *search = &g_array_index(searches, struct baseline_search, i);
        struct baseline baseline =
            baseline_of(search, measurement_in(all.measurements, search->found_id));
        g_ptr_array_add(judgements,
                        judge_measurement(measurement_in(all.measurements, search->measurement_id),
                                          &baseline, &evidence));
        baseline_clear(&baseline);
    }
    return judgements;
}
