#include "server/report/groups.h"

#include "server/compare/advice.h"

static const char *outcome_of(const judgement *judged)
{
    if (judgement_was_skipped(judged))
        return "skipped";
    return judged->verdict == VERDICT_PASS && judged->acceptance ? "accepted"
                                                                 : verdict_names[judged->verdict];
}

static bool has_cause(const judgement *judged)
{
    return judged->verdict != VERDICT_PENDING &&
           (judgement_main_check(judged) || impact_of(judged).warns);
}

bool group_has_cause(const group *self)
{
    return has_cause(self->judgements->pdata[0]);
}

const struct suspect *gate_culprit(const gate *whole, const judgement *judged)
{
    const comparison *explanation = gate_explanation(whole, judged);
    return explanation ? advice_culprit(explanation) : NULL;
}

/* An edit to a template, or to code that is inlined, shows in several functions at one line. */
static bool same_culprit(const struct suspect *left, const struct suspect *right)
{
    if (!left || !right)
        return left == right;
    return g_str_equal(left->function.id, right->function.id) ||
           (left->line_count > 0 && right->line_count > 0 &&
            left->lines[0].line == right->lines[0].line &&
            g_str_equal(left->lines[0].file, right->lines[0].file));
}

static void group_free(void *data)
{
    group *self = data;
    g_ptr_array_unref(self->judgements);
    g_free(self);
}

static group *find_group(const GPtrArray *alike, const gate *whole, const judgement *judged,
                         bool by_cause)
{
    const struct suspect *culprit = gate_culprit(whole, judged);
    for (guint i = 0; i < alike->len; i++) {
        group *each = alike->pdata[i];
        if (!by_cause || same_culprit(gate_culprit(whole, each->judgements->pdata[0]), culprit))
            return each;
    }
    return NULL;
}

/* The groups that have the judgement's suite and outcome, which differ only in their cause. */
static GPtrArray *find_alike(GHashTable *by_kind, const judgement *judged)
{
    const measurement *subject = judgement_subject(judged);
    g_autofree char *kind = subject->case_name ? g_strdup_printf("%s %d %s", outcome_of(judged),
                                                                 has_cause(judged), subject->suite)
                                               : g_strdup_printf("%p", (const void *)judged);
    if (!g_hash_table_contains(by_kind, kind))
        g_hash_table_insert(by_kind, g_strdup(kind), g_ptr_array_new());
    return g_hash_table_lookup(by_kind, kind);
}

static int skipped_last(const void *left_slot, const void *right_slot)
{
    return g_str_equal((*(group *const *)left_slot)->outcome, "skipped") -
           g_str_equal((*(group *const *)right_slot)->outcome, "skipped");
}

static GPtrArray *make_groups(const gate *whole, bool by_cause)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) by_kind =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < whole->judgements->len; i++) {
        judgement *judged = whole->judgements->pdata[i];
        const measurement *subject = judgement_subject(judged);
        GPtrArray *alike = find_alike(by_kind, judged);
        group *found = find_group(alike, whole, judged, by_cause);
        if (!found) {
            found = g_new(group, 1);
            *found = (group){g_ptr_array_new(), subject->case_name ? subject->suite : NULL,
                             outcome_of(judged)};
            g_ptr_array_add(alike, found);
            g_ptr_array_add(groups, found);
        }
        g_ptr_array_add(found->judgements, judged);
    }
    g_ptr_array_sort(groups, skipped_last);
    return groups;
}

GPtrArray *groups_by_outcome(const gate *whole)
{
    return make_groups(whole, false);
}

GPtrArray *groups_by_cause(const gate *whole)
{
    return make_groups(whole, true);
}

struct impact group_impact(const group *self)
{
    if (self->judgements->len == 1)
        return impact_of(self->judgements->pdata[0]);
    struct stats sums[SIDES] = {0};
    for (guint i = 0; i < self->judgements->len; i++) {
        const judgement *each = self->judgements->pdata[i];
        for (enum side side = 0; each->compared[BASE] && side < SIDES; side++)
            for (enum stat_id stat = 0; stat < STATS; stat++)
                if (each->compared[side]->stats.known[stat])
                    stats_set(&sums[side], stat,
                              sums[side].value[stat] + each->compared[side]->stats.value[stat]);
    }
    return sums[BASE].known[STAT_INSTRUCTIONS] ? impact_between(&sums[BASE], &sums[HEAD])
                                               : (struct impact){0};
}
