#include "server/core/rule.h"

#include "server/core/phrase.h"

struct rule rule_on(enum stat_id stat)
{
    return (struct rule){.stat = stat,
                         .percent = NO_LIMIT,
                         .absolute = NO_LIMIT,
                         .ceiling = NO_LIMIT,
                         .per_1000_instructions = NO_LIMIT,
                         .also_percent = NO_LIMIT};
}

GArray *rules_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct rule));
}

/* docs/default-rule.md has the reasons and the measurements. */
GArray *rules_default(void)
{
    struct rule code = rule_on(STAT_L1I_CODE_MISSES), placement = rule_on(STAT_L1I_MISSES);
    code.is_default = placement.is_default = true;
    placement.beyond_luck = true;
    code.percent = placement.percent = 1.5;
    code.absolute = placement.absolute = 1000;
    code.per_1000_instructions = placement.per_1000_instructions = 0.1;
    return g_array_append_vals(rules_new(), (struct rule[]){code, placement}, 2);
}

/* Most cases fit in the cache, where no edit adds the misses that the other default rules need. */
GArray *rules_default_for_cases(void)
{
    struct rule work = rule_on(STAT_INSTRUCTIONS),
                size = rule_on(STAT_COLD_ITERATION_L1I_CODE_MISSES);
    work.is_default = size.is_default = true;
    work.percent = 5;
    work.absolute = 100;
    size.percent = 25;
    size.absolute = 48; /* the heap that earlier cases left can send malloc through 37 more lines */
    return g_array_append_vals(rules_new(), (struct rule[]){work, size}, 2);
}

const char *rule_reach_name(enum rule_reach reach)
{
    return reach == REPLACES_STAT ? "stat" : reach == REPLACES_NOTHING ? "nothing" : NULL;
}

bool rule_reach_named(const char *name, enum rule_reach *reach)
{
    *reach = REPLACES_NOTHING;
    while (*reach != REPLACES_USUAL && g_strcmp0(name, rule_reach_name(*reach)) != 0)
        (*reach)--;
    return *reach != REPLACES_USUAL;
}

bool rules_are_rivals(const struct rule *left, const struct rule *right)
{
    return left->stat == right->stat && !*left->pin == !*right->pin;
}

bool rule_replaces_default(const struct rule *rule)
{
    return rule->replaces == REPLACES_USUAL && rule->stat == STAT_L1I_MISSES && !*rule->pin;
}

static bool is_replaced(const struct rule *rule, const GArray *chosen, guint nearer)
{
    for (guint i = 0; i < nearer; i++) {
        const struct rule *other = &g_array_index(chosen, struct rule, i);
        if (other->replaces != REPLACES_NOTHING && rules_are_rivals(other, rule))
            return true;
    }
    return false;
}

/* Adds the rules for `benchmark`, or for all if it is empty, that nothing chosen yet replaces. */
static void choose(GArray *chosen, const GArray *rules, const char *benchmark)
{
    guint nearer = chosen->len;
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *rule = &g_array_index(rules, struct rule, i);
        if (g_str_equal(rule->benchmark, benchmark) && !is_replaced(rule, chosen, nearer))
            g_array_append_vals(chosen, rule, 1);
    }
}

GArray *rules_for(const GArray *project_rules, const char *benchmark, const char *suite)
{
    g_autoptr(GArray) defaults = rules_default(), for_cases = rules_default_for_cases();
    GArray *chosen = rules_new();
    if (*benchmark)
        choose(chosen, project_rules, benchmark);
    if (suite)
        choose(chosen, project_rules, suite);
    choose(chosen, project_rules, "");
    bool keeps_default = true;
    for (guint i = 0; i < chosen->len; i++)
        keeps_default &= !rule_replaces_default(&g_array_index(chosen, struct rule, i));
    if (keeps_default)
        choose(chosen, defaults, "");
    if (suite)
        choose(chosen, for_cases, "");
    for (guint i = chosen->len; i-- > 0;)
        if (g_array_index(chosen, struct rule, i).off)
            g_array_remove_index(chosen, i);
    return chosen;
}

bool rule_is_relative(const struct rule *rule)
{
    return limit_is_set(rule->percent) || limit_is_set(rule->absolute) ||
           limit_is_set(rule->per_1000_instructions) || limit_is_set(rule->also_percent) ||
           rule->beyond_luck;
}

/* L1i misses are in lines but move with placement. The capacity model's are the other way round. */
struct rule rule_for_counts(const struct rule *rule, const struct stats *base,
                            const struct stats *head)
{
    struct rule older = *rule;
    if (rule->stat != STAT_L1I_CODE_MISSES || !limit_is_set(rule->percent) ||
        (base->known[rule->stat] && head->known[rule->stat]))
        return older;
    older.stat = STAT_L1I_MISSES;
    if (!limit_is_set(rule->also_percent)) {
        older.also_stat = STAT_CAPACITY_L1I_MISSES;
        older.also_percent = rule->percent;
    }
    return older;
}

/* Multiplying, and not dividing, keeps a rise of exactly that much within the limit. */
static bool passes_percent(double percent, struct change change)
{
    return !limit_is_set(percent) || 100 * change_amount(change) > percent * change.base;
}

bool rule_is_broken(const struct rule *rule, const struct stats *base, const struct stats *head)
{
    if (limit_is_set(rule->ceiling) && head->value[rule->stat] <= rule->ceiling)
        return false;
    if (!rule_is_relative(rule))
        return true;
    struct change change = stats_change(base, head, rule->stat);
    return passes_percent(rule->percent, change) &&
           (!limit_is_set(rule->absolute) || change_amount(change) > rule->absolute) &&
           (!limit_is_set(rule->per_1000_instructions) ||
            1000 * change_amount(change) >
                rule->per_1000_instructions * base->value[STAT_INSTRUCTIONS]) &&
           passes_percent(rule->also_percent, stats_change(base, head, rule->also_stat));
}

/* Appends the limits on the rise, and says whether there are any. */
static bool append_limits(GString *text, const struct rule *rule)
{
    const struct {
        double limit;
        const char *joint, *unit;
    } limits[] = {{rule->percent, "", "%"},
                  {rule->absolute, " and", ""},
                  {rule->per_1000_instructions, ", if that is over", " per 1,000 instructions"}};
    bool any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (!limit_is_set(limits[i].limit))
            continue;
        g_string_append_printf(text, "%s %s%s",
                               any ? limits[i].joint : " may not rise by more than",
                               phrase_number(limits[i].limit).text, limits[i].unit);
        any = true;
    }
    return any;
}

char *rule_describe(const struct rule *rule)
{
    struct phrase stat = phrase_stat(rule->stat);
    if (rule->off)
        return g_strdup_printf("%s may rise without limit%s", stat.text,
                               *rule->pin ? " against pinned commits" : "");

    GString *text = g_string_new(stat.text);
    bool limits_rise = append_limits(text, rule);
    if (limit_is_set(rule->ceiling))
        g_string_append_printf(text, "%s above %s", limits_rise ? " to" : " may not go",
                               phrase_number(rule->ceiling).text);
    if (*rule->pin)
        g_string_append_printf(text, " since %s", phrase_commit(rule->pin).text);
    if (limit_is_set(rule->also_percent))
        g_string_append_printf(text, " while %s rises by more than %s%%",
                               phrase_name(stat_name(rule->also_stat)).text,
                               phrase_number(rule->also_percent).text);
    if (rule->beyond_luck)
        g_string_append(text, ", except by the luck of linking");
    return g_string_free(text, FALSE);
}
