#include "common/profile/report/cases.h"

#include <math.h>

#include "common/profile/report/names.h"
#include "common/util/likeness.h"
#include "common/util/text.h"

enum {
    COUNT_WIDTH = 14,
    MESSAGE_NAME_BYTES = 200,
    MESSAGE_DETAIL_BYTES = 1000,
};

/* How much of the table to show. */
struct extent {
    size_t measured, failed, skipped, columns, name_bytes, detail_bytes;
};

static const struct extent full = {SUITE_MAX_CASES, SUITE_MAX_CASES, SUITE_MAX_CASES, 3, 400, 1000};
static const struct extent screen = {15, 5, 3, 2, 100, 300};

static const enum stat_id columns[] = {STAT_INSTRUCTIONS, STAT_L1I_MISSES, STAT_ITLB_MISSES};

static const char *const labels[STATS] = {
    [STAT_INSTRUCTIONS] = "instructions", [STAT_L1I_MISSES] = "L1i misses",
    [STAT_L2_MISSES] = "L2 misses",       [STAT_L1I_CODE_MISSES] = "L1i code misses",
    [STAT_L3_MISSES] = "L3 misses",       [STAT_ITLB_MISSES] = "iTLB misses",
};

/* A small mean keeps a decimal, so that a miss in every few iterations does not read as none. */
static void write_figure(const struct stats *stats, enum stat_id stat, int width, GString *out)
{
    double value = stats->value[stat];
    if (!stats->known[stat])
        g_string_append_printf(out, " %*s", width, "-");
    else if (value > 0 && value < 0.05)
        g_string_append_printf(out, " %*s", width, "<0.1");
    else if (value < 100 && value != trunc(value))
        g_string_append_printf(out, " %*.1f", width, value);
    else
        g_string_append_printf(out, " %*s", width, text_count((uint64_t)round(value)).text);
}

void cases_write_iterations(const struct stats *stats, GString *out)
{
    g_autofree char *all =
        g_strdup_printf("all %s", text_count((uint64_t)stats->value[STAT_ITERATIONS]).text);
    g_string_append_printf(out, "%-17s %18s %18s %18s\n", "Iterations", "the first (cold)",
                           "each later (warm)", all);
    for (int i = 0; i < ITERATION_STATS; i++) {
        const struct iteration_stat *row = &iteration_stats[i];
        g_string_append_printf(out, "  %-15s", labels[row->total]);
        write_figure(stats, row->cold, 18, out);
        write_figure(stats, row->warm, 18, out);
        write_figure(stats, row->total, 18, out);
        g_string_append_c(out, '\n');
    }
}

static GPtrArray *cases_in_state(const struct profile *profile, enum case_state state)
{
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < profile->case_count; i++)
        if (profile->cases[i].state == state)
            g_ptr_array_add(found, (void *)&profile->cases[i]);
    return found;
}

static int most_misses_first(const void *left_slot, const void *right_slot)
{
    double left = (*(const struct suite_case *const *)left_slot)->stats.value[STAT_L1I_MISSES];
    double right = (*(const struct suite_case *const *)right_slot)->stats.value[STAT_L1I_MISSES];
    return (left < right) - (left > right);
}

/* 0 for the cases of a marked program, which have only totals. */
static uint64_t iterations_of(const GPtrArray *measured)
{
    const struct suite_case *first = measured->len ? measured->pdata[0] : NULL;
    return first ? (uint64_t)first->stats.value[STAT_ITERATIONS] : 0;
}

static void write_column_titles(uint64_t iterations, const struct extent *extent, GString *out)
{
    int width = (int)extent->columns * (COUNT_WIDTH + 1) - 1;
    if (iterations > 0)
        g_string_append_printf(out, "\n %*s", width, "first iteration (cold)");
    if (iterations > 1)
        g_string_append_printf(out, " %*s", width, "each later one (warm)");
    g_string_append_c(out, '\n');
    for (size_t i = 0; i < extent->columns * (iterations > 1 ? 2 : 1); i++)
        g_string_append_printf(out, " %*s", COUNT_WIDTH, labels[columns[i % extent->columns]]);
    g_string_append(out, "  case\n");
}

static void write_measured(GPtrArray *measured, const struct extent *extent, GString *out)
{
    if (measured->len == 0)
        return;
    uint64_t iterations = iterations_of(measured);
    if (measured->len > extent->measured)
        g_ptr_array_sort(measured, most_misses_first);
    write_column_titles(iterations, extent, out);
    for (guint row = 0; row < MIN(measured->len, extent->measured); row++) {
        const struct suite_case *each = measured->pdata[row];
        for (size_t i = 0; i < extent->columns; i++)
            write_figure(&each->stats,
                         iterations ? stat_by_iteration(columns[i])->cold : columns[i], COUNT_WIDTH,
                         out);
        for (size_t i = 0; iterations > 1 && i < extent->columns; i++)
            write_figure(&each->stats, stat_by_iteration(columns[i])->warm, COUNT_WIDTH, out);
        append_name(g_string_append(out, "  "), each->name, extent->name_bytes, "");
        g_string_append_c(out, '\n');
    }
    if (measured->len > extent->measured)
        g_string_append_printf(
            out, "  and %s more, with no more L1i misses. --format text lists them all.\n",
            text_count(measured->len - extent->measured).text);
}

/* Each line starts with a dash, since a CI system obeys a line that starts with "::". */
static void write_unmeasured(const char *title, const GPtrArray *cases, size_t limit,
                             const struct extent *extent, GString *out)
{
    if (cases->len > 0)
        g_string_append_printf(out, "\n%s\n", title);
    for (guint i = 0; i < MIN(cases->len, limit); i++) {
        const struct suite_case *each = cases->pdata[i];
        append_name(g_string_append(out, "  - "), each->name, extent->name_bytes, "");
        if (*each->detail)
            append_name(g_string_append(out, ": "), each->detail, extent->detail_bytes, "");
        g_string_append_c(out, '\n');
    }
    if (cases->len > limit)
        g_string_append_printf(out, "  and %s more\n", text_count(cases->len - limit).text);
}

void cases_write_table(const struct profile *profile, bool brief, GString *out)
{
    const struct extent *extent = brief ? &screen : &full;
    g_autoptr(GPtrArray) measured = cases_in_state(profile, CASE_MEASURED);
    g_autoptr(GPtrArray) failed = cases_in_state(profile, CASE_FAILED);
    g_autoptr(GPtrArray) skipped = cases_in_state(profile, CASE_SKIPPED);
    append_name(g_string_append(out, "A "), suite_harness_title(profile->harness), SUITE_MAX_CODE,
                "");
    g_string_append_printf(out, " suite: %s case%s measured", text_count(measured->len).text,
                           measured->len == 1 ? "" : "s");
    uint64_t iterations = iterations_of(measured);
    if (iterations > 0)
        g_string_append_printf(out, " over %s iteration%s", text_count(iterations).text,
                               iterations == 1 ? "" : "s");
    if (failed->len > 0)
        g_string_append_printf(out, ", %s failed", text_count(failed->len).text);
    if (skipped->len > 0)
        g_string_append_printf(out, ", %s skipped", text_count(skipped->len).text);
    g_string_append(out, ".\n");
    write_measured(measured, extent, out);
    write_unmeasured("Cases that failed", failed, extent->failed, extent, out);
    write_unmeasured("Cases that the program skipped", skipped, extent->skipped, extent, out);
}

void cases_write_hint(const struct profile *profile, GString *out)
{
    if (!*profile->looks_like_suite)
        return;
    g_string_append(out, "Note: this program looks like a ");
    append_name(out, suite_harness_title(profile->looks_like_suite), SUITE_MAX_CODE, "");
    g_string_append(out, " suite, and these counts mix all that it ran. To measure each case by "
                         "itself, use --harness auto.\n");
}

static void append_quoted(GString *out, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    append_name(g_string_append_c(out, '"'), valid, MESSAGE_NAME_BYTES, "");
    g_string_append_c(out, '"');
}

char *cases_suggest(const char *name, const GPtrArray *names)
{
    g_autoptr(GPtrArray) nearest = names_nearest(name, names);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < nearest->len; i++)
        append_quoted(g_string_append(text, i ? ", " : " The closest names are: "),
                      nearest->pdata[i]);
    return g_string_free(g_string_append(text, nearest->len ? "." : ""), FALSE);
}

static void refuse_name(const struct suite *suite, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < suite->case_count; i++)
        g_ptr_array_add(names, (char *)suite->cases[i].name);
    g_autofree char *suggestion = cases_suggest(name, names);
    g_autoptr(GString) quoted = g_string_new(NULL);
    append_quoted(quoted, name);
    error_set(error, "no_such_case", "No case is named %s.%s", quoted->str, suggestion);
}

/* `others` is how many more cases failed. */
static void explain_unmeasured(const struct suite_case *each, size_t others, GError **error)
{
    bool failed = each->state == CASE_FAILED;
    g_autoptr(GString) text = g_string_new(NULL);
    if (others > 0)
        g_string_printf(text, "%s cases failed. ", text_count(others + 1).text);
    append_quoted(g_string_append(text, "The case "), each->name);
    g_string_append(text, failed ? " failed" : " was skipped by the program");
    append_name(g_string_append(text, *each->detail ? ": " : "."), each->detail,
                MESSAGE_DETAIL_BYTES, "");
    error_set(error, failed ? "case_failed" : "case_skipped", "%s", text->str);
}

const struct suite_case *cases_choose(const struct suite *suite, const char *name, GError **error)
{
    const struct suite_case *chosen = suite_find(suite, name);
    if (!chosen)
        refuse_name(suite, name, error);
    else if (chosen->state != CASE_MEASURED)
        explain_unmeasured(chosen, 0, error);
    return chosen && chosen->state == CASE_MEASURED ? chosen : NULL;
}

bool cases_none_failed(const struct suite *suite, GError **error)
{
    for (size_t i = 0; i < suite->case_count; i++) {
        if (suite->cases[i].state == CASE_FAILED) {
            explain_unmeasured(&suite->cases[i], suite->counts[CASE_FAILED] - 1, error);
            return false;
        }
    }
    return true;
}
