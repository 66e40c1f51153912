#include "server/gate/scopes.h"

#include "server/core/phrase.h"
#include "server/gate/coverage.h"
#include "server/store/history.h"

static bool is_named(const GArray *rules, const char *name)
{
    for (guint i = 0; i < rules->len; i++)
        if (g_str_equal(g_array_index(rules, struct rule, i).benchmark, name))
            return true;
    return false;
}

static rule_group *group_new(enum scope_kind kind, struct rule_scope scope, const GArray *rules)
{
    rule_group *self = g_new(rule_group, 1);
    *self = (rule_group){kind,
                         g_strdup(scope.benchmark),
                         g_strdup(scope.suite),
                         rules_for(rules, scope.benchmark, scope.suite),
                         is_named(rules, rule_scope_name(scope)),
                         g_ptr_array_new_with_free_func(g_free)};
    return self;
}

static rule_group *group_of_benchmark(int64_t project_id, const GArray *rules, const char *name,
                                      GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (char *)name);
    g_autoptr(GPtrArray) unknown = history_unknown_benchmarks(project_id, names, error);
    g_autoptr(GArray) found = unknown ? history_benchmark(project_id, name, error) : NULL;
    if (!found)
        return NULL;
    struct rule_scope scope = {name, g_array_index(found, struct benchmark_name, 0).suite};
    return group_new(unknown->len > 0 ? FOR_UNKNOWN : FOR_BENCHMARK, scope, rules);
}

rule_group *scope_find(int64_t project_id, const GArray *project_rules, const char *name,
                       GError **error)
{
    if (!*name)
        return group_new(FOR_PROJECT, (struct rule_scope){"", NULL}, project_rules);
    g_autoptr(GPtrArray) suites = history_suites(project_id, SCOPES_MAX_BENCHMARKS, error);
    if (!suites)
        return NULL;
    if (g_ptr_array_find_with_equal_func(suites, name, g_str_equal, NULL))
        return group_new(FOR_SUITE, (struct rule_scope){"", name}, project_rules);
    g_autoptr(rule_group) group = group_of_benchmark(project_id, project_rules, name, error);
    if (!group || group->kind != FOR_UNKNOWN || group->has_own)
        return g_steal_pointer(&group);
    g_autoptr(GPtrArray) known = coverage_known_names(project_id, error);
    if (known)
        error_set(error, "bad_rule", "No commit has a benchmark or a suite called %s.%s",
                  phrase_name(name).text, coverage_suggest(name, known).text);
    return NULL;
}

static void add_group(GPtrArray *groups, GHashTable *by_name, rule_group *group)
{
    g_ptr_array_add(groups, group);
    g_hash_table_insert(by_name, (char *)rule_scope_name(scope_of(group)), group);
}

GPtrArray *scopes_list(int64_t project_id, const GArray *project_rules, bool *has_more,
                       GError **error)
{
    g_autoptr(GPtrArray) suites = history_suites(project_id, SCOPES_MAX_SUITES, error);
    struct benchmark_filter filter = {.limit = SCOPES_MAX_BENCHMARKS + 1};
    g_autoptr(GArray) names = suites ? history_benchmarks(project_id, &filter, error) : NULL;
    if (!names)
        return NULL;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)rule_group_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    add_group(groups, by_name,
              group_new(FOR_PROJECT, (struct rule_scope){"", NULL}, project_rules));
    for (guint i = 0; i < suites->len; i++)
        add_group(groups, by_name,
                  group_new(FOR_SUITE, (struct rule_scope){"", suites->pdata[i]}, project_rules));
    for (guint i = 0; i < project_rules->len; i++) {
        const char *name = g_array_index(project_rules, struct rule, i).benchmark;
        if (g_hash_table_contains(by_name, name))
            continue;
        rule_group *group = scope_find(project_id, project_rules, name, error);
        if (!group)
            return NULL;
        add_group(groups, by_name, group);
    }

    *has_more = names->len > SCOPES_MAX_BENCHMARKS;
    for (guint i = 0; i < MIN(names->len, SCOPES_MAX_BENCHMARKS); i++) {
        const struct benchmark_name *each = &g_array_index(names, struct benchmark_name, i);
        rule_group *group = g_hash_table_lookup(by_name, each->name);
        if (!group)
            group = g_hash_table_lookup(by_name, each->suite ? each->suite : "");
        if (group)
            g_ptr_array_add(group->members, g_strdup(each->name));
        *has_more |= !group;
    }
    return g_steal_pointer(&groups);
}

void rule_group_free(rule_group *self)
{
    g_free(self->benchmark);
    g_free(self->suite);
    g_array_unref(self->rules);
    g_ptr_array_unref(self->members);
    g_free(self);
}
