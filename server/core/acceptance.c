#include "server/core/acceptance.h"

#include "server/core/luck.h"

#define MERGE_QUEUE_PREFIX "gh-readonly-queue/" /* of the branches that GitHub makes for one */

static void acceptance_clear(void *data)
{
    acceptance *self = data;
    g_free(self->benchmark);
    g_free(self->suite);
    g_free(self->branch);
    g_free(self->commit);
    g_free(self->pull_request);
    work_clear(&self->work);
    g_free(self->build);
    g_free(self->by);
    g_free(self->token);
    g_free(self->reason);
    g_free(self->revoked_by);
}

acceptance *acceptance_ref(const acceptance *self)
{
    return self ? g_rc_box_acquire((acceptance *)self) : NULL;
}

void acceptance_unref(acceptance *self)
{
    if (self)
        g_rc_box_release_full(self, acceptance_clear);
}

static bool same_counts(const struct stats *left, const struct stats *right)
{
    for (int stat = 0; stat < STATS; stat++)
        if (left->known[stat] && right->known[stat] && left->value[stat] != right->value[stat])
            return false;
    return true;
}

static bool same_build(const acceptance *self, const measurement *head)
{
    return g_strcmp0(self->build, head->build) == 0;
}

static bool is_listed(const GPtrArray *texts, const char *text)
{
    return texts && text &&
           g_ptr_array_find_with_equal_func((GPtrArray *)texts, text, g_str_equal, NULL);
}

/*
 * The accepted change lies between the baseline and the head:
 * - for its own commit, and for one whose search for a baseline went past that commit;
 * - on its branch, until the baseline itself contains the accepted commit, so that an old one does
 *   not excuse a new regression. On the main branch it does not reach back to earlier commits;
 * - on another branch that carries its pull request, as a merge queue does, unless the baseline
 *   does;
 * - on the main branch or in a merge queue when the build or the counts are just the accepted
 *   ones, which is that change, merged.
 */
static bool lies_between(const acceptance *self, const measurement *baseline,
                         const GPtrArray *skipped, const measurement *head, const char *main_branch)
{
    bool on_main = g_str_equal(head->branch, main_branch);
    if (g_str_equal(self->commit, head->commit) || is_listed(skipped, self->commit))
        return true;
    if (!g_str_equal(self->branch, head->branch)) {
        if (is_listed(head->pull_requests, self->pull_request))
            return !baseline || !is_listed(baseline->pull_requests, self->pull_request);
        return (on_main || g_str_has_prefix(head->branch, MERGE_QUEUE_PREFIX)) &&
               (same_build(self, head) || same_counts(&self->stats, &head->stats));
    }
    bool in_head = !on_main || place_compare(self->place, head->place) <= 0;
    bool in_baseline = baseline && g_str_equal(baseline->branch, head->branch) &&
                       place_compare(self->place, baseline->place) <= 0;
    return in_head && !in_baseline;
}

/* The accepted run is a second baseline: only a rise that breaks the rule again fails. */
static bool is_within_level(const acceptance *self, const struct rule *rule,
                            const measurement *head)
{
    struct rule applied = rule_for_counts(rule, &self->stats, &head->stats);
    if (same_build(self, head))
        return true;
    if (self->stats.value[STAT_ITERATIONS] != head->stats.value[STAT_ITERATIONS])
        return false;
    if (head->stats.value[applied.stat] <= self->stats.value[applied.stat] ||
        !rule_is_broken(&applied, &self->stats, &head->stats))
        return true;
    measurement accepted = {.stats = self->stats, .placement = self->placement};
    return rule->beyond_luck && self->placement.layouts && !luck_is_loss(luck_of(&accepted, head));
}

bool acceptance_covers(const acceptance *self, const struct rule *rule, const measurement *head,
                       const measurement *baseline, const GPtrArray *skipped,
                       const char *main_branch)
{
    if (self->revoked_by || !g_str_equal(self->benchmark, head->benchmark) ||
        !work_equal(&self->work, &head->conditions->work))
        return false;

    /* A pin or a ceiling does not move with the baseline, so for those it does not lapse. */
    bool lasts =
        (*rule->pin || !rule_is_relative(rule)) &&
        (g_str_equal(self->branch, head->branch) || g_str_equal(self->branch, main_branch));
    return (lasts || lies_between(self, baseline, skipped, head, main_branch)) &&
           is_within_level(self, rule, head);
}
