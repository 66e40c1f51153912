#include "server/core/rule_scope.h"

#include <string.h>

const char *rule_scope_name(struct rule_scope scope)
{
    return *scope.benchmark || !scope.suite ? scope.benchmark : scope.suite;
}

static const struct rule *rule_at(const GArray *rules, guint index)
{
    return &g_array_index(rules, struct rule, index);
}

static bool same_limit(double left, double right)
{
    return left == right || (!limit_is_set(left) && !limit_is_set(right));
}

static bool judge_alike(const struct rule *left, const struct rule *right)
{
    return left->stat == right->stat && g_str_equal(left->pin, right->pin) &&
           same_limit(left->percent, right->percent) &&
           same_limit(left->absolute, right->absolute) &&
           same_limit(left->ceiling, right->ceiling) &&
           same_limit(left->per_1000_instructions, right->per_1000_instructions) &&
           same_limit(left->also_percent, right->also_percent) &&
           (!limit_is_set(left->also_percent) || left->also_stat == right->also_stat) &&
           left->beyond_luck == right->beyond_luck;
}

GArray *rules_without(const GArray *rules, const GArray *others)
{
    GArray *rest = rules_new();
    for (guint i = 0; i < rules->len; i++) {
        guint j = 0;
        while (j < others->len && !judge_alike(rule_at(rules, i), rule_at(others, j)))
            j++;
        if (j == others->len)
            g_array_append_vals(rest, rule_at(rules, i), 1);
    }
    return rest;
}

bool rules_are_alike(const GArray *left, const GArray *right)
{
    g_autoptr(GArray) lost = rules_without(left, right), gained = rules_without(right, left);
    return lost->len == 0 && gained->len == 0;
}

static GArray *rivals_among(const GArray *rules, const struct rule *example)
{
    GArray *rivals = rules_new();
    for (guint i = 0; i < rules->len; i++)
        if (rules_are_rivals(rule_at(rules, i), example))
            g_array_append_vals(rivals, rule_at(rules, i), 1);
    return rivals;
}

static GArray *rivals_in_force(const GArray *rules, struct rule_scope scope,
                               const struct rule *example)
{
    g_autoptr(GArray) all = rules_for(rules, scope.benchmark, scope.suite);
    return rivals_among(all, example);
}

/* Removes the rivals of `example`, or with NULL all. Says whether any of them replaced others. */
static bool remove_own(GArray *rules, const char *name, const struct rule *example)
{
    bool replaced = false;
    for (guint i = rules->len; i-- > 0;) {
        const struct rule *rule = rule_at(rules, i);
        if (!g_str_equal(rule->benchmark, name) || (example && !rules_are_rivals(rule, example)))
            continue;
        replaced |= rule->replaces != REPLACES_NOTHING;
        g_array_remove_index(rules, i);
    }
    return replaced;
}

static void add_own(GArray *rules, const char *name, struct rule rule, enum rule_reach replaces)
{
    g_strlcpy(rule.benchmark, name, sizeof rule.benchmark);
    rule.replaces = replaces;
    rule.is_default = false;
    g_array_append_val(rules, rule);
}

static void switch_off(GArray *rules, const char *name, const struct rule *example)
{
    struct rule off = rule_on(example->stat);
    off.off = true;
    g_strlcpy(off.pin, example->pin, sizeof off.pin);
    add_own(rules, name, off, REPLACES_STAT);
}

/* The suite of this case, if that has rules of its own. A case's name begins with its suite's. */
static const char *suite_with_rules(const GArray *rules, const char *name)
{
    for (guint i = 0; i < rules->len; i++) {
        const char *suite = rule_at(rules, i)->benchmark;
        if (*suite && g_str_has_prefix(name, suite) && name[strlen(suite)] == '/')
            return suite;
    }
    return NULL;
}

/*
 * A narrower scope's rule on L1i misses may have switched off the default rule on code misses. It
 * would not switch off the `added` rules that now take the default's place. It keeps the rest of
 * `wanted`, which it had before.
 */
static void keep_code_rule_off(GArray *rules, struct rule_scope scope, const GArray *wanted,
                               const GArray *added)
{
    const struct rule *example = rule_at(added, 0);
    g_autoptr(GArray) staying = rules_without(wanted, added);
    g_autofree char *prefix = scope.suite ? g_strconcat(scope.suite, "/", NULL) : g_strdup("");
    for (guint i = 0; !*scope.benchmark && i < rules->len; i++) {
        struct rule narrower = *rule_at(rules, i);
        if (!rule_replaces_default(&narrower) || !*narrower.benchmark ||
            !g_str_has_prefix(narrower.benchmark, prefix))
            continue;
        struct rule_scope own = {narrower.benchmark, suite_with_rules(rules, narrower.benchmark)};
        g_autoptr(GArray) kept = rivals_in_force(rules, own, example);
        bool has_replacement = false;
        for (guint j = 0; j < kept->len; j++)
            has_replacement |= rule_at(kept, j)->replaces != REPLACES_NOTHING;
        if (has_replacement)
            continue;
        switch_off(rules, narrower.benchmark, example);
        for (guint j = 0; j < kept->len; j++) {
            const struct rule *rule = rule_at(kept, j);
            if (*rule->benchmark && !g_str_equal(rule->benchmark, narrower.benchmark))
                add_own(rules, narrower.benchmark, *rule, REPLACES_NOTHING);
        }
        for (guint j = 0; j < staying->len; j++)
            add_own(rules, narrower.benchmark, *rule_at(staying, j), REPLACES_NOTHING);
    }
}

/* Does the work for the rivals of one rule. */
static void settle(GArray *rules, struct rule_scope scope, const GArray *all_wanted,
                   const struct rule *example)
{
    const char *name = rule_scope_name(scope);
    g_autoptr(GArray) wanted = rivals_among(all_wanted, example);
    g_autoptr(GArray) before = rivals_in_force(rules, scope, example);
    if (rules_are_alike(before, wanted))
        return;
    bool replaced = remove_own(rules, name, example);
    g_autoptr(GArray) inherited = rivals_in_force(rules, scope, example);
    g_autoptr(GArray) dropped = rules_without(inherited, wanted);
    /* With nothing to inherit, the project's rule may still replace one that only cases have. */
    bool replaces = dropped->len > 0 || (replaced && inherited->len == 0 && wanted->len > 0);
    g_autoptr(GArray) own = replaces ? g_array_ref(wanted) : rules_without(wanted, inherited);
    g_autoptr(GArray) added = rules_without(wanted, before);
    if (example->stat == STAT_L1I_CODE_MISSES && !replaced && added->len > 0 && dropped->len > 0 &&
        rule_at(dropped, dropped->len - 1)->is_default)
        keep_code_rule_off(rules, scope, wanted, added);
    if (replaces && own->len == 0)
        switch_off(rules, name, example);
    for (guint i = 0; i < own->len; i++)
        add_own(rules, name, *rule_at(own, i), replaces ? REPLACES_STAT : REPLACES_NOTHING);
}

GArray *rules_put_in_force(const GArray *project_rules, struct rule_scope scope,
                           const GArray *wanted)
{
    GArray *rules = g_array_copy((GArray *)project_rules);
    if (!wanted) {
        remove_own(rules, rule_scope_name(scope), NULL);
        return rules;
    }
    /* L1i misses go first, since a change there can bring back the default on code misses. */
    struct rule first[] = {rule_on(STAT_L1I_MISSES), rule_on(STAT_L1I_CODE_MISSES)};
    g_autoptr(GArray) examples = rules_for(project_rules, scope.benchmark, scope.suite);
    g_array_prepend_vals(examples, first, G_N_ELEMENTS(first));
    g_array_append_vals(examples, wanted->data, wanted->len);
    for (guint i = 0; i < examples->len; i++)
        settle(rules, scope, wanted, rule_at(examples, i));
    return rules;
}
