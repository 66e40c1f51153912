#include "server/gate/preview.h"

#include "server/core/rule_scope.h"
#include "server/gate/evidence.h"
#include "server/store/history.h"

static void turned_clear(void *data)
{
    judgement_free(((struct turned *)data)->proposed);
}

static void commit_clear(void *data)
{
    struct previewed_commit *commit = data;
    g_clear_pointer(&commit->stored, gate_free);
    g_clear_pointer(&commit->turned, g_array_unref);
}

static bool is_affected(const measurement *judged, const GArray *old_rules, const GArray *new_rules)
{
    if (!judged)
        return false;
    g_autoptr(GArray) before = rules_for(old_rules, judged->benchmark, judged->suite);
    g_autoptr(GArray) after = rules_for(new_rules, judged->benchmark, judged->suite);
    return !rules_are_alike(before, after);
}

/* Call it with the judging lock, which keeps the commit's jobs from being deleted. */
static bool judge_again(struct previewed_commit *commit, const GArray *old_rules,
                        const GArray *new_rules, GError **error)
{
    const gate *stored = commit->stored;
    commit->verdict = stored->gaps->unjudged > 0 ? VERDICT_NOT_COMPARABLE : VERDICT_PASS;
    g_autoptr(GPtrArray) affected = g_ptr_array_new();
    g_autoptr(GArray) searches = baseline_searches_new();
    for (guint i = 0; i < stored->judgements->len; i++) {
        judgement *each = stored->judgements->pdata[i];
        if (!is_affected(each->judged, old_rules, new_rules)) {
            commit->verdict = MIN(commit->verdict, each->verdict);
            continue;
        }
        g_ptr_array_add(affected, each);
        g_array_append_vals(searches, &(struct baseline_search){.measurement_id = each->judged->id},
                            1);
    }
    if (affected->len == 0)
        return true;
    g_autoptr(GPtrArray) made = evidence_judge_by(stored->project, new_rules, searches, error);
    for (guint i = 0; made && i < affected->len; i++) {
        struct turned turned = {affected->pdata[i], made->pdata[i]};
        commit->verdict = MIN(commit->verdict, turned.proposed->verdict);
        if (turned.proposed->verdict == turned.stored->verdict)
            continue;
        g_array_append_val(commit->turned, turned);
        made->pdata[i] = judgement_new(NULL);
    }
    return made != NULL;
}

preview *preview_rules(const struct project *project, const GArray *old_rules,
                       const GArray *new_rules, GError **error)
{
    g_autoptr(GPtrArray) names = history_recent_commits(project->id, PREVIEW_MAX_COMMITS, error);
    if (!names)
        return NULL;
    g_autoptr(preview) self = g_new0(preview, 1);
    self->commits = g_array_new(FALSE, FALSE, sizeof(struct previewed_commit));
    g_array_set_clear_func(self->commits, commit_clear);
    for (guint judged = 0; self->commits_tried < names->len && judged < PREVIEW_MAX_JUDGEMENTS;) {
        __attribute__((cleanup(commit_clear))) struct previewed_commit commit = {
            .turned = g_array_new(FALSE, FALSE, sizeof(struct turned))};
        g_array_set_clear_func(commit.turned, turned_clear);
        struct gate_query query = {.project = project,
                                   .commit = names->pdata[self->commits_tried++]};
        g_autoptr(db_transaction) transaction = project_lock_judging(project->id, error);
        if (!transaction || !(commit.stored = gate_judge(&query, error)) ||
            !judge_again(&commit, old_rules, new_rules, error) || !db_commit(transaction, error))
            return NULL;
        judged += commit.stored->judgements->len;
        if (commit.turned->len == 0)
            continue;
        g_array_append_val(self->commits, commit);
        commit = (struct previewed_commit){0};
    }
    return g_steal_pointer(&self);
}

void preview_free(preview *self)
{
    g_array_unref(self->commits);
    g_free(self);
}
