/* The comparison of two jobs, as plain text or Markdown. */
#include <inttypes.h>
#include <math.h>

#include "server/core/cause.h"
#include "server/report/explanation_text.h"
#include "server/report/judgement_text.h"
#include "server/report/links.h"
#include "server/report/suite_text.h"
#include "server/report/text.h"

enum {
    MAX_FUNCTIONS = 20,
};

/* Adds a row of a label, the figures of a change, and a last cell unless it is NULL. */
static void add_change(table *rows, const char *label, struct change change, const char *last)
{
    table_add(rows, label, phrase_number(change.base).text, phrase_number(change.head).text,
              phrase_signed(change_amount(change)).text, phrase_percent(change).text, last, NULL);
}

static char *describe_job(const measurement *side)
{
    return g_strdup_printf("job %" PRId64 " (%s%s%s)", side->job, phrase_name(side->benchmark).text,
                           side->commit ? " at " : "",
                           side->commit ? phrase_commit(side->commit).text : "");
}

/* The title gives the figure that the verdict is about, which may not be of these two jobs. */
static void write_title(struct document *document, const review *self)
{
    const char *verdict = verdict_names[self->shown->verdict];
    const struct check *check = judgement_main_check(self->shown);
    const comparison *changes = self->changes;
    bool has_cause =
        self->cause != CAUSE_NONE && !cause_is_slight(&changes->stats[BASE], &changes->stats[HEAD]);
    if (self->differences->len > 0)
        document_heading(document, 1, "Fetchline: %s", verdict);
    else if (changes->cases->len > 0)
        document_heading(document, 1, "Fetchline: %s", describe_case_changes(changes->cases).text);
    else if (!check && changes->stat == STAT_INSTRUCTIONS && self->sides[HEAD]->suite)
        document_heading(document, 1, "Fetchline: %s, instructions %s", verdict,
                         phrase_percent(comparison_change(changes, STAT_INSTRUCTIONS)).text);
    else if (check && (check->rule.stat != STAT_L1I_MISSES || !rule_is_relative(&check->rule) ||
                       check->jobs[BASE] != self->sides[BASE]->job))
        document_heading(document, 1, "Fetchline: %s, %s", verdict,
                         phrase_in_sentence(check_headline(check)).text);
    else
        document_heading(document, 1, "Fetchline: %s, L1i misses %s%s%s", verdict,
                         phrase_percent(comparison_change(changes, STAT_L1I_MISSES)).text,
                         has_cause ? ", cause " : "", has_cause ? cause_names[self->cause] : "");
}

static void write_verdict(struct document *document, const review *self)
{
    write_title(document, self);
    if (self->differences->len == 0)
        write_impact(document, self->shown);
    g_autofree char *base = describe_job(self->sides[BASE]),
                    *head = describe_job(self->sides[HEAD]);
    document_paragraph(document, "From %s to %s.", base, head);
    g_autoptr(GPtrArray) facts = sentences_new();
    enum stat_id asked = self->changes->asked;
    if (asked != STAT_L1I_MISSES && asked != STAT_L1I_CODE_MISSES && asked != STAT_INSTRUCTIONS &&
        comparison_knows(self->changes, asked))
        sentences_add(facts, "%s %s.", phrase_stat(asked).text,
                      phrase_movement(comparison_change(self->changes, asked)).text);
    sentences_add_all(facts, self->notes);
    /* The summary of two jobs that do not compare says all that their verdict's detail would. */
    if (self->shown->verdict != VERDICT_NOT_COMPARABLE || review_is_judged(self))
        sentences_add(facts, "%s", self->shown->detail);
    sentences_add(facts, "%s", self->summary);
    document_list(document, facts);
}

static void write_links(struct document *document, const review *self)
{
    const measurement *base = self->sides[BASE], *head = self->sides[HEAD];
    g_autofree char *pair = g_strcmp0(base->case_name, head->case_name) == 0
                                ? link_to_comparison((int64_t[]){base->job, head->job}, head)
                                : NULL;
    g_autofree char *job = link_to_job(head->job, head);
    g_autofree char *judged = link_to_judgement(self->stored);
    struct link links[] = {{"Comparison", pair}, {"Job", job}, {"The gate's judgement", judged}};
    document_links(document, links, G_N_ELEMENTS(links));
}

static void write_stats(struct document *document, const comparison *changes)
{
    g_autoptr(table) rows = table_new("lrrrr");
    table_add(rows, "Statistic", "Base", "Head", "Change", "", NULL);
    for (enum stat_id stat = 0; stat < STATS; stat++)
        if (changes->stats[BASE].known[stat] && changes->stats[HEAD].known[stat])
            add_change(rows, stat_name(stat), comparison_change(changes, stat), NULL);
    document_heading(document, 2, "Statistics");
    document_table(document, rows);
}

static void write_functions(struct document *document, const comparison *changes)
{
    g_autoptr(table) rows = table_new("lrrrrl");
    table_add(rows, "Status", "Base", "Head", "Change", "", "Function", NULL);
    for (guint i = 0; i < MIN(changes->functions->len, MAX_FUNCTIONS); i++) {
        const struct function_change *function =
            &g_array_index(changes->functions, struct function_change, i);
        if (function->status != FUNCTION_SAME)
            add_change(
                rows, function_status_names[function->status],
                function_change_in(function, STAT_L1I_MISSES),
                document_name(document, comparison_short_name(changes, function->name)).text);
    }
    const size_t *counts = changes->function_counts;
    document_heading(document, 2, "L1i misses by function");
    document_paragraph(document, "Functions: %s changed, %s added, %s removed, %s the same.",
                       phrase_number((double)counts[FUNCTION_CHANGED]).text,
                       phrase_number((double)counts[FUNCTION_ADDED]).text,
                       phrase_number((double)counts[FUNCTION_REMOVED]).text,
                       phrase_number((double)counts[FUNCTION_SAME]).text);
    document_table(document, rows);
}

static void write_histogram(struct document *document, const comparison *changes)
{
    g_autoptr(table) rows = table_new("lrrrr");
    table_add(rows, "Distance", "Base", "Head", "Change", "", NULL);
    for (int bin = 0; bin < REUSE_BINS; bin++) {
        struct change change = {(double)changes->reuse[BASE][GRAIN_LINE].bins[bin],
                                (double)changes->reuse[HEAD][GRAIN_LINE].bins[bin]};
        if (change_amount(change) != 0)
            add_change(rows, phrase_format("under %s", phrase_number(ldexp(1, bin)).text).text,
                       change, NULL);
    }
    if (table_rows(rows) > 1)
        document_heading(document, 2, "Reuse distances of cache lines that changed");
    document_table(document, rows);
}

char *report_review(const review *self, bool markdown, const char *base_url)
{
    struct document document = document_begin(markdown, base_url);
    write_verdict(&document, self);
    write_case_changes(&document, self->changes->cases);
    if (self->advises)
        write_advice(&document, self->changes);
    write_findings(&document, self->changes);
    write_links(&document, self);
    write_stats(&document, self->changes);
    write_functions(&document, self->changes);
    write_histogram(&document, self->changes);
    return document_end(&document, "compare", self->sides[HEAD]->project);
}
