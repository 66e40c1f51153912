#include "server/core/impact.h"

enum {
    /* A program takes at least its instructions at this rate, plus its stalls. */
    INSTRUCTIONS_PER_CYCLE = 4,
    WARNED_PERCENT = 10,
};

/* The cycles that a miss adds to those of the levels above it, if nothing hides them. */
static const struct {
    enum stat_id stat;
    double cycles;
} latencies[] = {
    {STAT_L1I_MISSES, 14},
    {STAT_L2_MISSES, 50},
    {STAT_L3_MISSES, 300},
    {STAT_ITLB_MISSES, 8},
};

/*
 * A processor hides much of each latency. That shrinks the added stalls by more than it shrinks the
 * whole run, so the full latencies give an upper bound. It may hide one level more than another, so
 * a fall at one level is not set against a rise at another.
 *
 * `code_rise` is a rise in code misses that broke a rule, or 0. A lucky layout may hide it in this
 * build, but not in the next.
 */
static double bound_run_time(const struct stats *base, const struct stats *head, double code_rise)
{
    double cycles = base->value[STAT_INSTRUCTIONS] / INSTRUCTIONS_PER_CYCLE, added = 0, saved = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(latencies); i++) {
        double misses = change_amount(stats_change(base, head, latencies[i].stat));
        if (latencies[i].stat == STAT_L1I_MISSES && code_rise > 0)
            misses = MAX(misses, code_rise);
        cycles += latencies[i].cycles * base->value[latencies[i].stat];
        *(misses > 0 ? &added : &saved) += latencies[i].cycles * fabs(misses);
    }
    return cycles > 0 ? 100 * (added >= saved || code_rise > 0 ? added : -saved) / cycles : 0;
}

static bool judges_instructions(const judgement *judged)
{
    for (guint i = 0; i < judged->checks->len; i++) {
        const struct rule *rule = &g_array_index(judged->checks, struct check, i).rule;
        if (stat_total(rule->stat) == STAT_INSTRUCTIONS && !*rule->pin && rule_is_relative(rule))
            return true;
    }
    return false;
}

struct impact impact_between(const struct stats *base, const struct stats *head)
{
    return (struct impact){
        .known = true,
        .misses = stats_change(base, head, STAT_L1I_MISSES),
        .instructions = stats_change(base, head, STAT_INSTRUCTIONS),
        .has_code_misses = base->known[STAT_L1I_CODE_MISSES] && head->known[STAT_L1I_CODE_MISSES],
        .code_misses = stats_change(base, head, STAT_L1I_CODE_MISSES),
        .run_time_percent = bound_run_time(base, head, 0),
    };
}

struct impact impact_of(const judgement *judged)
{
    if (!judged->compared[BASE])
        return (struct impact){0};
    const struct stats *base = &judged->compared[BASE]->stats,
                       *head = &judged->compared[HEAD]->stats;
    struct impact impact = impact_between(base, head);
    const struct check *check = judgement_main_check(judged);
    if (check && check->rule.stat == STAT_L1I_CODE_MISSES && impact.has_code_misses)
        impact.run_time_percent = bound_run_time(base, head, change_amount(impact.code_misses));
    impact.warns = change_percent(impact.instructions) > WARNED_PERCENT &&
                   !measurement_same_build(judged->compared[BASE], judged->compared[HEAD]) &&
                   !judges_instructions(judged);
    return impact;
}

struct phrase impact_summary(const struct impact *impact)
{
    struct phrase code =
        phrase_format(" (code misses %s)", phrase_percent(impact->code_misses).text);
    return phrase_format(
        "L1i misses %s%s, instructions %s. %s", phrase_percent(impact->misses).text,
        impact->has_code_misses ? code.text : "", phrase_percent(impact->instructions).text,
        impact_on_run_time(impact).text);
}

struct phrase impact_on_run_time(const struct impact *impact)
{
    return phrase_format("The change in misses %s at most about %s of run time.",
                         impact->run_time_percent < 0 ? "saves" : "costs",
                         phrase_bound(fabs(impact->run_time_percent)).text);
}

struct phrase impact_warning(const struct impact *impact)
{
    return phrase_format("Instructions %s, and no rule limits them. To make that a failure, add "
                         "`{\"stat\": \"instructions\", \"percent\": %d}` to the project's rules.",
                         phrase_movement(impact->instructions).text, WARNED_PERCENT);
}
