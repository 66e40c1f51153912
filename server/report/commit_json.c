/* A commit as its reviewer sees it, and the latest commit of a branch, as JSON. */
#include "server/core/impact.h"
#include "server/report/gaps_report.h"
#include "server/report/json.h"

static json_t *outline_to_json(const gate *self)
{
    json_t *counts = json_object();
    for (guint i = 0; i < self->judgements->len; i++) {
        const char *name = verdict_names[((judgement *)self->judgements->pdata[i])->verdict];
        json_int_t count = json_integer_value(json_object_get(counts, name));
        json_object_set_new(counts, name, json_integer(count + 1));
    }
    int accepted = 0;
    for (guint i = 0; i < self->judgements->len; i++) {
        const judgement *each = self->judgements->pdata[i];
        accepted += each->acceptance && each->verdict == VERDICT_PASS;
    }
    return json_pack("{ss ss ss? ss ss ss so si}", "commit", self->commit, "branch", self->branch,
                     "message", gate_message(self), "time",
                     time_to_text(self->newest->place.time).text, "verdict",
                     verdict_names[self->verdict], "summary", self->summary, "verdicts", counts,
                     "accepted", accepted);
}

/* An acceptance covers these too, although the headline is of one rule alone. */
static json_t *also_broken_to_json(const judgement *judged)
{
    json_t *headlines = json_array();
    const struct check *main_check = judgement_main_check(judged);
    for (guint i = 0; i < judged->checks->len; i++) {
        const struct check *check = &g_array_index(judged->checks, struct check, i);
        if (check != main_check && check->outcome == CHECK_BROKEN)
            json_array_append_new(headlines, json_string(check_headline(check).text));
    }
    return headlines;
}

static json_t *row_to_json(const judgement *judged)
{
    struct impact impact = impact_of(judged);
    json_t *changes = json_object();
    if (impact.known) {
        json_object_set_new(changes, stat_name(STAT_L1I_MISSES), change_to_json(impact.misses));
        json_object_set_new(changes, stat_name(STAT_INSTRUCTIONS),
                            change_to_json(impact.instructions));
    }
    if (impact.known && impact.has_code_misses)
        json_object_set_new(changes, stat_name(STAT_L1I_CODE_MISSES),
                            change_to_json(impact.code_misses));
    json_t *row = judgement_outline_to_json(judged);
    json_object_update_new(row, json_pack("{so so so sb}", "notes", texts_to_json(judged->notes),
                                          "stats", changes, "impact", impact_to_json(judged),
                                          "skipped", judgement_was_skipped(judged)));
    json_object_set_new(row, "also_broken", also_broken_to_json(judged));
    return row;
}

json_t *commit_report_to_json(const gate *self)
{
    json_t *rows = json_array();
    for (guint i = 0; i < self->judgements->len; i++)
        json_array_append_new(rows, row_to_json(self->judgements->pdata[i]));
    return json_pack("{so so so so}", "gate", outline_to_json(self), "benchmarks", rows,
                     "set_aside", set_aside_to_json(self), "likely_renames",
                     likely_renames_to_json(self));
}

json_t *branch_to_json(const char *name, const gate *latest)
{
    return json_pack("{ss so?}", "name", name, "gate",
                     latest->newest ? outline_to_json(latest) : NULL);
}
