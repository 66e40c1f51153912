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

/* NULL if its job was deleted meanwhile. */
static judgement *take_judgement(GPtrArray *judgements, int64_t measurement_id)
{
    for (guint i = 0; i < judgements->len; i++)
        if (((judgement *)judgements->pdata[i])->judged->id == measurement_id)
            return g_ptr_array_steal_index(judgements, i);
    return NULL;
}

/* Two builds that were sent alike may be a retry or two legs. It matters if a regression is lost.
 */
static bool hides_regression(const judgement *earlier, const GPtrArray *judgements)
{
    for (guint i = 0; earlier->verdict == VERDICT_REGRESSION && i < judgements->len; i++) {
        const judgement *standing = judgements->pdata[i];
        if (standing->judged && standing->judged->job == earlier->superseded_by)
            return standing->verdict > VERDICT_REGRESSION;
    }
    return false;
}

static GArray *find_superseded(const GPtrArray *judgements, GError **error)
{
    g_autoptr(GArray) ids = ids_new();
    for (guint i = 0; i < judgements->len; i++) {
        const measurement *standing = ((judgement *)judgements->pdata[i])->judged;
        ids_add(ids, standing ? standing->id : 0);
    }
    return superseded_find(ids, error);
}

static bool find_set_aside(gaps *self, const struct project *project, const GPtrArray *judgements,
                           const char *asked_base, GError **error)
{
    g_autoptr(GArray) found = find_superseded(judgements, error);
    if (!found || found->len == 0)
        return found != NULL;
    g_autoptr(GArray) ids = ids_new();
    for (guint i = 0; i < found->len; i++)
        ids_add(ids, g_array_index(found, struct superseded, i).measurement_id);
    g_autoptr(GPtrArray) earlier = judging_load_for(project->id, ids, asked_base, error);
    for (guint i = 0; earlier && i < found->len; i++) {
        const struct superseded *each = &g_array_index(found, struct superseded, i);
        g_autoptr(judgement) judged = take_judgement(earlier, each->measurement_id);
        if (!judged || !judged->superseded_by ||
            (each->differences->len == 0 && !hides_regression(judged, judgements)))
            continue;
        struct set_aside entry = {g_steal_pointer(&judged), g_strdup(each->labels),
                                  g_ptr_array_ref(each->differences)};
        g_array_append_val(self->set_aside, entry);
        self->unjudged += each->differences->len > 0;
    }
    return earlier != NULL;
}

/* Doing the same work counts for more than any likeness of the names. */
static double likeness(const measurement *from, const measurement *to)
{
    return 2 * work_equal(&from->conditions->work, &to->conditions->work) +
           names_likeness(from->benchmark, to->benchmark);
}

/* Takes the pair that is most alike out of the two lists, neither of which is empty. */
static struct likely_rename take_best_pair(GPtrArray *missing, GPtrArray *added)
{
    guint from = 0, to = 0;
    double best = -1;
    for (guint i = 0; i < missing->len; i++) {
        for (guint j = 0; j < added->len; j++) {
            double score = likeness(missing->pdata[i], added->pdata[j]);
            if (score > best) {
                best = score;
                from = i;
                to = j;
            }
        }
    }
    return (struct likely_rename){g_ptr_array_steal_index(missing, from),
                                  g_ptr_array_steal_index(added, to)};
}

static void find_renames(gaps *self, const GPtrArray *judgements)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new(), added = g_ptr_array_new();
    for (guint i = 0; i < judgements->len; i++) {
        const judgement *each = judgements->pdata[i];
        if (!each->judged && missing->len < GAPS_MAX_RENAMES)
            g_ptr_array_add(missing, each->baseline.measurement);
        if (each->judged && each->judged->state == JOB_SUCCEEDED && !each->baseline.measurement &&
            added->len < GAPS_MAX_RENAMES)
            g_ptr_array_add(added, each->judged);
    }
    while (missing->len > 0 && added->len > 0) {
        struct likely_rename pair = take_best_pair(missing, added);
        g_array_append_val(self->renames, pair);
    }
}

gaps *gaps_find(const struct project *project, const GPtrArray *judgements, const char *asked_base,
                GError **error)
{
    g_autoptr(gaps) self = g_new0(gaps, 1);
    self->set_aside = g_array_new(FALSE, FALSE, sizeof(struct set_aside));
    g_array_set_clear_func(self->set_aside, set_aside_clear);
    self->renames = g_array_new(FALSE, FALSE, sizeof(struct likely_rename));
    find_renames(self, judgements);
    return find_set_aside(self, project, judgements, asked_base, error) ? g_steal_pointer(&self)
                                                                        : NULL;
}

void gaps_free(gaps *self)
{
    g_array_unref(self->set_aside);
    g_array_unref(self->renames);
    g_free(self);
}
