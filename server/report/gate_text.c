/* The gate's report, as plain text or Markdown. What a reviewer must read comes before any fold. */
#include <inttypes.h>

#include "server/core/impact.h"
#include "server/report/gaps_report.h"
#include "server/report/judgement_text.h"
#include "server/report/links.h"
#include "server/report/suite_text.h"
#include "server/report/text.h"

enum {
    MAX_SECTIONS = 10,
};

/* Such as "`parse`", or "`parse/json` and 79 more cases". */
static struct phrase name_worst(const group *alike)
{
    const judgement *worst = alike->judgements->pdata[0];
    guint count = alike->judgements->len;
    if (count == 1)
        return phrase_name(judgement_benchmark(worst));
    if (!group_has_cause(alike))
        return phrase_format("%s of %s", phrase_count(count, "case").text,
                             phrase_name(alike->suite).text);
    return phrase_format("%s and %s", phrase_name(judgement_benchmark(worst)).text,
                         phrase_count(count - 1, "more case").text);
}

static void write_title(struct document *document, const gate *self, const group *alike)
{
    const judgement *worst = alike->judgements->pdata[0];
    const char *verdict = verdict_names[self->verdict];
    struct impact impact = impact_of(worst);
    if (self->verdict == VERDICT_PASS && impact.warns) {
        document_heading(document, 1, "Fetchline: pass, but instructions %s in %s",
                         phrase_percent(impact.instructions).text, name_worst(alike).text);
        return;
    }
    if (self->verdict == VERDICT_PASS || worst->verdict != self->verdict) {
        document_heading(document, 1, "Fetchline: %s", verdict);
        return;
    }
    const struct check *check = judgement_main_check(worst);
    document_heading(document, 1, "Fetchline: %s in %s%s%s", verdict, name_worst(alike).text,
                     check ? ", " : "",
                     check ? phrase_in_sentence(check_headline(check)).text : "");
}

static bool simply_passed(const judgement *judged)
{
    return judged->verdict == VERDICT_PASS && !judged->acceptance && !impact_of(judged).warns;
}

static void write_lead(struct document *document, const gate *self, const group *section)
{
    const judgement *first = section->judgements->pdata[0];
    if (section->judgements->len > 1) {
        write_cases_lead(document, self, section);
        return;
    }
    document_heading(document, 2, "Benchmark %s: %s", phrase_name(judgement_benchmark(first)).text,
                     section->outcome);
    write_judgement_lead(document, self, first);
}

static bool has_details(const group *section)
{
    return section->judgements->len == 1 || group_has_cause(section);
}

/* After the first section, only what did not simply pass gets one. */
static void write_other_sections(struct document *document, const gate *self,
                                 const GPtrArray *sections)
{
    guint written = 1, cases_left = 0;
    for (guint i = 1; i < sections->len; i++) {
        const group *section = sections->pdata[i];
        if (simply_passed(section->judgements->pdata[0]))
            continue;
        if (written == MAX_SECTIONS) {
            cases_left += section->suite ? section->judgements->len : 0;
            continue;
        }
        if (written++ == 1)
            document_fold(document, "Other benchmarks that need attention");
        write_lead(document, self, section);
        if (has_details(section))
            write_judgement_details(document, self, section->judgements->pdata[0]);
    }
    if (cases_left > 0)
        document_paragraph(document,
                           "The gate's JSON and JUnit reports have %s that did not simply pass.",
                           phrase_count(cases_left, "more case").text);
}

/* A warning is never folded away. The first section has its own. */
static void write_other_warnings(struct document *document, const GPtrArray *sections)
{
    const judgement *first = NULL;
    guint count = 0;
    for (guint i = 1; i < sections->len; i++) {
        const GPtrArray *judgements = ((group *)sections->pdata[i])->judgements;
        for (guint j = 0; j < judgements->len; j++)
            if (impact_of(judgements->pdata[j]).warns && count++ == 0)
                first = judgements->pdata[j];
    }
    if (!first)
        return;
    struct phrase more = phrase_format(" and %s", phrase_count(count - 1, "other benchmark").text);
    struct impact impact = impact_of(first);
    write_warning(document, phrase_format("Instructions rose sharply in %s (%s)%s.",
                                          phrase_name(judgement_benchmark(first)).text,
                                          phrase_percent(impact.instructions).text,
                                          count > 1 ? more.text : ""));
}

/* What `fetchline accept` needs to be told, to find the regressions that this gate found. */
static char *options_to_accept(const gate *self)
{
    const judgement *worst = self->judgements->pdata[0];
    const judgement *next = self->judgements->len > 1 ? self->judgements->pdata[1] : NULL;
    if (worst->asked_base && (!next || next->verdict != VERDICT_REGRESSION))
        return g_strdup_printf("--judgement %" PRId64, worst->id);
    g_autofree char *commit = g_shell_quote(self->commit);
    g_autofree char *base = worst->asked_base ? g_shell_quote(worst->asked_base) : NULL;
    return g_strconcat("--commit ", commit, base ? " --base " : NULL, base, NULL);
}

static void write_how_to_accept(struct document *document, const gate *self)
{
    g_autofree char *project = g_shell_quote(self->project->name);
    g_autofree char *options = options_to_accept(self);
    g_autofree char *command =
        g_strdup_printf("fetchline accept --project %s %s --reason WHY", project, options);
    document_paragraph(document, "If this is intended, accept it on the commit's page, or run %s.",
                       phrase_name(command).text);
}

/* What the sections left unsaid of the baselines, once for each that is different. */
static void write_baselines(struct document *document, const gate *self)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) sentences = sentences_new();
    for (guint i = 0; i < self->judgements->len; i++) {
        const judgement *judged = self->judgements->pdata[i];
        const measurement *baseline = judged->baseline.measurement;
        if (!baseline || !g_hash_table_add(seen, baseline->commit) || i == 0 ||
            !simply_passed(judged))
            continue;
        g_autofree char *sentence = describe_baseline(judged);
        sentences_add(sentences, "For %s: %s", phrase_name(judgement_benchmark(judged)).text,
                      sentence);
    }
    document_list(document, sentences);
}

/* The row of several cases adds them up. */
static void add_row(const struct document *document, table *rows, const group *alike)
{
    const judgement *judged = alike->judgements->pdata[0];
    guint count = alike->judgements->len;
    struct phrase name = count == 1
                             ? document_name(document, judgement_benchmark(judged))
                             : phrase_format("%s (%s)", document_name(document, alike->suite).text,
                                             phrase_count(count, "case").text);
    const measurement *baseline = judged->baseline.measurement;
    struct phrase commit = baseline ? phrase_commit(baseline->commit) : (struct phrase){""};
    struct impact impact = group_impact(alike);
    if (!impact.known) {
        table_add(rows, alike->outcome, name.text, "", "", "", "", "", commit.text, NULL);
        return;
    }
    struct phrase time = phrase_format("%s%s", impact.run_time_percent < 0 ? "-" : "+",
                                       phrase_bound(fabs(impact.run_time_percent)).text);
    table_add(rows, alike->outcome, name.text, phrase_number(impact.misses.head).text,
              phrase_percent(impact.misses).text,
              impact.has_code_misses ? phrase_percent(impact.code_misses).text : "",
              phrase_percent(impact.instructions).text, time.text, commit.text, NULL);
}

static void write_table(struct document *document, const gate *self, const GPtrArray *groups)
{
    g_autoptr(table) rows = table_new("llrrrrrl");
    table_add(rows, "Verdict", "Benchmark", "L1i misses", "Change", "Code misses", "Instructions",
              "Misses' time, at most", "Baseline", NULL);
    for (guint i = 0; i < groups->len; i++)
        add_row(document, rows, groups->pdata[i]);
    document_fold(document, "All benchmarks");
    document_table(document, rows);
    write_baselines(document, self);
}

char *report_gate(const gate *self, bool markdown, const char *base_url)
{
    g_autoptr(GPtrArray) groups = groups_by_outcome(self), sections = groups_by_cause(self);
    const group *first = sections->pdata[0];
    const judgement *worst = first->judgements->pdata[0];
    struct document document = document_begin(markdown, base_url);
    write_title(&document, self, groups->pdata[0]);
    document_paragraph(&document, "%s", self->summary);
    g_autofree char *page = link_to_commit(self);
    document_links(&document, &(struct link){"Review this commit", page}, 1);
    write_gaps(&document, self);
    write_lead(&document, self, first);
    write_other_warnings(&document, sections);
    if (self->verdict == VERDICT_REGRESSION)
        write_how_to_accept(&document, self);
    if (has_details(first)) {
        if (worst->baseline.measurement)
            document_fold(&document, "Details");
        write_judgement_details(&document, self, worst);
    }
    write_other_sections(&document, self, sections);
    if (groups->len > 1)
        write_table(&document, self, groups);
    return document_end(&document, "gate", self->project->name);
}
