/* Rules, acceptances, judgements and the gate, as JSON. */
#include "server/core/cause.h"
#include "server/core/impact.h"
#include "server/report/gaps_report.h"
#include "server/report/json.h"
#include "server/report/links.h"

static json_t *rule_to_json(const struct rule *rule)
{
    json_t *also = limit_is_set(rule->also_percent)
                       ? json_pack("{ss so}", "stat", stat_name(rule->also_stat), "percent",
                                   figure_to_json(rule->also_percent))
                       : NULL;
    return json_pack("{ss? ss so so so so? ss? sb so sb ss*}", "benchmark",
                     *rule->benchmark ? rule->benchmark : NULL, "stat", stat_name(rule->stat),
                     "percent", figure_to_json(rule->percent), "absolute",
                     figure_to_json(rule->absolute), "ceiling", figure_to_json(rule->ceiling),
                     "also", also, "pin", *rule->pin ? rule->pin : NULL, "off", rule->off,
                     "per_1000_instructions", figure_to_json(rule->per_1000_instructions),
                     "beyond_luck", rule->beyond_luck, "replaces", rule_reach_name(rule->replaces));
}

static json_t *description_of(const struct rule *rule)
{
    g_autofree char *description = rule_describe(rule);
    return json_string(description);
}

json_t *rules_to_json(const GArray *rules)
{
    json_t *list = json_array();
    for (guint i = 0; i < rules->len; i++)
        json_array_append_new(list, rule_to_json(&g_array_index(rules, struct rule, i)));
    return list;
}

json_t *rule_descriptions_to_json(const GArray *rules)
{
    json_t *list = json_array();
    for (guint i = 0; i < rules->len; i++)
        json_array_append_new(list, description_of(&g_array_index(rules, struct rule, i)));
    return list;
}

json_t *acceptance_to_json(const acceptance *accepted)
{
    if (!accepted)
        return json_null();
    json_t *stats = json_object();
    for (enum stat_id stat = 0; stat < STATS; stat++)
        if (accepted->stats.known[stat])
            json_object_set_new(stats, stat_name(stat),
                                figure_to_json(accepted->stats.value[stat]));
    return json_pack("{sI so ss ss? ss ss so ss ss ss ss ss? ss? so}", "id",
                     (json_int_t)accepted->id, "judgement", id_to_json(accepted->judgement),
                     "benchmark", accepted->benchmark, "suite", accepted->suite, "branch",
                     accepted->branch, "commit", accepted->commit, "job", id_to_json(accepted->job),
                     "by", accepted->by, "token", accepted->token, "reason", accepted->reason,
                     "created_at", time_to_text(accepted->created_at).text, "revoked_at",
                     accepted->revoked_by ? time_to_text(accepted->revoked_at).text : NULL,
                     "revoked_by", accepted->revoked_by, "stats", stats);
}

json_t *acceptances_to_json(const GPtrArray *acceptances)
{
    json_t *list = json_array();
    for (guint i = 0; i < acceptances->len; i++)
        json_array_append_new(list, acceptance_to_json(acceptances->pdata[i]));
    return list;
}

static json_t *check_to_json(const struct check *check)
{
    if (!check)
        return json_null();
    json_t *object = json_pack(
        "{so so ss so sI}", "rule", rule_to_json(&check->rule), "description",
        description_of(&check->rule), "outcome", check_outcome_names[check->outcome], "base_job",
        id_to_json(check->jobs[BASE]), "head_job", (json_int_t)check->jobs[HEAD]);
    /* Without a base, every figure but the head's is null. */
    json_object_update_new(
        object, change_to_json((struct change){check->jobs[BASE] ? check->change.base : NAN,
                                               check->change.head}));
    return object;
}

json_t *checks_to_json(const GArray *checks)
{
    json_t *list = json_array();
    for (guint i = 0; i < checks->len; i++)
        json_array_append_new(list, check_to_json(&g_array_index(checks, struct check, i)));
    return list;
}

static json_t *baseline_to_json(const struct baseline *baseline)
{
    const measurement *found = baseline->measurement;
    if (!found)
        return json_null();
    return json_pack("{sI ss ss ss si so}", "job", (json_int_t)found->job, "commit", found->commit,
                     "branch", found->branch, "source", baseline_source_names[baseline->source],
                     "skipped", (int)baseline->skipped, "skipped_commits",
                     texts_to_json(baseline->skipped_commits));
}

json_t *impact_to_json(const judgement *judged)
{
    struct impact impact = impact_of(judged);
    if (!impact.known)
        return json_null();
    return json_pack("{so ss ss?}", "run_time_percent", figure_to_json(impact.run_time_percent),
                     "summary", impact_summary(&impact).text, "warning",
                     impact.warns ? impact_warning(&impact).text : NULL);
}

json_t *judgement_outline_to_json(const judgement *self)
{
    const measurement *own = self->judged, *base = self->compared[BASE],
                      *head = self->compared[HEAD];
    const struct check *check = judgement_main_check(self);
    return json_pack(
        "{so ss ss? ss? ss? ss? ss? so so ss? ss ss? ss so so so so ss? so}", "id",
        id_to_json(self->id), "benchmark", judgement_benchmark(self), "suite",
        judgement_subject(self)->suite, "case", judgement_subject(self)->case_name, "commit",
        own ? own->commit : NULL, "branch", own ? own->branch : NULL, "time",
        own ? time_to_text(own->place.time).text : NULL, "job", id_to_json(own ? own->job : 0),
        "superseded_by", id_to_json(self->superseded_by), "asked_base", self->asked_base, "verdict",
        verdict_names[self->verdict], "headline", check ? check_headline(check).text : NULL,
        "detail", self->detail, "check", check_to_json(check), "baseline",
        baseline_to_json(&self->baseline), "base_job", id_to_json(base ? base->job : 0), "head_job",
        id_to_json(base ? head->job : 0), "cause",
        base ? cause_names[cause_between(base, head)] : NULL, "acceptance",
        acceptance_to_json(self->acceptance));
}

json_t *judgement_brief_to_json(const judgement *judged, enum stat_id stat)
{
    if (!judged)
        return json_null();
    const measurement *base = judged->compared[BASE], *head = judged->compared[HEAD];
    json_t *object = judgement_outline_to_json(judged);
    json_object_set_new(object, "change",
                        base && base->stats.known[stat] && head->stats.known[stat]
                            ? change_to_json(stats_change(&base->stats, &head->stats, stat))
                            : json_null());
    return object;
}

json_t *judgement_to_json(const judgement *judged, const comparison *explanation)
{
    const measurement *base = judged->compared[BASE], *head = judged->compared[HEAD];
    g_autofree char *summary = base ? cause_describe_between(base, head) : NULL;
    int64_t jobs[SIDES];
    judgement_main_jobs(judged, jobs);
    json_t *object = judgement_outline_to_json(judged);
    json_object_update_new(
        object,
        json_pack("{ss? so so so so so?}", "summary", summary, "impact", impact_to_json(judged),
                  "stats", base ? stat_changes_to_json(&base->stats, &head->stats) : json_object(),
                  "checks", checks_to_json(judged->checks), "notes", texts_to_json(judged->notes),
                  "explanation", explanation ? explanation_to_json(explanation, jobs) : NULL));
    return object;
}

json_t *gate_to_json(const gate *self)
{
    json_t *judgements = json_array();
    for (guint i = 0; i < self->judgements->len; i++) {
        const judgement *judged = self->judgements->pdata[i];
        json_array_append_new(judgements,
                              judgement_to_json(judged, gate_explanation(self, judged)));
    }
    g_autofree char *page = link_to_commit(self);
    return json_pack("{ss sb sb ss ss ss ss ss so so so}", "verdict", verdict_names[self->verdict],
                     "passed", verdict_passes(self->verdict, self->strict), "strict", self->strict,
                     "summary", self->summary, "project", self->project->name, "commit",
                     self->commit, "branch", self->branch, "page", page, "benchmarks", judgements,
                     "set_aside", set_aside_to_json(self), "likely_renames",
                     likely_renames_to_json(self));
}
