/* Comparisons and explanations, as JSON. */
#include "server/compare/advice.h"
#include "server/core/cause.h"
#include "server/report/json.h"

static const char *const reason_names[] = {
    [REASON_ADDED] = "added",           [REASON_GREW] = "grew",
    [REASON_RAN_MORE] = "ran_more",     [REASON_REMOVED] = "removed",
    [REASON_SHRANK] = "shrank",         [REASON_RAN_LESS] = "ran_less",
    [REASON_CALLS_MORE] = "calls_more", [REASON_CALLS_LESS] = "calls_less",
    [REASON_OUTLINED] = "outlined",     [REASON_CHANGED] = "changed",
    [REASON_AFFECTED] = "affected",
};

typedef json_t *item_writer(const comparison *changes, const void *item);

static json_t *list_to_json(const comparison *changes, const GArray *items, guint limit,
                            item_writer *write)
{
    json_t *list = json_array();
    for (guint i = 0; i < MIN(items->len, limit); i++)
        json_array_append_new(
            list, write(changes, items->data + i * g_array_get_element_size((GArray *)items)));
    return list;
}

static json_t *function_to_json(const comparison *changes, const void *item)
{
    const struct function_change *function = item;
    json_t *stats = json_object();
    for (size_t i = 0; i < ROW_STATS; i++)
        if (row_stat_ids[i] != STAT_L1I_CODE_MISSES || comparison_knows(changes, row_stat_ids[i]))
            json_object_set_new(stats, stat_name(row_stat_ids[i]),
                                change_to_json(function_change_in(function, row_stat_ids[i])));
    return json_pack("{ss ss ss so ss ss? ss so so so}", "id", function->id, "name", function->name,
                     "short_name", comparison_short_name(changes, function->name), "code_changed",
                     function->code == CODE_UNKNOWN ? json_null()
                                                    : json_boolean(function->code == CODE_CHANGED),
                     "module", function->module, "file", *function->file ? function->file : NULL,
                     "status", function_status_names[function->status], "change",
                     figure_to_json(change_amount(function_change_in(function, STAT_L1I_MISSES))),
                     "size", change_to_json(function->size), "stats", stats);
}

static json_t *suspect_to_json(const comparison *changes, const void *item)
{
    const struct suspect *suspect = item;
    json_t *lines = json_array();
    for (size_t i = 0; i < suspect->line_count; i++)
        json_array_append_new(lines, json_pack("{ss sI}", "file", suspect->lines[i].file, "line",
                                               (json_int_t)suspect->lines[i].line));
    json_t *object = function_to_json(changes, &suspect->function);
    json_object_update_new(object,
                           json_pack("{ss ss so ss? so}", "reason", reason_names[suspect->reason],
                                     "description", advice_reason(changes, suspect).text, "lines",
                                     lines, "callee", suspect->callee, "change_in_libraries",
                                     figure_to_json(suspect->in_libraries)));
    return object;
}

static json_t *path_to_json(struct profile_chain path)
{
    json_t *frames = json_array();
    for (const struct profile_frame *frame = path.frames; frame && frame < path.frames + path.depth;
         frame++)
        json_array_append_new(frames, json_pack("{ss ss ss ss? so sb}", "function", frame->function,
                                                "module", frame->module, "offset", frame->offset,
                                                "file", *frame->file ? frame->file : NULL, "line",
                                                id_to_json((int64_t)frame->line), "inlined",
                                                frame->inlined));
    return frames;
}

static json_t *pair_to_json(G_GNUC_UNUSED const comparison *changes, const void *item)
{
    const struct pair_change *pair = item;
    json_t *object = json_pack(
        "{ss ss ss ss ss sb so so}", "evicted", pair->evicted, "incoming", pair->incoming,
        "evicted_id", pair->evicted_id, "incoming_id", pair->incoming_id, "status",
        pair->is_new ? "new" : "grew", "base_is_bound", base_is_bound(pair), "evicted_path",
        path_to_json(pair->evicted_path), "incoming_path", path_to_json(pair->incoming_path));
    json_object_update_new(object, change_to_json(pair->count));
    return object;
}

static json_t *sites_to_json(double inlined, double called)
{
    return json_pack("{so so}", "inlined", figure_to_json(inlined), "called",
                     figure_to_json(called));
}

static json_t *inlining_to_json(G_GNUC_UNUSED const comparison *changes, const void *item)
{
    const struct inlining_change *edge = item;
    return json_pack("{ss ss ss ss so so}", "caller", edge->caller, "callee", edge->callee,
                     "module", edge->module, "status",
                     is_now_inlined(edge) ? "inlined" : "outlined", "base",
                     sites_to_json(edge->inlined.base, edge->called.base), "head",
                     sites_to_json(edge->inlined.head, edge->called.head));
}

static json_t *findings_to_json(const comparison *changes, enum cause cause, const char *summary,
                                bool advises, guint max_edges)
{
    return json_pack("{ss ss ss so so so so}", "stat", stat_name(changes->stat), "cause",
                     cause_names[cause], "summary", summary, "advice",
                     advises ? texts_to_json(changes->advice) : json_array(), "suspects",
                     list_to_json(changes, changes->suspects, G_MAXUINT, suspect_to_json), "pairs",
                     list_to_json(changes, changes->pairs, G_MAXUINT, pair_to_json), "inlining",
                     list_to_json(changes, changes->inlining, max_edges, inlining_to_json));
}

json_t *explanation_to_json(const comparison *explanation, const int64_t jobs[SIDES])
{
    g_autofree char *summary = cause_describe(&explanation->stats[BASE], &explanation->stats[HEAD]);
    json_t *object = json_pack("{sI sI}", "base_job", (json_int_t)jobs[BASE], "head_job",
                               (json_int_t)jobs[HEAD]);
    json_object_update_new(
        object, findings_to_json(explanation,
                                 cause_of(&explanation->stats[BASE], &explanation->stats[HEAD]),
                                 summary, true, EXPLAINED_EDGES));
    return object;
}

static json_t *placement_to_json(const struct placement_change *placement)
{
    json_t *gap = placement->gap_after ? json_pack("{ss ss so}", "after", placement->gap_after,
                                                   "before", placement->gap_before, "bytes",
                                                   figure_to_json(placement->gap_bytes))
                                       : NULL;
    return json_pack("{si si so?}", "moved", placement->moved, "reordered", placement->reordered,
                     "gap", gap);
}

static json_t *lists_to_json(const comparison *changes)
{
    json_t *evictions = json_object(), *reuse = json_object(), *counts = json_object();
    for (enum level level = 0; level < LEVELS; level++)
        json_object_set_new(
            evictions, level_names[level],
            json_pack("{so so}", "total", change_to_json(changes->eviction_totals[level]), "pairs",
                      list_to_json(changes, changes->evictions[level], G_MAXUINT, pair_to_json)));
    for (enum grain grain = 0; grain < GRAINS; grain++)
        json_object_set_new(reuse, grain_names[grain],
                            json_pack("{so so}", "base",
                                      stats_histogram_to_json(&changes->reuse[BASE][grain]), "head",
                                      stats_histogram_to_json(&changes->reuse[HEAD][grain])));
    for (enum function_status status = 0; status < FUNCTION_STATUSES; status++)
        json_object_set_new(counts, function_status_names[status],
                            json_integer((json_int_t)changes->function_counts[status]));
    return json_pack("{so so so so so so}", "stats",
                     stat_changes_to_json(&changes->stats[BASE], &changes->stats[HEAD]),
                     "placement", placement_to_json(&changes->placement), "evictions", evictions,
                     "reuse", reuse, "function_counts", counts, "functions",
                     list_to_json(changes, changes->functions, G_MAXUINT, function_to_json));
}

static json_t *side_to_json(const measurement *side)
{
    return json_pack("{sI ss ss ss? ss? ss? ss ss ss?}", "job", (json_int_t)side->job, "project",
                     side->project, "benchmark", side->benchmark, "suite", side->suite, "case",
                     side->case_name, "commit", side->commit, "branch", side->branch, "time",
                     time_to_text(side->place.time).text, "message", side->message);
}

json_t *review_to_json(const review *self)
{
    const judgement *shown = self->shown;
    json_t *object =
        json_pack("{ss ss so so sb so so so so so}", "verdict", verdict_names[shown->verdict],
                  "detail", shown->detail, "checks", checks_to_json(shown->checks), "acceptance",
                  acceptance_to_json(shown->acceptance), "judged", review_is_judged(self),
                  "judgement", judgement_brief_to_json(self->stored, self->changes->stat), "notes",
                  texts_to_json(self->notes), "differences", texts_to_json(self->differences),
                  "base", side_to_json(self->sides[BASE]), "head", side_to_json(self->sides[HEAD]));
    json_object_update_new(object, findings_to_json(self->changes, self->cause, self->summary,
                                                    self->advises, G_MAXUINT));
    json_object_set_new(object, "asked_stat", json_string(stat_name(self->changes->asked)));
    json_object_set_new(object, "impact",
                        self->differences->len == 0 ? impact_to_json(shown) : json_null());
    json_object_update_new(object, lists_to_json(self->changes));
    return object;
}
