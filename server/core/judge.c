#include "server/core/judge.h"

#include <inttypes.h>

#include "common/profile/variation.h"
#include "server/core/confirmation.h"
#include "server/core/luck.h"

/* Gives this verdict, unless one that prevails over it has been given. */
G_GNUC_PRINTF(3, 4)
static void give(judgement *self, enum verdict verdict, const char *format, ...)
{
    if (self->detail && verdict >= self->verdict)
        return;
    va_list arguments;
    va_start(arguments, format);
    self->verdict = verdict;
    g_free(self->detail);
    self->detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

/* `preface` says what the pairing is with, unless that is the baseline. */
static void note_pairing(judgement *self, const struct pairing *pairing, const char *preface)
{
    if (pairing->state == PAIRING_PENDING)
        give(self, VERDICT_PENDING, "%s%s", preface, pairing->detail);
    else if (pairing->state == PAIRING_NOT_COMPARABLE)
        give(self, VERDICT_NOT_COMPARABLE, "%s%s", preface, pairing->detail);
    else if (pairing->detail)
        sentences_add(self->notes, "%s%s", preface, pairing->detail);
    self->awaited_job = MAX(self->awaited_job, pairing->awaited_job);
    if (pairing->wanted.job)
        g_array_append_val(self->wanted_reruns, pairing->wanted);
}

static const acceptance *find_acceptance(const judgement *self, const struct rule *rule,
                                         const measurement *head, const struct evidence *evidence)
{
    for (guint i = 0; evidence->acceptances && i < evidence->acceptances->len; i++)
        if (acceptance_covers(evidence->acceptances->pdata[i], rule, head,
                              self->baseline.measurement, self->baseline.skipped_commits,
                              evidence->main_branch))
            return evidence->acceptances->pdata[i];
    return NULL;
}

/* Such as "L1i misses rose from 10 to 20 (+100.0%)". */
static struct phrase finding_of(const struct check *check)
{
    struct phrase stat = phrase_stat(check->rule.stat);
    /* A ceiling can be passed by a count that did not rise. */
    if (!check->jobs[BASE] || change_amount(check->change) <= 0)
        return phrase_format("%s reached %s", stat.text, phrase_number(check->change.head).text);
    return phrase_format("%s %s", stat.text, phrase_movement(check->change).text);
}

/* The rule as it applies to this pairing, with its figures. It is not yet judged. */
static struct check check_of(const struct rule *given, const struct pairing *pairing)
{
    const measurement *head = pairing->head;
    const measurement *base = pairing->state == PAIRING_READY ? pairing->base : NULL;
    struct rule rule = base ? rule_for_counts(given, &base->stats, &head->stats) : *given;
    /* A run that is older than the statistic has no figure for it, which is not a 0. */
    bool has_base = base && base->stats.known[rule.stat] && head->stats.known[rule.stat];
    return (struct check){
        .rule = rule,
        .outcome = !has_base && rule_is_relative(&rule) ? CHECK_SKIPPED : CHECK_PASS,
        .jobs = {has_base ? base->job : 0, head->job},
        .change = {has_base ? base->stats.value[rule.stat] : 0, head->stats.value[rule.stat]},
    };
}

static bool passes_limits(const struct check *check, const struct pairing *pairing)
{
    return check->outcome != CHECK_SKIPPED &&
           rule_is_broken(&check->rule, check->jobs[BASE] ? &pairing->base->stats : NULL,
                          &pairing->head->stats);
}

static bool is_broken(const struct check *check, const struct pairing *pairing)
{
    if (!passes_limits(check, pairing))
        return false;
    if (rule_is_relative(&check->rule) && measurement_same_build(pairing->base, pairing->head))
        return false;
    return !check->rule.beyond_luck || luck_is_loss(luck_of(pairing->base, pairing->head));
}

/* How far repeated runs of one build differ. */
static double spread_of(const struct pairing *pairing, enum stat_id stat)
{
    return MAX(pairing->base->most[stat] - pairing->base->least[stat],
               pairing->head->most[stat] - pairing->head->least[stat]);
}

static bool is_unstable(const struct check *check, const struct pairing *pairing)
{
    enum stat_id stat = check->rule.stat;
    return rule_is_relative(&check->rule) &&
           (change_amount(check->change) <= spread_of(pairing, stat) ||
            (pairing->is_confirmed && pairing->head->least[stat] <= pairing->base->most[stat]));
}

static const char *advice_on_spread(const struct pairing *pairing)
{
    unsigned variation = pairing->base->variation | pairing->head->variation;
    if (variation == VARIATION_SEED)
        return " Each had another seed, and so another schedule. More work in the benchmark, or "
               "fewer threads, would narrow that.";
    return variation_advise(variation);
}

static enum check_outcome judge_broken_rule(judgement *self, const struct check *check,
                                            const struct pairing *pairing,
                                            const struct evidence *evidence)
{
    const struct rule *rule = &check->rule;
    const acceptance *accepted = find_acceptance(self, rule, self->judged, evidence);
    if (!accepted && pairing->is_confirmed)
        accepted = find_acceptance(self, rule, pairing->head, evidence);
    if (accepted) {
        if (!self->acceptance)
            self->acceptance = acceptance_ref(accepted);
        give(self, VERDICT_PASS, "%s, which %s accepted: %s.", finding_of(check).text,
             phrase_name(accepted->by).text, phrase_name(accepted->reason).text);
        return CHECK_ACCEPTED;
    }
    if (pairing->has_new_toolchain && rule_is_relative(rule)) {
        give(self, VERDICT_NOT_COMPARABLE,
             "%s, but the two were built on different systems, and the compiler changed from %s to "
             "%s. Build the baseline's commit again on the same system, and submit it.",
             finding_of(check).text, phrase_name(pairing->base->compiler).text,
             phrase_name(pairing->head->compiler).text);
        return CHECK_SKIPPED;
    }
    if (is_unstable(check, pairing)) {
        give(self, VERDICT_UNSTABLE, "%s, but repeated runs of one build differ by %s.%s",
             finding_of(check).text, phrase_number(spread_of(pairing, rule->stat)).text,
             advice_on_spread(pairing));
        return CHECK_UNSTABLE;
    }
    g_autofree char *description = rule_describe(rule);
    g_autofree char *loss = rule->beyond_luck ? luck_describe(pairing->base, pairing->head) : NULL;
    give(self, VERDICT_REGRESSION, "%s. %s%sThe rule: %s.", finding_of(check).text,
         loss ? loss : "", loss ? " " : "", description);
    return CHECK_BROKEN;
}

/*
 * If a rule is broken that a rerun might not break, puts reruns in the pairing's place, or asks for
 * them. An accepted rise starts none, but keeps the figures of those that it was accepted on.
 */
static void confirm(judgement *self, const GArray *rules, const char *pin, struct pairing *pairing,
                    const struct evidence *evidence)
{
    if (pairing->state != PAIRING_READY || !evidence->reruns || pairing->has_new_toolchain ||
        !confirmation_is_needed(pairing))
        return;
    bool broken = false, fails = false;
    for (guint i = 0; i < rules->len; i++) {
        struct check check = check_of(&g_array_index(rules, struct rule, i), pairing);
        if (!g_str_equal(check.rule.pin, pin) || !rule_is_relative(&check.rule) ||
            !is_broken(&check, pairing) || is_unstable(&check, pairing))
            continue;
        broken = true;
        fails |= !find_acceptance(self, &check.rule, self->judged, evidence);
    }
    if (!broken)
        return;

    struct confirmation found = confirmation_find(pairing, evidence->reruns);
    if (found.state == CONFIRMATION_READY) {
        pairing->base = found.sides[BASE];
        pairing->head = found.sides[HEAD];
        pairing->is_confirmed = true;
    } else if (!fails) {
        return;
    }
    self->awaited_job = MAX(self->awaited_job, found.awaited_job);
    if (found.state == CONFIRMATION_PENDING)
        give(self, VERDICT_PENDING, "%s", found.detail.text);
    else if (!g_ptr_array_find_with_equal_func(self->notes, found.detail.text, g_str_equal, NULL))
        sentences_add(self->notes, "%s", found.detail.text);
    for (enum side side = 0; found.state == CONFIRMATION_WANTED && side < SIDES; side++)
        if (found.wanted[side].job)
            g_array_append_val(self->wanted_reruns, found.wanted[side]);
}

/* `pairings` has the pairing for each pin, and for "" the one with the baseline. */
static void apply_rules(judgement *self, const GArray *rules, GHashTable *pairings,
                        const struct evidence *evidence)
{
    const struct pairing *lucky = NULL;
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *rule = &g_array_index(rules, struct rule, i);
        const struct pairing *pairing = g_hash_table_lookup(pairings, rule->pin);
        if (!pairing)
            continue;
        struct check check = check_of(rule, pairing);
        if (is_broken(&check, pairing))
            check.outcome = judge_broken_rule(self, &check, pairing, evidence);
        else if (rule->beyond_luck && passes_limits(&check, pairing) &&
                 !measurement_same_build(pairing->base, pairing->head))
            lucky = pairing;
        g_array_append_val(self->checks, check);
    }
    if (lucky && !judgement_main_check(self))
        g_ptr_array_add(self->notes, luck_describe(lucky->base, lucky->head));
}

/* A commit is never judged against itself. */
static const measurement *find_pinned(const GArray *pinned, const char *pin,
                                      const measurement *judged)
{
    const measurement *newest = NULL;
    for (guint i = 0; i < pinned->len; i++) {
        const struct pinned *entry = &g_array_index(pinned, struct pinned, i);
        const measurement *found = entry->measurement;
        if (g_str_equal(entry->pin, pin) && (!newest || found->job > newest->job) &&
            g_strcmp0(found->benchmark, found->is_sum ? judged->suite : judged->benchmark) == 0)
            newest = found;
    }
    return newest && g_str_equal(newest->commit, judged->commit) ? NULL : newest;
}

static void pairing_free(void *pairing)
{
    pairing_clear(pairing);
    g_free(pairing);
}

/* The two measurements on which the rules with this pin are judged. */
static struct pairing *pair_with(judgement *self, const measurement *base, const GArray *rules,
                                 const char *pin, const struct evidence *evidence)
{
    struct pairing pairing = pairing_find(base, self->judged, evidence->reruns);
    note_pairing(self, &pairing,
                 *pin ? phrase_format("Against the pinned %s: ", phrase_commit(pin).text).text
                      : "");
    confirm(self, rules, pin, &pairing, evidence);
    return g_memdup2(&pairing, sizeof pairing);
}

static void judge_counts(judgement *self, const measurement *base, const struct evidence *evidence)
{
    if (self->judged->is_sum || (base && measurement_gave_way(base))) {
        give(self, VERDICT_NOT_COMPARABLE,
             "Job %" PRId64
             " is a suite. Each of its cases gets a verdict, and their sum does not.",
             self->judged->is_sum ? self->judged->job : base->job);
        return;
    }
    if (measurement_is_empty(self->judged)) {
        give(self, VERDICT_FAILED,
             "Job %" PRId64 " counted nothing. Check its `collect` option and its markers.",
             self->judged->job);
        return;
    }
    g_autoptr(GArray) rules =
        rules_for(evidence->rules, self->judged->benchmark, self->judged->suite);
    g_autoptr(GHashTable) pairings =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, pairing_free);
    struct pairing *pairing = pair_with(self, base, rules, "", evidence);
    g_hash_table_insert(pairings, "", pairing);
    for (guint i = 0; evidence->pinned && i < rules->len; i++) {
        char *pin = g_array_index(rules, struct rule, i).pin;
        if (!g_hash_table_contains(pairings, pin))
            g_hash_table_insert(pairings, pin,
                                pair_with(self, find_pinned(evidence->pinned, pin, self->judged),
                                          rules, pin, evidence));
    }
    apply_rules(self, rules, pairings, evidence);

    if (pairing->state == PAIRING_READY) {
        self->compared[BASE] = measurement_ref(pairing->base);
        self->compared[HEAD] = measurement_ref(pairing->head);
        if (measurement_same_build(pairing->base, pairing->head))
            give(self, VERDICT_PASS,
                 "The two builds are identical, so nothing can have regressed.");
    } else if (pairing->state == PAIRING_NO_BASE) {
        give(self, VERDICT_NO_BASELINE,
             "No ancestor, and no earlier commit on %s, has a run of this %s.",
             phrase_name(evidence->main_branch).text, self->judged->suite ? "case" : "benchmark");
    }
    give(self, VERDICT_PASS, "No rule is broken.");
}

judgement *judge_measurement(const measurement *judged, const struct baseline *baseline,
                             const struct evidence *evidence)
{
    judgement *self = judgement_new(judged);
    if (job_is_waiting(judged->state)) {
        self->awaited_job = judged->job;
        give(self, VERDICT_PENDING, "Job %" PRId64 " is %s.", judged->job,
             job_state_names[judged->state]);
    } else if (judged->state == JOB_CANCELED) {
        give(self, VERDICT_FAILED, "Job %" PRId64 " was canceled.", judged->job);
    } else if (judged->state == JOB_SKIPPED) {
        give(self, VERDICT_PASS, "The program skipped this case%s%s.", *judged->error ? ": " : "",
             *judged->error ? phrase_name(judged->error).text : "");
    } else if (judged->state == JOB_FAILED && judged->case_name) {
        give(self, VERDICT_FAILED, "This case failed in job %" PRId64 ": %s", judged->job,
             phrase_name(judged->error).text);
    } else if (judged->state == JOB_FAILED) {
        give(self, VERDICT_FAILED, "Job %" PRId64 " failed: %s", judged->job,
             phrase_name(judged->error ? judged->error : "").text);
    } else {
        baseline_copy(&self->baseline, baseline);
        judge_counts(self, baseline->measurement, evidence);
        if (judged->looks_like_suite)
            sentences_add(self->notes, "%s", phrase_suite_hint(judged->looks_like_suite).text);
    }
    return self;
}

judgement *judge_pair(const measurement *base, const measurement *head, const GArray *project_rules)
{
    judgement *self = judgement_new(head);
    judge_counts(self, base, &(struct evidence){.rules = project_rules});
    return self;
}

judgement *judge_missing(const struct baseline *baseline)
{
    judgement *self = judgement_new(NULL);
    baseline_copy(&self->baseline, baseline);
    give(self, VERDICT_MISSING, "The baseline has this %s, and the commit does not.",
         baseline->measurement->is_sum  ? "suite"
         : baseline->measurement->suite ? "case"
                                        : "benchmark");
    return self;
}
