#include "server/gate/coverage.h"

#include "common/util/likeness.h"
#include "server/core/rule_scope.h"
#include "server/store/history.h"
#include "server/store/rules.h"

struct phrase coverage_suggest(const char *name, const GPtrArray *known)
{
    const char *nearest = NULL;
    double best = NAMES_ALIKE;
    for (guint i = 0; i < known->len; i++) {
        double likeness = names_likeness(name, known->pdata[i]);
        if (likeness > best) {
            best = likeness;
            nearest = known->pdata[i];
        }
    }
    return nearest ? phrase_format(" Did you mean %s?", phrase_name(nearest).text)
                   : (struct phrase){""};
}

GPtrArray *coverage_known_names(int64_t project_id, GError **error)
{
    g_autoptr(GArray) benchmarks = history_benchmarks(
        project_id, &(struct benchmark_filter){.limit = COVERAGE_MAX_BENCHMARKS}, error);
    GPtrArray *known =
        benchmarks ? history_suites(project_id, COVERAGE_MAX_BENCHMARKS, error) : NULL;
    for (guint i = 0; known && i < benchmarks->len; i++)
        g_ptr_array_add(known, g_strdup(g_array_index(benchmarks, struct benchmark_name, i).name));
    return known;
}

static void warn_of_ceiling(GPtrArray *warnings, const GArray *project_rules, guint index)
{
    const struct rule *rule = &g_array_index(project_rules, struct rule, index);
    if (rule->off || rule_is_relative(rule) || rule->replaces != REPLACES_USUAL)
        return;
    g_autoptr(GArray) others = g_array_remove_index(g_array_copy((GArray *)project_rules), index);
    g_autoptr(GArray) with = rules_for(project_rules, rule->benchmark, NULL);
    g_autoptr(GArray) without = rules_for(others, rule->benchmark, NULL);
    g_autoptr(GArray) lost = rules_without(without, with);
    if (lost->len == 0)
        return;
    g_autofree char *first = rule_describe(&g_array_index(lost, struct rule, 0));
    sentences_add(warnings,
                  "Rule %u is a ceiling, and for %s it switches off this rule%s: %s. To keep both, "
                  "give the ceiling `\"replaces\": \"nothing\"`.",
                  index + 1,
                  *rule->benchmark ? phrase_name(rule->benchmark).text : "every benchmark",
                  lost->len > 1 ? ", among others" : "", first);
}

GPtrArray *coverage_warnings(int64_t project_id, const GArray *project_rules, GError **error)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (guint i = 0; i < project_rules->len; i++)
        if (*g_array_index(project_rules, struct rule, i).benchmark)
            g_ptr_array_add(named, g_array_index(project_rules, struct rule, i).benchmark);
    g_autoptr(GPtrArray) unknown = history_unknown_benchmarks(project_id, named, error);
    g_autoptr(GPtrArray) known = NULL;
    if (!unknown || (unknown->len > 0 && !(known = coverage_known_names(project_id, error))))
        return NULL;

    GPtrArray *warnings = sentences_new();
    for (guint i = 0; i < project_rules->len; i++) {
        const char *name = g_array_index(project_rules, struct rule, i).benchmark;
        if (known && g_ptr_array_find_with_equal_func(unknown, name, g_str_equal, NULL))
            sentences_add(warnings, "Rule %u is for %s, and no commit has such a benchmark.%s",
                          i + 1, phrase_name(name).text, coverage_suggest(name, known).text);
        else
            warn_of_ceiling(warnings, project_rules, i);
    }
    return warnings;
}

static void covered_clear(void *data)
{
    struct covered *covered = data;
    g_free(covered->benchmark);
    g_free(covered->suite);
    g_array_unref(covered->rules);
}

/* Gives the number of rules in force. */
static guint add_benchmark(coverage *self, const struct benchmark_name *named)
{
    const char *name = named->name;
    struct covered covered = {g_strdup(name), g_strdup(named->suite),
                              rules_for(self->project_rules, name, named->suite), false};
    for (guint i = 0; i < self->project_rules->len; i++)
        covered.has_own |=
            g_str_equal(g_array_index(self->project_rules, struct rule, i).benchmark, name);
    g_array_append_val(self->benchmarks, covered);
    return covered.rules->len;
}

/* The name of a suite stands for its cases. */
static GArray *list_names(int64_t project_id, const struct coverage_query *query, GError **error)
{
    struct benchmark_filter filter = {query->after, query->limit + 1, query->benchmark, false};
    g_autoptr(GArray) names = history_benchmarks(project_id, &filter, error);
    if (names && names->len == 0 && query->benchmark)
        return history_benchmark(project_id, query->benchmark, error);
    return g_steal_pointer(&names);
}

coverage *coverage_load(const struct project *project, const struct coverage_query *query,
                        GError **error)
{
    g_autoptr(coverage) self = g_new0(coverage, 1);
    self->project = project;
    self->benchmarks = g_array_new(FALSE, FALSE, sizeof(struct covered));
    g_array_set_clear_func(self->benchmarks, covered_clear);
    if (!(self->project_rules = rules_load(project->id, error)) ||
        !(self->warnings = coverage_warnings(project->id, self->project_rules, error)))
        return NULL;
    g_autoptr(GArray) names = list_names(project->id, query, error);
    if (!names)
        return NULL;
    for (guint i = 0, rules = 0; i < MIN(names->len, query->limit) && rules < COVERAGE_MAX_RULES;
         i++)
        rules += add_benchmark(self, &g_array_index(names, struct benchmark_name, i));
    self->has_more = self->benchmarks->len < names->len;
    return g_steal_pointer(&self);
}

void coverage_free(coverage *self)
{
    g_array_unref(self->benchmarks);
    g_clear_pointer(&self->project_rules, g_array_unref);
    g_clear_pointer(&self->warnings, g_ptr_array_unref);
    g_free(self);
}
