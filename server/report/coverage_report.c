/* The rules in force for each benchmark, as JSON and as text. */
#include "server/report/document.h"
#include "server/report/json.h"
#include "server/report/text.h"

static const char *source_of(const struct rule *rule, const char *suite)
{
    if (*rule->benchmark)
        return g_strcmp0(rule->benchmark, suite) == 0 ? "suite" : "benchmark";
    return rule->is_default ? "default" : "project";
}

json_t *rules_in_force_to_json(const GArray *in_force, const char *suite)
{
    g_autoptr(json_t) rules = rules_to_json(in_force);
    g_autoptr(json_t) descriptions = rule_descriptions_to_json(in_force);
    json_t *list = json_array();
    for (guint i = 0; i < in_force->len; i++)
        json_array_append_new(
            list, json_pack("{sO sO ss}", "rule", json_array_get(rules, i), "description",
                            json_array_get(descriptions, i), "source",
                            source_of(&g_array_index(in_force, struct rule, i), suite)));
    return list;
}

static json_t *covered_to_json(const struct covered *covered)
{
    return json_pack("{ss ss? so}", "name", covered->benchmark, "suite", covered->suite, "rules",
                     rules_in_force_to_json(covered->rules, covered->suite));
}

json_t *coverage_to_json(const coverage *self, const char *next)
{
    json_t *benchmarks = json_array();
    for (guint i = 0; i < self->benchmarks->len; i++)
        json_array_append_new(benchmarks,
                              covered_to_json(&g_array_index(self->benchmarks, struct covered, i)));
    return json_pack("{so so ss?}", "benchmarks", benchmarks, "warnings",
                     texts_to_json(self->warnings), "next", next);
}

static void write_rules(struct document *document, const char *suite, const GArray *rules)
{
    g_autoptr(GPtrArray) sentences = sentences_new();
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *rule = &g_array_index(rules, struct rule, i);
        g_autofree char *description = rule_describe(rule);
        sentences_add(sentences, "%s (%s rule).", description, source_of(rule, suite));
    }
    if (rules->len == 0)
        sentences_add(sentences, "No rule is in force, so no change can be a regression.");
    document_list(document, sentences);
}

/* The benchmarks that no rule names all have the same rules, which are written once. */
static void write_the_rest(struct document *document, const coverage *self)
{
    g_autoptr(GPtrArray) names = sentences_new();
    for (guint i = 0; i < self->benchmarks->len; i++) {
        const struct covered *covered = &g_array_index(self->benchmarks, struct covered, i);
        if (!covered->has_own && !covered->suite)
            sentences_add(names, "%s", phrase_name(covered->benchmark).text);
    }
    if (names->len == 0 && self->benchmarks->len > 0)
        return;
    g_autoptr(GArray) rules = rules_for(self->project_rules, "", NULL);
    document_heading(document, 2, "Benchmarks with no rules of their own");
    write_rules(document, NULL, rules);
    if (names->len > 0)
        document_paragraph(document, "These apply to:");
    document_list(document, names);
}

char *report_coverage(const coverage *self, const char *next)
{
    struct document document = document_begin(false, "");
    document_heading(&document, 1, "The rules in force in %s",
                     phrase_name(self->project->name).text);
    for (guint i = 0; i < self->warnings->len; i++)
        document_paragraph(&document, "Warning: %s", (const char *)self->warnings->pdata[i]);
    g_autoptr(GHashTable) suites = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < self->benchmarks->len; i++) {
        const struct covered *covered = &g_array_index(self->benchmarks, struct covered, i);
        if (covered->has_own)
            document_heading(&document, 2, "Benchmark %s", phrase_name(covered->benchmark).text);
        else if (covered->suite && g_hash_table_add(suites, covered->suite))
            document_heading(&document, 2, "Cases of %s with no rules of their own",
                             phrase_name(covered->suite).text);
        else
            continue;
        write_rules(&document, covered->suite, covered->rules);
    }
    write_the_rest(&document, self);
    if (next)
        document_paragraph(&document, "More benchmarks follow at %s", next);
    return document_end(&document, NULL, NULL);
}
