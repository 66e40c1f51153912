#include "server/report/judgement_text.h"

#include <inttypes.h>

#include "server/core/cause.h"
#include "server/core/impact.h"
#include "server/report/explanation_text.h"
#include "server/report/links.h"

enum {
    MAX_SKIPPED_NAMED = 3,
};

char *describe_baseline(const judgement *judged)
{
    const struct baseline *baseline = &judged->baseline;
    const measurement *used =
        judged->compared[BASE] ? judged->compared[BASE] : baseline->measurement;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "The baseline is %s (job %" PRId64 ")",
                    phrase_commit(baseline->measurement->commit).text, used->job);
    if (baseline->source == BASELINE_MAIN)
        g_string_append_printf(text, ", the latest earlier run on %s",
                               phrase_name(baseline->measurement->branch).text);
    if (baseline->skipped > 0)
        g_string_append_printf(text, ", after skipping %s with no run",
                               phrase_count(baseline->skipped, "commit").text);
    for (guint i = 0; i < MIN(baseline->skipped, MAX_SKIPPED_NAMED); i++)
        g_string_append_printf(text, "%s %s", i ? "," : ":",
                               phrase_commit(baseline->skipped_commits->pdata[i]).text);
    g_string_append(text, baseline->skipped > MAX_SKIPPED_NAMED ? " and more." : ".");
    return g_string_free(text, FALSE);
}

/* The rules that are broken besides the one in `detail`, unless they say the same again. */
static void add_other_broken_rules(GPtrArray *sentences, const judgement *judged)
{
    const struct check *first = judgement_main_check(judged);
    for (guint i = 0; first && i < judged->checks->len; i++) {
        const struct check *check = &g_array_index(judged->checks, struct check, i);
        if (check->outcome != CHECK_BROKEN ||
            (check->jobs[BASE] == first->jobs[BASE] && check->rule.stat == first->rule.stat))
            continue;
        g_autofree char *description = rule_describe(&check->rule);
        sentences_add(sentences, "Also broken: %s. It is at %s.", description,
                      phrase_number(check->change.head).text);
    }
}

static void write_links(struct document *document, const gate *whole, const judgement *judged)
{
    const struct check *check = judgement_main_check(judged);
    int64_t jobs[SIDES];
    judgement_main_jobs(judged, jobs);
    const measurement *subject = judgement_subject(judged);
    g_autofree char *page = link_to_judgement(judged), *pair = link_to_comparison(jobs, subject);
    g_autofree char *job =
        link_to_job(jobs[HEAD], subject->state == JOB_SUCCEEDED ? subject : NULL);
    enum stat_id usual = impact_of(judged).has_code_misses ? STAT_L1I_CODE_MISSES : STAT_L1I_MISSES;
    g_autofree char *history = link_to_trend(
        whole->project->name, judgement_benchmark(judged),
        judged->judged ? judged->judged->branch : whole->branch, check ? check->rule.stat : usual);
    struct link links[] = {
        {"Judgement", page}, {"Comparison", pair}, {"Job", job}, {"Trend", history}};
    document_links(document, links, G_N_ELEMENTS(links));
}

void write_warning(struct document *document, struct phrase warning)
{
    document_paragraph(document, "%s %s",
                       document->markdown ? "> **Warning:**" : "Warning:", warning.text);
}

static void add_iteration(table *rows, const char *label, const judgement *judged,
                          enum stat_id instructions, enum stat_id misses, enum stat_id code_misses)
{
    const struct stats *base = &judged->compared[BASE]->stats,
                       *head = &judged->compared[HEAD]->stats;
    if (base->known[instructions] && head->known[instructions])
        table_add(rows, label, phrase_mean(head->value[instructions]).text,
                  phrase_percent(stats_change(base, head, instructions)).text,
                  phrase_mean(head->value[misses]).text,
                  phrase_few_misses(stats_change(base, head, misses)).text,
                  phrase_mean(head->value[code_misses]).text,
                  phrase_few_misses(stats_change(base, head, code_misses)).text, NULL);
}

static void write_iterations(struct document *document, const judgement *judged)
{
    double iterations = judged->compared[HEAD]->stats.value[STAT_ITERATIONS];
    g_autoptr(table) rows = table_new("lrrrrrr");
    table_add(rows, "Iteration", "Instructions", "Change", "L1i misses", "Change", "Code misses",
              "Change", NULL);
    add_iteration(rows, "The first (cold)", judged, STAT_COLD_ITERATION_INSTRUCTIONS,
                  STAT_COLD_ITERATION_L1I_MISSES, STAT_COLD_ITERATION_L1I_CODE_MISSES);
    add_iteration(rows, "Each later one (warm)", judged, STAT_WARM_ITERATION_INSTRUCTIONS,
                  STAT_WARM_ITERATION_L1I_MISSES, STAT_WARM_ITERATION_L1I_CODE_MISSES);
    if (iterations > 1)
        add_iteration(rows, phrase_format("All %s", phrase_number(iterations).text).text, judged,
                      STAT_INSTRUCTIONS, STAT_L1I_MISSES, STAT_L1I_CODE_MISSES);
    document_table(document, rows);
}

/* The misses' small share of run time would make light of a rise in work, or in cold misses. */
static bool is_about_all_misses(const judgement *judged)
{
    const struct check *check = judgement_main_check(judged);
    return check && check->rule.stat != STAT_INSTRUCTIONS && !stats_at(check->rule.stat)->of_case;
}

void write_impact(struct document *document, const judgement *judged)
{
    struct impact impact = impact_of(judged);
    if (impact.known && judged->compared[HEAD]->stats.known[STAT_ITERATIONS]) {
        write_iterations(document, judged);
        if (is_about_all_misses(judged))
            document_paragraph(document, "%s", impact_on_run_time(&impact).text);
    } else if (impact.known) {
        document_paragraph(document, "%s", impact_summary(&impact).text);
    }
    if (impact.warns)
        write_warning(document, impact_warning(&impact));
}

void write_judgement_lead(struct document *document, const gate *whole, const judgement *judged)
{
    write_impact(document, judged);
    g_autoptr(GPtrArray) facts = sentences_new();
    sentences_add(facts, "%s", judged->detail);
    add_other_broken_rules(facts, judged);
    sentences_add_all(facts, judged->notes);
    document_list(document, facts);
    if (gate_explanation(whole, judged))
        write_advice(document, gate_explanation(whole, judged));
    write_links(document, whole, judged);
}

void write_judgement_details(struct document *document, const gate *whole, const judgement *judged)
{
    const comparison *explanation = gate_explanation(whole, judged);
    const measurement *base = judged->compared[BASE], *head = judged->compared[HEAD];
    g_autoptr(GPtrArray) facts = sentences_new();
    bool of_work = explanation && explanation->stat == STAT_INSTRUCTIONS && judged->judged->suite;
    if (explanation && !of_work)
        g_ptr_array_add(facts,
                        cause_describe(&explanation->stats[BASE], &explanation->stats[HEAD]));
    else if (!explanation && base && !measurement_same_build(base, head))
        g_ptr_array_add(facts, cause_describe(&base->stats, &head->stats));
    if (judged->baseline.measurement)
        g_ptr_array_add(facts, describe_baseline(judged));
    document_list(document, facts);
    if (explanation)
        write_findings(document, explanation);
}
