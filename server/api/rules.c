/* Reading and changing a project's rules, and which of them are in force. */
#include "server/store/rules.h"

#include "server/api/body.h"
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/api/rule_reader.h"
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

/* Call it in a transaction, which then keeps the rules as they are. */
static GArray *load_unchanged(struct request *request, GError **error)
{
    g_autoptr(GArray) rules =
        project_hold(&request->project, error) ? rules_load(request->project.id, error) : NULL;
    g_autoptr(json_t) state = rules ? rules_to_json(rules) : NULL;
    return rules && etag_check(request, state, "rules", error) ? g_steal_pointer(&rules) : NULL;
}

bool put_rules(struct request *request, GError **error)
{
    /* The others are let through so that what GET gave can be edited and sent back. */
    static const char *const names[] = {"rules",        "default",  "default_for_cases",
                                        "descriptions", "warnings", NULL};
    g_autoptr(json_t) body = body_check_members(request_json(request, error), names, error);
    g_autoptr(GArray) rules =
        body ? read_rules(&request->project, body_member(body, "rules"), error) : NULL;
    g_autoptr(db_transaction) transaction = rules ? db_begin(error) : NULL;
    g_autoptr(GArray) old = transaction ? load_unchanged(request, error) : NULL;
    return old && rules_store(request->project.id, rules, error) && db_commit(transaction, error) &&
           reply_rules(request, rules, error);
}

bool get_rule_scopes(struct request *request, GError **error)
{
    int64_t project_id = request->project.id;
    g_autofree char *name = NULL;
    g_autoptr(GArray) rules = query_name(request, "benchmark", parse_benchmark, &name, error)
                                  ? rules_load(project_id, error)
                                  : NULL;
    g_autoptr(GPtrArray) warnings = rules ? coverage_warnings(project_id, rules, error) : NULL;
    if (!warnings)
        return false;
    bool has_more = false;
    g_autoptr(GPtrArray) groups = name ? NULL : scopes_list(project_id, rules, &has_more, error);
    g_autoptr(rule_group) only = name ? scope_find(project_id, rules, name, error) : NULL;
    if (!groups && !only)
        return false;
    json_t *list = json_array();
    for (guint i = 0; i < (only ? 1 : groups->len); i++)
        json_array_append_new(list, rule_group_to_json(only ? only : groups->pdata[i]));
    g_autoptr(json_t) answer = json_pack("{so sb so}", "scopes", list, "has_more", has_more,
                                         "warnings", texts_to_json(warnings));
    g_autoptr(json_t) state = rules_to_json(rules);
    reply_json(request, 200, answer);
    etag_set(request, state);
    return true;
}

/* A rule may name the scope or its suite, so that those in force can be sent back as they came. */
static bool check_in_force(const GArray *wanted, const rule_group *scope, GError **error)
{
    for (guint i = 0; i < wanted->len; i++) {
        const struct rule *rule = &g_array_index(wanted, struct rule, i);
        if (rule->off)
            return fail(error, "bad_rule", "Rule %u is `off`. Leave it out of `in_force` instead.",
                        i + 1);
        if (*rule->benchmark && !g_str_equal(rule->benchmark, scope->benchmark) &&
            g_strcmp0(rule->benchmark, scope->suite) != 0)
            return fail(error, "bad_rule",
                        "Rule %u is for %s, and this change is not. Give that name as `benchmark`, "
                        "beside `in_force`.",
                        i + 1, phrase_name(rule->benchmark).text);
    }
    return true;
}

/* Gives `old` with the change that the body asks for, and sets `scope` to what that is for. */
static GArray *change_as_asked(const struct request *request, const GArray *old, rule_group **scope,
                               GError **error)
{
    static const char *const names[] = {"benchmark", "in_force", "inherit", NULL};
    g_autoptr(json_t) body = body_check_members(request_json(request, error), names, error);
    if (!body)
        return NULL;
    const json_t *given = body_member(body, "in_force"), *named = body_member(body, "benchmark");
    if (json_is_true(body_member(body, "inherit")) == (given != NULL) ||
        (given && !json_is_array(given))) {
        error_set(error, "bad_rule", "Give either a list of rules as `in_force`, or `inherit`.");
        return NULL;
    }
    g_autofree char *name =
        named ? parse_benchmark("benchmark", json_is_string(named) ? json_string_value(named) : "",
                                error)
              : g_strdup("");
    g_autoptr(GArray) wanted = NULL;
    if (!name || !(*scope = scope_find(request->project.id, old, name, error)) ||
        (given && !(wanted = read_rules(&request->project, given, error))) ||
        (wanted && !check_in_force(wanted, *scope, error)))
        return NULL;
    g_autoptr(GArray) rules = rules_put_in_force(old, scope_of(*scope), wanted);
    if (rules->len <= RULES_MAX)
        return g_steal_pointer(&rules);
    error_set(error, "bad_rule", "The project would have %u rules, and may have %d.", rules->len,
              RULES_MAX);
    return NULL;
}

bool patch_rules(struct request *request, GError **error)
{
    g_autoptr(db_transaction) transaction = db_begin(error);
    g_autoptr(GArray) old = transaction ? load_unchanged(request, error) : NULL;
    g_autoptr(rule_group) scope = NULL;
    g_autoptr(GArray) rules = old ? change_as_asked(request, old, &scope, error) : NULL;
    return rules && rules_store(request->project.id, rules, error) &&
           db_commit(transaction, error) && reply_rules(request, rules, error);
}

/* The scope, and the narrower ones that a change to it may reach. */
static GPtrArray *groups_within(int64_t project_id, const GArray *rules, rule_group **scope,
                                GError **error)
{
    GPtrArray *groups = scopes_list(project_id, rules, &(bool){false}, error);
    if (!groups)
        return NULL;
    const rule_group *wide = *scope;
    for (guint i = groups->len; i-- > 0;) {
        const rule_group *each = groups->pdata[i];
        bool narrower = wide->kind == FOR_PROJECT ? each->kind != FOR_PROJECT
                                                  : wide->kind == FOR_SUITE && *each->benchmark &&
                                                        g_strcmp0(each->suite, wide->suite) == 0;
        if (!narrower)
            g_ptr_array_remove_index(groups, i);
    }
    g_ptr_array_insert(groups, 0, g_steal_pointer(scope));
    return groups;
}

bool post_rules_preview(struct request *request, GError **error)
{
    g_autoptr(GArray) old = rules_load(request->project.id, error);
    g_autoptr(json_t) state = old ? rules_to_json(old) : NULL;
    if (!old || !etag_check(request, state, "rules", error))
        return false;
    g_autoptr(rule_group) scope = NULL;
    g_autoptr(GArray) rules = change_as_asked(request, old, &scope, error);
    g_autoptr(GPtrArray) groups =
        rules ? groups_within(request->project.id, old, &scope, error) : NULL;
    g_autoptr(preview) tried = groups ? preview_rules(&request->project, old, rules, error) : NULL;
    if (!tried)
        return false;
    g_autoptr(json_t) answer = preview_to_json(tried, groups, rules);
    return reply_json(request, 200, answer);
}
