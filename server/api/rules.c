/* Reading and replacing a project's rules, and which of them are in force. */
#include "server/store/rules.h"

#include "server/api/body.h"
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/core/parse.h"
#include "server/core/phrase.h"
#include "server/http/etag.h"
#include "server/http/reply.h"
#include "server/report/json.h"
#include "server/report/text.h"

static bool reply_rules(struct request *request, const GArray *rules, GError **error)
{
    g_autoptr(GPtrArray) warnings = coverage_warnings(request->project.id, rules, error);
    if (!warnings)
        return false;
    g_autoptr(GArray) defaults = rules_default(), for_cases = rules_default_for_cases();
    g_autoptr(json_t) answer =
        json_pack("{so so so s{so so so} so}", "rules", rules_to_json(rules), "default",
                  rules_to_json(defaults), "default_for_cases", rules_to_json(for_cases),
                  "descriptions", "rules", rule_descriptions_to_json(rules), "default",
                  rule_descriptions_to_json(defaults), "default_for_cases",
                  rule_descriptions_to_json(for_cases), "warnings", texts_to_json(warnings));
    reply_json(request, 200, answer);
    etag_set(request, json_object_get(answer, "rules"));
    return true;
}

bool get_rules(struct request *request, GError **error)
{
    g_autoptr(GArray) rules = rules_load(request->project.id, error);
    return rules && reply_rules(request, rules, error);
}

static char *next_page(const struct request *request, const coverage *page)
{
    g_autofree char *project = g_uri_escape_string(request->project.name, NULL, false);
    g_autofree char *path = g_strconcat("/projects/", project, "/rules/effective", NULL);
    return query_next_page(
        request, path, "after",
        g_array_index(page->benchmarks, struct covered, page->benchmarks->len - 1).benchmark);
}

bool get_effective_rules(struct request *request, GError **error)
{
    static const char *const formats[] = {"json", "text", NULL};
    int as_text = false;
    const char *after = request_query(request, "after");
    g_autofree char *benchmark = NULL;
    struct coverage_query query = {.after = after ? after : "", .limit = COVERAGE_MAX_BENCHMARKS};
    if (!query_format(request, formats, &as_text, error) ||
        !query_name(request, "benchmark", parse_benchmark, &benchmark, error) ||
        !query_int(request, "limit", 1, COVERAGE_MAX_BENCHMARKS, &query.limit, error))
        return false;
    query.benchmark = benchmark;
    g_autoptr(coverage) page = coverage_load(&request->project, &query, error);
    if (!page)
        return false;
    g_autofree char *next = page->has_more ? next_page(request, page) : NULL;
    if (as_text) {
        g_autofree char *text = report_coverage(page, next);
        return reply_text(request, 200, TYPE_TEXT, text);
    }
    g_autoptr(json_t) json = coverage_to_json(page, next);
    return reply_json(request, 200, json);
}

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
    static const char *const names[] = {"benchmark",   "stat",    "percent",
                                        "absolute",    "ceiling", "also",
                                        "pin",         "off",     "per_1000_instructions",
                                        "beyond_luck", NULL};
    if (!json_is_object(given))
        return fail(error, "bad_rule", "it must be an object");
    const char *name;
    json_t *value;
    json_object_foreach (given, name, value)
        if (!g_strv_contains(names, name))
            return fail(error, "bad_rule",
                        "%s is none of benchmark, stat, percent, absolute, per_1000_instructions, "
                        "ceiling, also, beyond_luck, pin and off",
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
           read_switch(given, "off", &rule->off, error) && check_rule(rule, error);
}

static GArray *read_rules(const json_t *given, GError **error)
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
        g_array_append_val(rules, rule);
    }
    return g_steal_pointer(&rules);
}

static bool replace_rules(struct request *request, const GArray *rules, GError **error)
{
    g_autoptr(db_transaction) transaction = db_begin(error);
    g_autoptr(GArray) old = transaction && project_hold(&request->project, error)
                                ? rules_load(request->project.id, error)
                                : NULL;
    g_autoptr(json_t) state = old ? rules_to_json(old) : NULL;
    return old && etag_check(request, state, "rules", error) &&
           rules_store(request->project.id, rules, error) && db_commit(transaction, error);
}

bool put_rules(struct request *request, GError **error)
{
    /* The others are let through so that what GET gave can be edited and sent back. */
    static const char *const names[] = {"rules",        "default",  "default_for_cases",
                                        "descriptions", "warnings", NULL};
    g_autoptr(json_t) body = body_check_members(request_json(request, error), names, error);
    g_autoptr(GArray) rules = body ? read_rules(body_member(body, "rules"), error) : NULL;
    if (!rules)
        return false;
    for (guint i = 0; i < rules->len; i++) {
        struct rule *rule = &g_array_index(rules, struct rule, i);
        if (!*rule->pin)
            continue;
        g_autofree char *pin = body_commit(&request->project, "pin", rule->pin, error);
        if (!pin)
            return false;
        g_strlcpy(rule->pin, pin, sizeof rule->pin);
    }
    return replace_rules(request, rules, error) && reply_rules(request, rules, error);
}
