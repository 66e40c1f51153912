#include "server/core/judgement.h"

const char *const baseline_source_names[] = {"base", "ancestor", "main", NULL};
const char *const check_outcome_names[] = {"broken", "accepted", "unstable",
                                           "pass",   "skipped",  NULL};

void baseline_copy(struct baseline *copy, const struct baseline *baseline)
{
    *copy = *baseline;
    measurement_ref(copy->measurement);
    if (copy->skipped_commits)
        g_ptr_array_ref(copy->skipped_commits);
}

void baseline_clear(struct baseline *baseline)
{
    g_clear_pointer(&baseline->measurement, measurement_unref);
    g_clear_pointer(&baseline->skipped_commits, g_ptr_array_unref);
}

struct phrase check_headline(const struct check *check)
{
    const struct rule *rule = &check->rule;
    if (!rule_is_relative(rule))
        return phrase_format("%s at %s, with a ceiling of %s", phrase_stat(rule->stat).text,
                             phrase_number(check->change.head).text,
                             phrase_number(rule->ceiling).text);
    return phrase_format("%s %s%s%s", phrase_stat(rule->stat).text,
                         phrase_percent(check->change).text, *rule->pin ? " since " : "",
                         *rule->pin ? phrase_commit(rule->pin).text : "");
}

judgement *judgement_new(const measurement *judged)
{
    judgement *self = g_new0(judgement, 1);
    self->judged = measurement_ref(judged);
    self->notes = sentences_new();
    self->checks = g_array_new(FALSE, FALSE, sizeof(struct check));
    self->wanted_reruns = g_array_new(FALSE, FALSE, sizeof(struct rerun));
    return self;
}

void judgement_free(judgement *self)
{
    g_free(self->asked_base);
    measurement_unref(self->judged);
    g_free(self->detail);
    g_ptr_array_unref(self->notes);
    g_array_unref(self->checks);
    acceptance_unref(self->acceptance);
    baseline_clear(&self->baseline);
    measurement_unref(self->compared[BASE]);
    measurement_unref(self->compared[HEAD]);
    g_array_unref(self->wanted_reruns);
    g_free(self);
}

GPtrArray *judgements_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)judgement_free);
}

const measurement *judgement_subject(const judgement *self)
{
    return self->judged ? self->judged : self->baseline.measurement;
}

const char *judgement_benchmark(const judgement *self)
{
    return judgement_subject(self)->benchmark;
}

const struct check *judgement_main_check(const judgement *self)
{
    const struct check *main_check = NULL;
    for (guint i = 0; i < self->checks->len; i++) {
        const struct check *check = &g_array_index(self->checks, struct check, i);
        if (check->outcome < (main_check ? main_check->outcome : CHECK_PASS))
            main_check = check;
    }
    return main_check;
}

/* A baseline that does not compare is still the one that the verdict is about. */
static void baseline_jobs(const judgement *self, int64_t jobs[SIDES])
{
    const measurement *base =
        self->compared[BASE] ? self->compared[BASE] : self->baseline.measurement;
    const measurement *head = self->compared[HEAD] ? self->compared[HEAD] : self->judged;
    jobs[BASE] = base && head && base->state == JOB_SUCCEEDED ? base->job : 0;
    jobs[HEAD] = head ? head->job : 0;
}

bool judgement_compares(const judgement *self, int64_t base_job, int64_t head_job)
{
    for (guint i = 0; i < self->checks->len; i++) {
        const struct check *check = &g_array_index(self->checks, struct check, i);
        if (check->jobs[BASE] == base_job && check->jobs[HEAD] == head_job)
            return true;
    }
    int64_t jobs[SIDES];
    baseline_jobs(self, jobs);
    return jobs[BASE] == base_job && jobs[HEAD] == head_job;
}

void judgement_main_jobs(const judgement *self, int64_t jobs[SIDES])
{
    const struct check *check = judgement_main_check(self);
    if (check && check->jobs[BASE]) {
        jobs[BASE] = check->jobs[BASE];
        jobs[HEAD] = check->jobs[HEAD];
    } else {
        baseline_jobs(self, jobs);
    }
}
