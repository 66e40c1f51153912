/* The rules in force by scope, and the preview of a change to them, as JSON. */
#include "server/report/json.h"

enum {
    MAX_TURNED = 20, /* benchmarks that are listed for a commit */
};

json_t *rule_group_to_json(const rule_group *group)
{
    static const char *const kinds[] = {[FOR_PROJECT] = "project",
                                        [FOR_SUITE] = "suite",
                                        [FOR_BENCHMARK] = "benchmark",
                                        [FOR_UNKNOWN] = "unknown"};
    const char *name = rule_scope_name(scope_of(group));
    return json_pack("{ss? ss sb so so}", "name", *name ? name : NULL, "kind", kinds[group->kind],
                     "has_own", group->has_own, "rules",
                     rules_in_force_to_json(group->rules, group->suite), "benchmarks",
                     texts_to_json(group->members));
}

static json_t *difference_to_json(const GArray *rules, const GArray *others)
{
    g_autoptr(GArray) rest = rules_without(rules, others);
    return rule_descriptions_to_json(rest);
}

static json_t *effects_to_json(const GPtrArray *groups, const GArray *new_rules)
{
    json_t *list = json_array();
    for (guint i = 0; i < groups->len; i++) {
        const rule_group *group = groups->pdata[i];
        g_autoptr(GArray) after = rules_for(new_rules, group->benchmark, group->suite);
        g_autoptr(json_t) whole = rule_group_to_json(group);
        json_array_append_new(
            list, json_pack("{sO sO so so si}", "name", json_object_get(whole, "name"), "kind",
                            json_object_get(whole, "kind"), "lost",
                            difference_to_json(group->rules, after), "gained",
                            difference_to_json(after, group->rules), "rules", (int)after->len));
    }
    return list;
}

static json_t *commit_to_json(const struct previewed_commit *commit)
{
    const gate *stored = commit->stored;
    json_t *list = json_array();
    for (guint i = 0; i < MIN(commit->turned->len, MAX_TURNED); i++) {
        const struct turned *each = &g_array_index(commit->turned, struct turned, i);
        json_array_append_new(
            list, json_pack("{ss sI ss ss ss ss}", "benchmark", judgement_benchmark(each->stored),
                            "judgement", (json_int_t)each->stored->id, "before",
                            verdict_names[each->stored->verdict], "after",
                            verdict_names[each->proposed->verdict], "detail_before",
                            each->stored->detail, "detail_after", each->proposed->detail));
    }
    return json_pack("{ss ss ss? ss ss si so}", "commit", stored->commit, "branch", stored->branch,
                     "message", gate_message(stored), "before", verdict_names[stored->verdict],
                     "after", verdict_names[commit->verdict], "changed", (int)commit->turned->len,
                     "benchmarks", list);
}

json_t *preview_to_json(const preview *self, const GPtrArray *groups, const GArray *new_rules)
{
    json_t *commits = json_array();
    for (guint i = 0; i < self->commits->len; i++)
        json_array_append_new(
            commits, commit_to_json(&g_array_index(self->commits, struct previewed_commit, i)));
    return json_pack("{so si so}", "scopes", effects_to_json(groups, new_rules), "commits_tried",
                     (int)self->commits_tried, "commits", commits);
}
