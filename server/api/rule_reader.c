#include "server/api/rule_reader.h"

#include "server/api/body.h"
#include "server/core/phrase.h"

static char *trimmed(const json_t *value)
{
    return g_strstrip(g_strdup(json_is_string(value) ? json_string_value(value) : ""));
}

static bool read_stat(const json_t *owner, enum stat_id *stat, GError **error)
{
    g_autofree char *name = trimmed(body_member(owner, "stat"));
    return stat_named(name, stat) ||
           fail(error, "bad_rule",
                "`stat` must be a statistic that GET /stats lists as a number, such as "
                "`l1i.misses`, and is %s",
                phrase_name(name).text);
}

static bool read_limit(const json_t *owner, const char *name, double *limit, GError **error)
{
    const json_t *value = body_member(owner, name);
    *limit = value ? json_number_value(value) : NO_LIMIT;
    return !value || (json_is_number(value) && *limit >= 0 && *limit <= STAT_MAX) ||
           fail(error, "bad_rule", "`%s` must be a number from 0 to 2^53, without quotes", name);
}

/* Jobs' names are trimmed, so one with a stray space would match none. */
static bool read_text(const json_t *given, const char *name, char text[RULE_MAX_TEXT + 1],
                      GError **error)
{
    const json_t *value = body_member(given, name);
    g_autofree char *clean = trimmed(value);
    return !value || (*clean && g_strlcpy(text, clean, RULE_MAX_TEXT + 1) <= RULE_MAX_TEXT) ||
           fail(error, "bad_rule", "`%s` must be text of 1 to %d bytes", name, RULE_MAX_TEXT);
}

static bool read_also(const json_t *also, struct rule *rule, GError **error)
{
    if (!also)
        return true;
    if (json_object_size(also) != 2 || !body_member(also, "percent"))
        return fail(error, "bad_rule", "`also` must be an object of `stat` and `percent`");
    return read_stat(also, &rule->also_stat, error) &&
           read_limit(also, "percent", &rule->also_percent, error);
}

static bool read_switch(const json_t *given, const char *name, bool *on, GError **error)
{
    const json_t *value = body_member(given, name);
    *on = json_is_true(value);
    return !value || json_is_boolean(value) ||
           fail(error, "bad_rule", "`%s` must be true or false", name);
}

static bool read_reach(const json_t *given, struct rule *rule, GError **error)
{
    const json_t *value = body_member(given, "replaces");
    if (value && !rule_reach_named(json_string_value(value), &rule->replaces))
        return fail(error, "bad_rule", "`replaces` must be `stat` or `nothing`");
    return !rule->off || rule->replaces != REPLACES_NOTHING ||
           fail(error, "bad_rule", "a rule that is `off` and replaces nothing has no effect");
}

static bool check_rule(const struct rule *rule, GError **error)
{
    bool limited = limit_is_set(rule->percent) || limit_is_set(rule->absolute) ||
                   limit_is_set(rule->ceiling) || limit_is_set(rule->per_1000_instructions);
    if (rule->off == limited)
        return fail(error, "bad_rule",
                    "it needs either a limit (`percent`, `absolute`, `per_1000_instructions`, "
                    "`ceiling`) or `off`");
    return !rule->beyond_luck || rule->stat == STAT_L1I_MISSES ||
           fail(error, "bad_rule", "`beyond_luck` is only for a rule on `l1i.misses`");
}

static bool read_rule(json_t *given, struct rule *rule, GError **error)
{
    static const char *const names[] = {"benchmark",   "stat",     "percent",
                                        "absolute",    "ceiling",  "also",
                                        "pin",         "off",      "per_1000_instructions",
                                        "beyond_luck", "replaces", NULL};
    if (!json_is_object(given))
        return fail(error, "bad_rule", "it must be an object");
    const char *name;
    json_t *value;
    json_object_foreach (given, name, value)
        if (!g_strv_contains(names, name))
            return fail(error, "bad_rule",
                        "%s is none of benchmark, stat, percent, absolute, per_1000_instructions, "
                        "ceiling, also, beyond_luck, pin, off and replaces",
                        phrase_name(name).text);
    return read_stat(given, &rule->stat, error) &&
           read_limit(given, "percent", &rule->percent, error) &&
           read_limit(given, "absolute", &rule->absolute, error) &&
           read_limit(given, "ceiling", &rule->ceiling, error) &&
           read_also(body_member(given, "also"), rule, error) &&
           read_text(given, "benchmark", rule->benchmark, error) &&
           read_text(given, "pin", rule->pin, error) &&
           read_limit(given, "per_1000_instructions", &rule->per_1000_instructions, error) &&
           read_switch(given, "beyond_luck", &rule->beyond_luck, error) &&
           read_switch(given, "off", &rule->off, error) && read_reach(given, rule, error) &&
           check_rule(rule, error);
}

GArray *read_rules(const struct project *project, const json_t *given, GError **error)
{
    if (!json_is_array(given) || json_array_size(given) > RULES_MAX) {
        error_set(error, "bad_rule", "`rules` must be a list of at most %d rules.", RULES_MAX);
        return NULL;
    }
    g_autoptr(GArray) rules = rules_new();
    for (size_t i = 0; i < json_array_size(given); i++) {
        struct rule rule = rule_on(STAT_L1I_MISSES);
        if (!read_rule(json_array_get(given, i), &rule, error)) {
            g_prefix_error(error, "Rule %zu: ", i + 1);
            return NULL;
        }
        if (*rule.pin) {
            g_autofree char *pin = body_commit(project, "pin", rule.pin, error);
            if (!pin)
                return NULL;
            g_strlcpy(rule.pin, pin, sizeof rule.pin);
        }
        g_array_append_val(rules, rule);
    }
    return g_steal_pointer(&rules);
}
