#include "server/store/rules.h"

static json_t *limit_to_json(double limit)
{
    return limit_is_set(limit) ? json_real(limit) : NULL;
}

json_t *rule_to_columns(const struct rule *rule)
{
    return json_pack("{ss* ss* ss so* so* so* ss* so* sb so* sb ss*}", "benchmark",
                     *rule->benchmark ? rule->benchmark : NULL, "pin",
                     *rule->pin ? rule->pin : NULL, "stat", stat_name(rule->stat), "percent",
                     limit_to_json(rule->percent), "absolute", limit_to_json(rule->absolute),
                     "ceiling", limit_to_json(rule->ceiling), "also_stat",
                     limit_is_set(rule->also_percent) ? stat_name(rule->also_stat) : NULL,
                     "also_percent", limit_to_json(rule->also_percent), "off", rule->off,
                     "per_1000_instructions", limit_to_json(rule->per_1000_instructions),
                     "beyond_luck", rule->beyond_luck, "replaces", rule_reach_name(rule->replaces));
}

/* A column that is null has no member. */
struct rule rule_from_columns(const json_t *columns)
{
    struct rule rule = rule_on(STAT_INSTRUCTIONS);
    const char *benchmark = "", *pin = "", *stat = "", *also_stat = "";
    int off = false, beyond_luck = false;
    json_unpack((json_t *)columns, "{s?s s?s ss s?F s?F s?F s?s s?F sb s?F s?b}", "benchmark",
                &benchmark, "pin", &pin, "stat", &stat, "percent", &rule.percent, "absolute",
                &rule.absolute, "ceiling", &rule.ceiling, "also_stat", &also_stat, "also_percent",
                &rule.also_percent, "off", &off, "per_1000_instructions",
                &rule.per_1000_instructions, "beyond_luck", &beyond_luck);
    g_strlcpy(rule.benchmark, benchmark, sizeof rule.benchmark);
    g_strlcpy(rule.pin, pin, sizeof rule.pin);
    stat_named(stat, &rule.stat);
    stat_named(also_stat, &rule.also_stat);
    rule_reach_named(json_string_value(json_object_get(columns, "replaces")), &rule.replaces);
    rule.off = off;
    rule.beyond_luck = beyond_luck;
    return rule;
}

GArray *rules_load(int64_t project_id, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error,
                                        "SELECT json_strip_nulls(to_json(rules)) AS columns"
                                        " FROM rules WHERE project_id = $1 ORDER BY position",
                                        db_int(project_id));
    if (!rows)
        return NULL;
    GArray *rules = rules_new();
    for (int row = 0; row < PQntuples(rows); row++) {
        g_autoptr(json_t) columns = db_get_json(rows, row, "columns");
        struct rule rule = rule_from_columns(columns);
        g_array_append_val(rules, rule);
    }
    return rules;
}

bool rules_store(int64_t project_id, const GArray *rules, GError **error)
{
    g_autoptr(json_t) rows = json_array();
    for (guint i = 0; i < rules->len; i++)
        json_array_append_new(rows, rule_to_columns(&g_array_index(rules, struct rule, i)));

    g_autoptr(db_transaction) transaction = db_begin(error);
    return transaction &&
           db_run(error, "SELECT FROM projects WHERE id = $1 FOR NO KEY UPDATE",
                  db_int(project_id)) &&
           db_run(error, "DELETE FROM rules WHERE project_id = $1", db_int(project_id)) &&
           db_run(
               error,
               "INSERT INTO rules (project_id, position, benchmark, stat, percent, absolute,"
               "  ceiling, also_stat, also_percent, pin, off, per_1000_instructions, beyond_luck,"
               "  replaces)"
               " SELECT $1, ordinality, benchmark, stat, percent, absolute,"
               "  ceiling, also_stat, also_percent, pin, off, per_1000_instructions, beyond_luck,"
               "  replaces FROM jsonb_populate_recordset(NULL::rules, $2) WITH ORDINALITY",
               db_int(project_id), db_json(rows)) &&
           db_commit(transaction, error);
}
