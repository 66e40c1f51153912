#include "server/report/suite_text.h"

#include <math.h>

#include "server/compare/advice.h"
#include "server/report/judgement_text.h"
#include "server/report/links.h"

enum {
    MAX_NAMED = 3,     /* in a sentence */
    MAX_LISTED = 8,    /* in a list or a table of the gate's */
    MAX_COMPARED = 20, /* in the table of a comparison */
};

static const char *name_of(const judgement *judged)
{
    return judgement_subject(judged)->case_name;
}

/* Such as "`a`, `b`, `c` and 497 more". */
static char *name_some(const GPtrArray *names)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MAX_NAMED); i++)
        g_string_append_printf(text, "%s%s",
                               i == 0                ? ""
                               : i + 1 == names->len ? " and "
                                                     : ", ",
                               phrase_name(names->pdata[i]).text);
    if (names->len > MAX_NAMED)
        g_string_append_printf(text, " and %s more", phrase_number(names->len - MAX_NAMED).text);
    return g_string_free(text, FALSE);
}

static char *name_cases(const group *cases)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < cases->judgements->len; i++)
        g_ptr_array_add(names, (char *)name_of(cases->judgements->pdata[i]));
    return name_some(names);
}

static void write_job_links(struct document *document, const judgement *judged)
{
    int64_t jobs[SIDES];
    judgement_main_jobs(judged, jobs);
    g_autofree char *pair = link_to_comparison(jobs, NULL), *job = link_to_job(jobs[HEAD], NULL);
    if (job)
        document_links(document, (struct link[]){{"Comparison", pair}, {"Job", job}}, 2);
}

/* The figure that its rule is about, for one iteration if it has that. */
static void add_other_case(const struct document *document, table *rows, const judgement *judged,
                           bool by_iteration)
{
    const struct check *check = judgement_main_check(judged);
    enum stat_id stat = check ? check->rule.stat : STAT_INSTRUCTIONS;
    struct change change = check ? check->change : impact_of(judged).instructions;
    struct phrase headline = check ? check_headline(check)
                                   : phrase_format("Instructions %s", phrase_percent(change).text);
    struct phrase first = phrase_number(change.base), second = phrase_number(change.head);
    if (by_iteration) {
        const struct stats *stats =
            &(judged->compared[HEAD] ? judged->compared[HEAD] : judged->judged)->stats;
        const struct iteration_stat *row = stat_by_iteration(stat);
        first = row && stats->known[row->cold] ? phrase_mean(stats->value[row->cold])
                                               : (struct phrase){""};
        second = row && stats->known[row->warm] ? phrase_mean(stats->value[row->warm])
                                                : (struct phrase){""};
    }
    table_add(rows, headline.text, first.text, second.text,
              document_name(document, name_of(judged)).text, NULL);
}

static void write_other_cases(struct document *document, const group *cases)
{
    const judgement *worst = cases->judgements->pdata[0];
    bool by_iteration = worst->judged->stats.known[STAT_ITERATIONS];
    guint others = cases->judgements->len - 1;
    g_autoptr(table) rows = table_new("lrrl");
    table_add(rows, "Change", by_iteration ? "Cold iteration" : "Before",
              by_iteration ? "Each warm one" : "Now", "Case", NULL);
    for (guint i = 1; i <= MIN(others, MAX_LISTED); i++)
        add_other_case(document, rows, cases->judgements->pdata[i], by_iteration);
    if (others > MAX_LISTED)
        table_add(rows, "", "", "",
                  phrase_format("and %s more", phrase_number(others - MAX_LISTED).text).text, NULL);
    document_heading(document, 3, "The other %s",
                     others == 1 ? "case" : phrase_count(others, "case").text);
    document_table(document, rows);
}

static void write_cause(struct document *document, const gate *whole, const group *cases)
{
    const judgement *worst = cases->judgements->pdata[0];
    const struct suspect *culprit = gate_culprit(whole, worst);
    if (culprit)
        document_paragraph(document, "They have one cause, in %s. The worst is %s:",
                           advice_name(gate_explanation(whole, worst), culprit->function.name).text,
                           phrase_name(name_of(worst)).text);
    else
        document_paragraph(document, "The worst is %s:", phrase_name(name_of(worst)).text);
    write_judgement_lead(document, whole, worst);
    write_other_cases(document, cases);
}

/* Cases with the same error, or the same reason for a skip, share a line. */
static void write_reasons(struct document *document, const group *cases)
{
    g_autoptr(GHashTable) by_reason =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    for (guint i = 0; i < cases->judgements->len; i++) {
        const judgement *each = cases->judgements->pdata[i];
        if (!g_hash_table_contains(by_reason, each->detail)) {
            g_hash_table_insert(by_reason, each->detail, g_ptr_array_new());
            g_ptr_array_add(reasons, each->detail);
        }
        g_ptr_array_add(g_hash_table_lookup(by_reason, each->detail), (char *)name_of(each));
    }

    g_autoptr(GPtrArray) sentences = sentences_new();
    guint left = cases->judgements->len;
    for (guint i = 0; i < MIN(reasons->len, MAX_LISTED); i++) {
        const GPtrArray *names = g_hash_table_lookup(by_reason, reasons->pdata[i]);
        g_autofree char *named = name_some(names);
        sentences_add(sentences, "%s: %s", named, (char *)reasons->pdata[i]);
        left -= names->len;
    }
    if (left > 0)
        sentences_add(sentences, "The gate's JSON has %s.",
                      phrase_count(left, "more such case").text);
    document_list(document, sentences);
}

static void add_largest_change(GPtrArray *facts, const group *cases)
{
    const judgement *found = NULL;
    double most = 0.1; /* percent; less is not worth a sentence */
    for (guint i = 0; i < cases->judgements->len; i++) {
        double size = fabs(change_percent(impact_of(cases->judgements->pdata[i]).instructions));
        if (size > most) {
            most = size;
            found = cases->judgements->pdata[i];
        }
    }
    if (found)
        sentences_add(facts, "Instructions changed most in %s, by %s.",
                      phrase_name(name_of(found)).text,
                      phrase_percent(impact_of(found).instructions).text);
}

static void write_passed(struct document *document, const group *cases)
{
    const judgement *first = cases->judgements->pdata[0];
    const judgement *last = cases->judgements->pdata[cases->judgements->len - 1];
    struct impact impact = group_impact(cases);
    g_autoptr(GPtrArray) facts = sentences_new();
    if (g_str_equal(first->detail, last->detail))
        sentences_add(facts, "%s", first->detail);
    if (impact.known)
        sentences_add(facts, "Over all these cases: %s", impact_summary(&impact).text);
    add_largest_change(facts, cases);
    for (guint i = 0; i < first->notes->len; i++)
        if (g_ptr_array_find_with_equal_func(last->notes, first->notes->pdata[i], g_str_equal,
                                             NULL))
            sentences_add(facts, "%s", (char *)first->notes->pdata[i]);
    if (first->baseline.measurement)
        g_ptr_array_add(facts, describe_baseline(first));
    document_list(document, facts);
}

void write_cases_lead(struct document *document, const gate *whole, const group *cases)
{
    const judgement *first = cases->judgements->pdata[0];
    g_autofree char *named = name_cases(cases);
    document_heading(document, 2, "Suite %s, %s: %s", phrase_name(cases->suite).text,
                     phrase_count(cases->judgements->len, "case").text, cases->outcome);
    if (group_has_cause(cases)) {
        write_cause(document, whole, cases);
        return;
    }
    if (first->verdict == VERDICT_MISSING)
        document_paragraph(document, "The baseline has these cases, and the commit does not: %s.",
                           named);
    else if (first->verdict == VERDICT_NO_BASELINE)
        document_paragraph(
            document, "No earlier commit has a run of these cases to compare with: %s.", named);
    else if (first->verdict == VERDICT_PASS && !judgement_was_skipped(first))
        write_passed(document, cases);
    else
        write_reasons(document, cases);
    write_job_links(document, first);
}

static GPtrArray *names_with_status(const GArray *cases, enum function_status status)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < cases->len; i++)
        if (g_array_index(cases, struct case_change, i).status == status)
            g_ptr_array_add(names, (char *)g_array_index(cases, struct case_change, i).name);
    return names;
}

struct phrase describe_case_changes(const GArray *cases)
{
    g_autoptr(GPtrArray) changed = names_with_status(cases, FUNCTION_CHANGED);
    g_autoptr(GPtrArray) same = names_with_status(cases, FUNCTION_SAME);
    return phrase_format("%s of %s changed", phrase_number(changed->len).text,
                         phrase_count(changed->len + same->len, "case").text);
}

static void add_changed_case(const struct document *document, table *rows,
                             const struct case_change *each, const enum stat_id columns[3])
{
    struct change changes[3];
    for (int i = 0; i < 3; i++)
        changes[i] = stats_change(&each->stats[BASE], &each->stats[HEAD], columns[i]);
    table_add(rows, phrase_mean(changes[0].head).text, phrase_percent(changes[0]).text,
              phrase_mean(changes[1].head).text, phrase_few_misses(changes[1]).text,
              phrase_mean(changes[2].head).text, phrase_few_misses(changes[2]).text,
              document_name(document, each->name).text, NULL);
}

static void write_changed_cases(struct document *document, const GArray *cases, guint changed)
{
    static const enum stat_id totals[] = {STAT_INSTRUCTIONS, STAT_L1I_MISSES, STAT_L1I_CODE_MISSES};
    static const enum stat_id of_one[] = {STAT_COLD_ITERATION_INSTRUCTIONS,
                                          STAT_COLD_ITERATION_L1I_MISSES,
                                          STAT_WARM_ITERATION_L1I_MISSES};
    const struct case_change *largest = &g_array_index(cases, struct case_change, 0);
    bool by_iteration = largest->stats[BASE].known[STAT_WARM_ITERATION_L1I_MISSES] &&
                        largest->stats[HEAD].known[STAT_WARM_ITERATION_L1I_MISSES];
    g_autoptr(table) rows = table_new("rrrrrrl");
    table_add(rows, "Instructions", "Change", by_iteration ? "L1i misses, cold" : "L1i misses",
              "Change", by_iteration ? "L1i misses, warm" : "Code misses", "Change", "Case", NULL);
    for (guint i = 0; i < MIN(changed, MAX_COMPARED); i++)
        add_changed_case(document, rows, &g_array_index(cases, struct case_change, i),
                         by_iteration ? of_one : totals);
    if (changed > MAX_COMPARED)
        table_add(rows, "", "", "", "", "", "",
                  phrase_format("and %s more", phrase_number(changed - MAX_COMPARED).text).text,
                  NULL);
    document_heading(document, 2, "Cases that changed%s",
                     by_iteration ? ", for one iteration" : "");
    document_table(document, rows);
}

void write_case_changes(struct document *document, const GArray *cases)
{
    g_autoptr(GPtrArray) changed = names_with_status(cases, FUNCTION_CHANGED);
    g_autoptr(GPtrArray) added = names_with_status(cases, FUNCTION_ADDED);
    g_autoptr(GPtrArray) removed = names_with_status(cases, FUNCTION_REMOVED);
    g_autofree char *only_head = name_some(added), *only_base = name_some(removed);
    if (changed->len > 0)
        write_changed_cases(document, cases, changed->len);
    if (added->len > 0)
        document_paragraph(document, "Only the head measured %s.", only_head);
    if (removed->len > 0)
        document_paragraph(document, "Only the base measured %s.", only_base);
    if (cases->len > 0)
        document_paragraph(document,
                           "The rest of this report adds up every iteration of every case.");
}
