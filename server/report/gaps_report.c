#include "server/report/gaps_report.h"

#include <inttypes.h>

#include "server/core/comparability.h"
#include "server/report/json.h"

enum {
    MAX_LISTED = 5,
};

static void append_fields(GString *text, const GPtrArray *fields)
{
    for (guint i = 0; i < fields->len; i++) {
        if (i > 0)
            g_string_append(text, i + 1 < fields->len ? ", " : " and ");
        g_string_append_printf(text, "`%s`", (const char *)fields->pdata[i]);
    }
}

static char *describe_set_aside(const struct set_aside *entry)
{
    const judgement *judged = entry->judged;
    const struct check *check = judgement_main_check(judged);
    GString *text = g_string_new(NULL);
    g_string_printf(
        text, "Job %" PRId64 " of %s", judged->judged->job,
        phrase_name(judged->judged->suite ? judged->judged->suite : judgement_benchmark(judged))
            .text);
    if (entry->labels)
        g_string_append_printf(text, " (%s)", phrase_name(entry->labels).text);
    g_string_append_printf(text, " was set aside for job %" PRId64 ", which has the same name but ",
                           judged->superseded_by);
    g_string_append(text, entry->differences->len > 0 ? "other " : "is another build");
    append_fields(text, entry->differences);
    g_string_append_printf(text, ". Its own verdict is `%s`%s%s", verdict_names[judged->verdict],
                           check ? ", with " : "",
                           check ? phrase_in_sentence(check_headline(check)).text : "");
    if (judged->judged->case_name && judged->verdict != VERDICT_PASS)
        g_string_append_printf(text, " in %s", phrase_name(judged->judged->case_name).text);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

/* Such as " Against it, L1i misses rose from 10 to 20 (+100.0%).", if the two compare. */
static struct phrase change_across(const struct likely_rename *rename)
{
    const struct stats *base = &rename->from->stats, *head = &rename->to->stats;
    g_autoptr(GPtrArray) differences =
        differences_between(rename->from->conditions, rename->to->conditions);
    if (differences->len > 0 || !base->known[STAT_L1I_MISSES] || !head->known[STAT_L1I_MISSES])
        return (struct phrase){""};
    return phrase_format(" Between the two, L1i misses %s.",
                         phrase_movement(stats_change(base, head, STAT_L1I_MISSES)).text);
}

static char *describe_rename(const gate *whole, const struct likely_rename *rename)
{
    g_autofree char *project = g_shell_quote(whole->project->name);
    g_autofree char *from = g_shell_quote(rename->from->benchmark);
    g_autofree char *to = g_shell_quote(likely_new_name(rename));
    bool looks_like_flag = *rename->from->benchmark == '-' || *likely_new_name(rename) == '-';
    g_autofree char *command = g_strdup_printf("fetchline rename --project %s %s%s %s", project,
                                               looks_like_flag ? "-- " : "", from, to);
    /* A command that was cut short would do something else. */
    return g_strdup_printf(
        "%s is missing and %s is new.%s If it was renamed, run %s with an admin token, and its "
        "history, rules and baseline follow.",
        phrase_name(rename->from->benchmark).text, phrase_name(likely_new_name(rename)).text,
        change_across(rename).text,
        phrase_name(strlen(command) <= PHRASE_MAX_NAME ? command : "fetchline rename OLD NEW")
            .text);
}

static void count_the_rest(GPtrArray *sentences, guint all, const char *noun)
{
    if (all > MAX_LISTED)
        sentences_add(sentences, "The gate's JSON has %s.",
                      phrase_count(all - MAX_LISTED, noun).text);
}

void write_gaps(struct document *document, const gate *whole)
{
    const GArray *set_aside = whole->gaps->set_aside, *renames = whole->gaps->renames;
    g_autoptr(GPtrArray) sentences = sentences_new();
    for (guint i = 0; i < MIN(set_aside->len, MAX_LISTED); i++)
        g_ptr_array_add(sentences,
                        describe_set_aside(&g_array_index(set_aside, struct set_aside, i)));
    count_the_rest(sentences, set_aside->len, "more such job");
    if (set_aside->len > 0)
        sentences_add(sentences, "Only the newest job of a name counts. To have each leg of a "
                                 "matrix judged, give it its own `--leg`. If a job was sent by "
                                 "mistake, delete it.");
    for (guint i = 0; i < MIN(renames->len, MAX_LISTED); i++)
        g_ptr_array_add(sentences,
                        describe_rename(whole, &g_array_index(renames, struct likely_rename, i)));
    count_the_rest(sentences, renames->len, "more likely rename");
    document_list(document, sentences);
}

json_t *set_aside_to_json(const gate *whole)
{
    json_t *list = json_array();
    for (guint i = 0; i < whole->gaps->set_aside->len; i++) {
        const struct set_aside *entry = &g_array_index(whole->gaps->set_aside, struct set_aside, i);
        g_autofree char *detail = describe_set_aside(entry);
        json_array_append_new(list,
                              json_pack("{ss so so}", "detail", detail, "differences",
                                        texts_to_json(entry->differences), "judgement",
                                        judgement_brief_to_json(entry->judged, STAT_L1I_MISSES)));
    }
    return list;
}

json_t *likely_renames_to_json(const gate *whole)
{
    json_t *list = json_array();
    for (guint i = 0; i < whole->gaps->renames->len; i++) {
        const struct likely_rename *rename =
            &g_array_index(whole->gaps->renames, struct likely_rename, i);
        g_autofree char *detail = describe_rename(whole, rename);
        json_array_append_new(list, json_pack("{ss ss ss}", "from", rename->from->benchmark, "to",
                                              likely_new_name(rename), "detail", detail));
    }
    return list;
}
