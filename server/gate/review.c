#include "server/gate/review.h"

#include <inttypes.h>

#include "server/core/comparability.h"
#include "server/core/judge.h"
#include "server/core/phrase.h"
#include "server/gate/judging.h"
#include "server/store/judgements.h"
#include "server/store/measurements.h"
#include "server/store/rules.h"

enum {
    ADVISED_PERCENT = 1, /* a smaller rise that breaks no rule calls for no change */
};

/* A rerun that the gate made stands in for its job, in that job's judgements. */
static bool find_judgements(review *self, GError **error)
{
    const measurement *base = self->sides[BASE], *head = self->sides[HEAD];
    struct project project;
    if (!project_of_job(&project, head->job, error))
        return false;
    g_autoptr(GArray) ids = judgements_of_job(
        head->kind == JOB_BASELINE ? head->rerun_of : head->job, head->benchmark, error);
    if (!ids || !(self->judgements = judging_load(project.id, ids, error)))
        return false;
    for (guint i = 0; i < self->judgements->len; i++) {
        const judgement *stored = self->judgements->pdata[i];
        if (g_str_equal(base->benchmark, head->benchmark) &&
            judgement_compares(stored, base->job, head->job)) {
            self->stored = self->shown = stored;
            return true;
        }
        if (!stored->asked_base)
            self->stored = stored;
    }
    g_autoptr(GArray) rules = rules_load(project.id, error);
    if (!rules)
        return false;
    judgement *of_pair = judge_pair(base, head, rules);
    g_ptr_array_add(self->judgements, of_pair);
    self->shown = of_pair;
    return true;
}

static void note_what_the_gate_judged(review *self)
{
    const measurement *head = self->sides[HEAD];
    const char *opening = "This is not a comparison that the gate made.";
    if (head->is_sum) {
        sentences_add(self->notes,
                      "%s It judges each case of job %" PRId64
                      " alone. To compare one, give `--case`, or `case` in the query.",
                      opening, head->job);
        return;
    }
    if (!self->stored) {
        sentences_add(self->notes, "%s Job %" PRId64 " %s, so the gate does not judge it.", opening,
                      head->job,
                      head->kind == JOB_EXPERIMENT ? "is an experiment"
                      : head->kind == JOB_BASELINE ? "is a rerun of a job that was deleted"
                                                   : "has no commit");
        return;
    }
    int64_t jobs[SIDES];
    judgement_main_jobs(self->stored, jobs);
    struct phrase against = phrase_format(" against job %" PRId64, jobs[BASE]);
    sentences_add(self->notes, "%s It judged job %" PRId64 "%s, and its verdict is %s.", opening,
                  jobs[HEAD], jobs[BASE] ? against.text : "",
                  phrase_name(verdict_names[self->stored->verdict]).text);
}

static void note_other_differences(review *self)
{
    const measurement *base = self->sides[BASE], *head = self->sides[HEAD];
    if (!g_str_equal(base->project, head->project))
        sentences_add(self->notes, "The jobs belong to different projects, %s and %s.",
                      phrase_name(base->project).text, phrase_name(head->project).text);
    else if (base->commit && g_strcmp0(base->commit, head->commit) == 0)
        sentences_add(self->notes, "Both jobs are of the same commit.");
    else if (base->commit && head->commit && place_compare(base->place, head->place) > 0)
        sentences_add(self->notes, "The base is a later commit than the head.");
    if (!g_str_equal(base->benchmark, head->benchmark))
        sentences_add(self->notes, "The jobs are of different benchmarks, %s and %s.",
                      phrase_name(base->benchmark).text, phrase_name(head->benchmark).text);
}

static void write_notes(review *self)
{
    if (!self->stored || !review_is_judged(self)) {
        note_what_the_gate_judged(self);
        note_other_differences(self);
    } else {
        sentences_add_all(self->notes, self->stored->notes);
        if (self->stored->asked_base)
            sentences_add(self->notes,
                          "The gate made this comparison when it was given %s as `base`.",
                          phrase_commit(self->stored->asked_base).text);
    }
    if (self->stored && self->stored->superseded_by)
        sentences_add(self->notes,
                      "Job %" PRId64
                      " is a later run of the same benchmark and commit, and the gate "
                      "now goes by that one.",
                      self->stored->superseded_by);
}

/* Between identical builds, or jobs that do not compare, there is nothing to change. */
static void write_summary(review *self)
{
    const comparison *changes = self->changes;
    const measurement *base = self->sides[BASE], *head = self->sides[HEAD];
    self->cause = cause_between(base, head);
    self->summary = cause_describe_between(base, head);
    if (self->differences->len > 0 || measurement_same_build(base, head))
        return;
    self->advises = (self->shown->verdict != VERDICT_PASS && !head->is_sum) ||
                    change_percent(comparison_change(changes, changes->stat)) >= ADVISED_PERCENT;
}

/* Most cases of a suite have few misses, and what changes in them is their work. */
static enum stat_id stat_to_explain(const review *self)
{
    const struct check *check = judgement_main_check(self->shown);
    if (!self->sides[HEAD]->suite)
        return STAT_L1I_MISSES;
    if (check)
        return check->rule.stat;
    return cause_is_slight(&self->sides[BASE]->stats, &self->sides[HEAD]->stats) ? STAT_INSTRUCTIONS
                                                                                 : STAT_L1I_MISSES;
}

review *review_measurements(measurement *const sides[SIDES], const enum stat_id *stat,
                            size_t max_functions, GError **error)
{
    g_autoptr(review) self = g_new0(review, 1);
    self->sides[BASE] = measurement_ref(sides[BASE]);
    self->sides[HEAD] = measurement_ref(sides[HEAD]);
    /* If one has not succeeded, loading its profile says why, unless it has just done so. */
    bool succeeded = sides[BASE]->state == JOB_SUCCEEDED && sides[HEAD]->state == JOB_SUCCEEDED;
    if (succeeded && !find_judgements(self, error))
        return NULL;
    enum stat_id explained = stat ? *stat : succeeded ? stat_to_explain(self) : STAT_L1I_MISSES;
    if (!(self->changes = compare_measurements(sides, explained, max_functions, error)) ||
        (!succeeded && !find_judgements(self, error)))
        return NULL;
    self->differences =
        differences_between(self->sides[BASE]->conditions, self->sides[HEAD]->conditions);
    self->notes = sentences_new();
    write_notes(self);
    write_summary(self);
    return g_steal_pointer(&self);
}

void review_free(review *self)
{
    measurement_unref(self->sides[BASE]);
    measurement_unref(self->sides[HEAD]);
    comparison_unref(self->changes);
    g_clear_pointer(&self->differences, g_ptr_array_unref);
    g_clear_pointer(&self->notes, g_ptr_array_unref);
    g_clear_pointer(&self->judgements, g_ptr_array_unref);
    g_free(self->summary);
    g_free(self);
}
