/* The gate's report for a CI system's test view: one case for each benchmark. */
#include "server/report/gaps_report.h"
#include "server/report/judgement_text.h"
#include "server/report/text.h"

enum result {
    RESULT_PASSED,
    RESULT_FAILURE,
    RESULT_ERROR,
    RESULT_SKIPPED,
    RESULTS,
};

static const char *const elements[RESULTS] = {NULL, "failure", "error", "skipped"};

static enum result result_of(enum verdict verdict, bool strict)
{
    if (verdict == VERDICT_PENDING || verdict == VERDICT_FAILED)
        return RESULT_ERROR;
    if (!verdict_passes(verdict, strict))
        return RESULT_FAILURE;
    return verdict == VERDICT_PASS ? RESULT_PASSED : RESULT_SKIPPED;
}

G_GNUC_PRINTF(2, 3)
static void append_xml(GString *xml, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *escaped = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(xml, escaped);
}

struct test_case {
    const char *name;
    enum verdict verdict;
    const char *message, *output;
    bool skipped; /* by the program */
};

static enum result add_case(GString *xml, const gate *self, struct test_case test)
{
    enum result result = test.skipped ? RESULT_SKIPPED : result_of(test.verdict, self->strict);
    append_xml(xml, "    <testcase classname=\"fetchline.%s\" name=\"%s\">\n",
               phrase_bare(self->project->name).text, phrase_bare(test.name).text);
    if (result == RESULT_PASSED)
        append_xml(xml, "      <system-out>%s</system-out>\n", test.output);
    else
        append_xml(xml, "      <%s type=\"%s\" message=\"%s\">%s</%s>\n", elements[result],
                   test.skipped ? "skipped" : verdict_names[test.verdict], test.message,
                   test.output, elements[result]);
    g_string_append(xml, "    </testcase>\n");
    return result;
}

char *report_gate_junit(const gate *self, const char *base_url)
{
    g_autoptr(GString) cases = g_string_new(NULL);
    unsigned counts[RESULTS] = {0}, tests = self->judgements->len;
    if (self->verdict == VERDICT_PENDING &&
        ((judgement *)self->judgements->pdata[0])->verdict != VERDICT_PENDING) {
        tests++;
        counts[add_case(
            cases, self,
            (struct test_case){"expected benchmarks", self->verdict, self->summary, "", false})]++;
    }
    if (self->gaps->set_aside->len > 0) {
        struct document document = document_begin(false, base_url);
        write_gaps(&document, self);
        g_autofree char *output = document_end(&document, NULL, NULL);
        enum verdict verdict = self->gaps->unjudged > 0 ? VERDICT_NOT_COMPARABLE : VERDICT_PASS;
        tests++;
        counts[add_case(
            cases, self,
            (struct test_case){"jobs set aside", verdict, self->summary, output, false})]++;
    }
    for (guint i = 0; i < self->judgements->len; i++) {
        const judgement *judged = self->judgements->pdata[i];
        struct document document = document_begin(false, base_url);
        write_judgement_lead(&document, self, judged);
        write_judgement_details(&document, self, judged);
        g_autofree char *output = document_end(&document, NULL, NULL);
        counts[add_case(cases, self,
                        (struct test_case){judgement_benchmark(judged), judged->verdict,
                                           judged->detail, output,
                                           judgement_was_skipped(judged)})]++;
    }

    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    append_xml(xml,
               "  <testsuite name=\"fetchline.%s\" tests=\"%u\" failures=\"%u\" errors=\"%u\""
               " skipped=\"%u\">\n",
               phrase_bare(self->project->name).text, tests, counts[RESULT_FAILURE],
               counts[RESULT_ERROR], counts[RESULT_SKIPPED]);
    g_string_append_printf(xml, "%s  </testsuite>\n</testsuites>\n", cases->str);
    return g_string_free(xml, FALSE);
}
