#include "server/gate/gaps.h"

#include "common/util/likeness.h"
#include "server/gate/judging.h"
#include "server/store/superseded.h"

static void set_aside_clear(void *data)
{
    struct set_aside *self = data;
    judgement_free(self->judged);
    g_free(self->labels);
    g_ptr_array_unref(self->differences);
}

/* Two builds that were sent alike may be a retry or two legs. It matters if a regression is lost.
 */
static bool hides_regression(const judgement *earlier, GHashTable *standing)
{
    const judgement *later = g_hash_table_lookup(standing, judgement_benchmark(earlier));
    return earlier->verdict == VERDICT_REGRESSION && later &&
           later->judged->job == earlier->superseded_by && later->verdict > VERDICT_REGRESSION;
}

/* The job's worst judgement that is worth telling of, or NULL. */
static judgement *take_worst(GPtrArray *earlier, const struct superseded *job, GHashTable *standing)
{
    const judgement *worst = NULL;
    guint index = 0;
    for (guint i = 0; i < earlier->len; i++) {
        const judgement *each = earlier->pdata[i];
        if (each->judged->job == job->job && each->superseded_by &&
            (job->differences->len > 0 || hides_regression(each, standing)) &&
            (!worst || each->verdict < worst->verdict)) {
            worst = each;
            index = i;
        }
    }
    return worst ? g_ptr_array_steal_index(earlier, index) : NULL;
}

static GArray *find_superseded(const GArray *roster, GError **error)
{
    g_autoptr(GArray) ids = ids_new();
    for (guint i = 0; i < roster->len; i++)
        if (!roster_at(roster, i)->case_name)
            ids_add(ids, roster_at(roster, i)->id);
    return superseded_find(ids, error);
}

static bool find_set_aside(gaps *self, const struct project *project, const GArray *roster,
                           const GPtrArray *judgements, const char *asked_base, GError **error)
{
    g_autoptr(GArray) found = find_superseded(roster, error);
    if (!found || found->len == 0)
        return found != NULL;
    g_autoptr(GHashTable) standing = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < judgements->len; i++) {
        judgement *each = judgements->pdata[i];
        if (each->judged)
            g_hash_table_insert(standing, each->judged->benchmark, each);
    }
    g_autoptr(GArray) ids = superseded_measurements(found, error);
    g_autoptr(GPtrArray) earlier =
        ids ? judging_load_for(project->id, ids, asked_base, error) : NULL;
    for (guint i = 0; earlier && i < found->len; i++) {
        const struct superseded *each = &g_array_index(found, struct superseded, i);
        judgement *judged = take_worst(earlier, each, standing);
        if (!judged)
            continue;
        struct set_aside entry = {judged, g_strdup(each->labels),
                                  g_ptr_array_ref(each->differences)};
        g_array_append_val(self->set_aside, entry);
        self->unjudged += each->differences->len > 0;
    }
    return earlier != NULL;
}

/*
 * Doing the same work counts for more than any likeness of the names. It is negative if one cannot
 * be the other: a suite becomes a suite, and a case a case of the same suite.
 */
static double likeness(struct likely_rename pair)
{
    if (pair.from->is_sum ? !pair.to->suite : g_strcmp0(pair.from->suite, pair.to->suite) != 0)
        return -1;
    return 2 * work_equal(&pair.from->conditions->work, &pair.to->conditions->work) +
           names_likeness(pair.from->benchmark, likely_new_name(&pair));
}

/* Moves the pair that is most alike out of the two lists, and says whether there is one. */
static bool take_best_pair(GArray *renames, GPtrArray *missing, GPtrArray *added)
{
    guint from = 0, to = 0;
    double best = -1;
    for (guint i = 0; i < missing->len; i++) {
        for (guint j = 0; j < added->len; j++) {
            double score = likeness((struct likely_rename){missing->pdata[i], added->pdata[j]});
            if (score > best) {
                best = score;
                from = i;
                to = j;
            }
        }
    }
    if (best < 0)
        return false;
    struct likely_rename pair = {g_ptr_array_steal_index(missing, from),
                                 g_ptr_array_steal_index(added, to)};
    g_array_append_val(renames, pair);
    return true;
}

/* The names of the suites that have a case with a baseline. */
static GHashTable *find_old_suites(const GPtrArray *judgements)
{
    GHashTable *suites = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < judgements->len; i++) {
        const judgement *each = judgements->pdata[i];
        if (each->baseline.measurement && judgement_subject(each)->case_name)
            g_hash_table_add(suites, judgement_subject(each)->suite);
    }
    return suites;
}

static void add_candidate(GPtrArray *candidates, measurement *candidate)
{
    if (candidates->len < GAPS_MAX_RENAMES)
        g_ptr_array_add(candidates, candidate);
}

static void find_renames(gaps *self, const GPtrArray *judgements)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new(), added = g_ptr_array_new();
    g_autoptr(GPtrArray) missing_suites = g_ptr_array_new(), added_suites = g_ptr_array_new();
    g_autoptr(GHashTable) old_suites = find_old_suites(judgements);
    g_autoptr(GHashTable) new_suites = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < judgements->len; i++) {
        const judgement *each = judgements->pdata[i];
        measurement *own = each->judged, *base = each->baseline.measurement;
        if (!own)
            add_candidate(base->is_sum ? missing_suites : missing, base);
        else if (base || own->state != JOB_SUCCEEDED)
            continue;
        else if (!own->suite || g_hash_table_contains(old_suites, own->suite))
            add_candidate(added, own);
        else if (g_hash_table_add(new_suites, own->suite))
            add_candidate(added_suites, own);
    }
    while (take_best_pair(self->renames, missing_suites, added_suites) ||
           take_best_pair(self->renames, missing, added))
        continue;
}

gaps *gaps_find(const struct project *project, const GArray *roster, const GPtrArray *judgements,
                const char *asked_base, GError **error)
{
    g_autoptr(gaps) self = g_new0(gaps, 1);
    self->set_aside = g_array_new(FALSE, FALSE, sizeof(struct set_aside));
    g_array_set_clear_func(self->set_aside, set_aside_clear);
    self->renames = g_array_new(FALSE, FALSE, sizeof(struct likely_rename));
    find_renames(self, judgements);
    return find_set_aside(self, project, roster, judgements, asked_base, error)
               ? g_steal_pointer(&self)
               : NULL;
}

void gaps_free(gaps *self)
{
    g_array_unref(self->set_aside);
    g_array_unref(self->renames);
    g_free(self);
}
