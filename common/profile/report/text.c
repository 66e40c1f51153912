/* The text report, and the shorter summary for a terminal. */
#include "common/util/text.h"
#include "common/profile/report/cases.h"
#include "common/profile/report/formats.h"
#include "common/profile/report/layout.h"
#include "common/profile/report/names.h"

/* How much of each table to show. */
struct extent {
    size_t functions, lines, function_pairs, context_pairs, frames, name_bytes;
};

static const struct extent full = {PROFILE_TOP_FUNCTIONS, 3, 10, 5, 8, 400};
static const struct extent brief = {.functions = 8, .function_pairs = 5, .name_bytes = 60};

enum {
    MAX_LISTED = 100, /* threads, regions, warnings, and points of the miss curve */
};

static const char *const level_titles[LEVELS] = {"L1i", "L2", "L3", "iTLB"};

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

static uint64_t count_of(const struct stats *stats, enum stat_id stat)
{
    return (uint64_t)stats->value[stat];
}

static void write_count(GString *out, int width, uint64_t count)
{
    g_string_append_printf(out, " %*s", width, text_count(count).text);
}

static void write_text(GString *out, const char *before, const char *text,
                       const struct extent *extent)
{
    g_string_append(out, before);
    append_name(out, text, extent->name_bytes, "");
}

static void write_source(GString *out, const char *file, uint64_t line)
{
    if (!*file)
        return;
    write_text(out, "  ", file, &full);
    if (line)
        g_string_append_printf(out, ":%" G_GUINT64_FORMAT, line);
}

static void write_heading(const struct profile *profile, GString *out)
{
    write_text(out, "Profile of ", profile->program, &full);
    for (size_t i = 0; i < profile->args.count; i++)
        write_text(out, " ", profile->args.items[i], &full);
    if (*profile->case_name)
        write_text(out, "\nCase: ", profile->case_name, &full);
    g_string_append(out, "\nOptions:");
    for (size_t i = 0; i < profile->setting_count; i++) {
        const struct profile_setting *setting = &profile->settings[i];
        if (!*setting->value)
            continue;
        write_text(out, " ", setting->name, &full);
        write_text(out, "=", setting->value, &full);
    }
    g_string_append_c(out, '\n');
}

static void write_notes(const struct profile *profile, GString *out)
{
    for (size_t i = 0; i < MIN(profile->warnings.count, MAX_LISTED); i++) {
        write_text(out, "Warning: ", profile->warnings.items[i], &full);
        g_string_append_c(out, '\n');
    }
    if (profile->contexts_folded)
        g_string_append(out, "Note: the context tree reached its limit, so some functions show "
                             "without their callers. Totals are exact.\n");
    if (profile->pairs_folded)
        g_string_append(out,
                        "Note: the pair table reached its limit, so the counts of listed pairs "
                        "may be a little short. Totals are exact.\n");
    if (profile->regions_folded)
        g_string_append_printf(out,
                               "Note: the table of regions reached its limit at %s names. Later "
                               "names count only toward the totals.\n",
                               text_count(profile->region_count).text);
    g_autofree char *variation = variation_describe(profile->variation);
    if (*variation)
        g_string_append_printf(
            out, "Note: the counts may vary between runs, because the program %s.%s\n", variation,
            variation_advise(profile->variation));
    if (profile->unstable)
        g_string_append(out, "Note: repeated runs gave different counts. This is the median.\n");
    cases_write_hint(profile, out);
    if (count_of(&profile->stats, STAT_INSTRUCTIONS) == 0 && !*profile->harness)
        g_string_append(out,
                        "Note: nothing was counted. Check that the options collect and process "
                        "match something. With collect_at_start=0, the program must start "
                        "the counting with a marker.\n");
}

static bool holds_numbers(const struct statistic *group)
{
    const struct statistic *entry;
    for (size_t i = 0; (entry = stats_at(i)); i++)
        if (stats_is_number(entry) && g_str_has_prefix(entry->name, group->name))
            return true;
    return false;
}

/* Indents each statistic under its parent. The parts of a sum get their share of it. */
static void write_statistics(const struct stats *stats, GString *out)
{
    g_string_append(out, "\nStatistics\n");
    uint64_t cumulative = 0;
    const struct statistic *entry;
    for (size_t i = 0; (entry = stats_at(i)); i++) {
        if (entry->of_case || !holds_numbers(entry) || (stats_is_number(entry) && !stats->known[i]))
            continue;
        const struct statistic *parent = stats_parent(entry);
        int indent = 2;
        for (const struct statistic *above = parent; above; above = stats_parent(above))
            indent += 2;
        g_string_append_printf(out, "%*s%-*s", indent, "", 30 - indent, entry->name);
        if (entry->kind == STAT_KIND_GROUP)
            g_string_append_printf(out, " %18s", "");
        else if (entry->kind == STAT_KIND_RATIO)
            g_string_append_printf(out, " %18.3f", stats->value[i]);
        else
            write_count(out, 18, count_of(stats, i));

        if (parent && parent->kind == STAT_KIND_SUM) {
            uint64_t part = count_of(stats, i), sum = count_of(stats, parent - stats_at(0));
            cumulative += part;
            g_string_append_printf(out, " %7.2f%% %7.2f%%", percent(part, sum),
                                   percent(cumulative, sum));
        } else {
            cumulative = 0;
            g_string_append_printf(out, " %17s", "");
        }
        g_string_append_printf(out, "  %s\n", entry->description);
    }
}

static void write_placement(const struct profile *profile, GString *out)
{
    const struct profile_placement *placement = &profile->placement;
    if (!placement->layouts)
        return;
    g_string_append_printf(out,
                           "\nPlacement\n  With the functions in a random order, expect %s to %s "
                           "L1i misses. This build has %s.\n"
                           "  The density of its hot code is %.2f, where 1 means that nothing lies "
                           "between the hot functions.\n",
                           text_count(placement->low).text, text_count(placement->high).text,
                           text_count(count_of(&profile->stats, STAT_L1I_MISSES)).text,
                           placement->density);
}

static void write_bucket(const char *label, uint64_t count, uint64_t cumulative, uint64_t samples,
                         GString *out)
{
    double scale = samples ? 100 / (double)samples : 0;
    g_string_append_printf(out, "  %-26s %18s %7.2f%% %10.2f%%\n", label, text_count(count).text,
                           scale * (double)count, scale * (double)cumulative);
}

/* Lists the bins from the first to the last that has samples. Bin n ends at 2^n. */
static void write_histogram(const struct histogram *histogram, GString *out)
{
    uint64_t warm = 0;
    for (int bin = 0; bin < REUSE_BINS; bin++)
        warm += histogram->bins[bin];
    uint64_t samples = warm + histogram->cold, cumulative = 0;

    g_string_append_printf(out, "  %-26s %18s %8s %11s\n", "bucket", "count", "ratio",
                           "cumulative");
    for (int bin = 0; cumulative < warm; bin++) {
        cumulative += histogram->bins[bin];
        if (cumulative == 0)
            continue;
        g_autofree char *label = g_strdup_printf("[%u, %u)", (1U << bin) / 2, 1U << bin);
        write_bucket(label, histogram->bins[bin], cumulative, samples, out);
    }
    if (histogram->cold)
        write_bucket("cold", histogram->cold, samples, samples, out);
    g_string_append_printf(out, "  %-26s %18s\n", "samples", text_count(samples).text);
}

static void write_reuse(const struct profile *profile, GString *out)
{
    static const enum stat_id reuse_stats[GRAINS] = {STAT_REUSE_INSTRUCTION, STAT_REUSE_LINE,
                                                     STAT_REUSE_PAGE, STAT_REUSE_HUGE_PAGE};
    for (int grain = 0; grain < GRAINS; grain++) {
        const struct statistic *entry = stats_at(reuse_stats[grain]);
        g_string_append_printf(out, "\n%s: %s\n", entry->name, entry->description);
        write_histogram(&profile->reuse[grain], out);
    }
}

/* Stops at the size from which only cold misses are left. */
static void write_miss_curve(const struct profile *profile, GString *out)
{
    const struct statistic *entry = stats_at(STAT_MISS_CURVE);
    g_string_append_printf(out, "\n%s: %s\n  %-12s %18s %9s\n", entry->name, entry->description,
                           "size", "misses", "ratio");
    size_t points = MIN(profile->miss_curve_count, MAX_LISTED);
    for (size_t i = 0; i < points; i++) {
        const struct profile_curve_point *point = &profile->miss_curve[i];
        int power = point->bytes >= 1 << 20 ? 2 : point->bytes >= 1 << 10;
        g_string_append_printf(out, "  %4" G_GUINT64_FORMAT " %-7s", point->bytes >> 10 * power,
                               (const char *[]){"B", "KiB", "MiB"}[power]);
        write_count(out, 18, point->misses);
        g_string_append_printf(out, " %8.4f%%\n", 100 * point->ratio);
        if (point->misses == profile->miss_curve[points - 1].misses)
            break;
    }
}

static void write_share(uint64_t count, uint64_t total, GString *out)
{
    write_count(out, 14, count);
    g_string_append_printf(out, " %6.2f%%", percent(count, total));
}

static void write_table_heading(const char *title, const char *label, GString *out)
{
    g_string_append_printf(out, "\n%s\n %14s %7s %16s %12s  %s\n", title, "L1i misses", "share",
                           "instructions", "iTLB misses", label);
}

/* The columns of a table's row, up to its label. */
static void write_costs(const struct profile *profile, uint64_t l1i_misses, uint64_t instructions,
                        uint64_t itlb_misses, GString *out)
{
    write_share(l1i_misses, count_of(&profile->stats, STAT_L1I_MISSES), out);
    write_count(out, 16, instructions);
    write_count(out, 12, itlb_misses);
    g_string_append(out, "  ");
}

static void write_row_costs(const struct profile *profile, const struct row_stats *stats,
                            GString *out)
{
    write_costs(profile, row_stat(stats, STAT_L1I_MISSES), row_stat(stats, STAT_INSTRUCTIONS),
                row_stat(stats, STAT_ITLB_MISSES), out);
}

static void write_section_costs(const struct profile *profile, const struct stats *stats,
                                GString *out)
{
    write_costs(profile, count_of(stats, STAT_L1I_MISSES), count_of(stats, STAT_INSTRUCTIONS),
                count_of(stats, STAT_ITLB_MISSES), out);
}

static void write_unlisted(size_t count, size_t limit, GString *out)
{
    if (count > limit)
        g_string_append_printf(out, "  and %s more\n", text_count(count - limit).text);
}

/* Each function is followed by its lines with the most misses. */
static void write_functions(const struct profile *profile, const struct extent *extent,
                            GString *out)
{
    if (profile->function_count == 0)
        return;
    write_table_heading(*profile->harness ? "Functions, over all cases" : "Functions", "function",
                        out);
    for (size_t i = 0; i < MIN(profile->function_count, extent->functions); i++) {
        const struct profile_function *function = &profile->functions[i];
        write_row_costs(profile, &function->stats, out);
        append_function(out, function->name, function->module, extent->name_bytes);
        g_string_append_c(out, '\n');
        for (size_t j = 0; j < MIN(function->line_count, extent->lines); j++) {
            const struct profile_line *line = &function->lines[j];
            write_row_costs(profile, &line->stats, out);
            write_source(out, line->file, line->line);
            g_string_append_c(out, '\n');
        }
    }
    write_unlisted(profile->function_total, extent->functions, out);
}

static void write_regions(const struct profile *profile, size_t limit, const struct extent *extent,
                          GString *out)
{
    if (profile->region_count == 0)
        return;
    write_table_heading("Regions", "region", out);
    for (size_t i = 0; i < MIN(profile->region_count, limit); i++) {
        write_section_costs(profile, &profile->regions[i].stats, out);
        write_text(out, "", profile->regions[i].name, extent);
        g_string_append_c(out, '\n');
    }
    write_unlisted(profile->region_count, limit, out);
}

static void write_threads(const struct profile *profile, GString *out)
{
    if (profile->thread_count < 2) /* a single thread would repeat the totals */
        return;
    write_table_heading("Threads", "process.thread", out);
    for (size_t i = 0; i < MIN(profile->thread_count, MAX_LISTED); i++) {
        const struct profile_section *thread = &profile->threads[i];
        write_section_costs(profile, &thread->stats, out);
        g_string_append_printf(out, "%" G_GUINT64_FORMAT ".%" G_GUINT64_FORMAT, thread->process,
                               thread->thread);
        write_text(out, " ", thread->name, &full);
        g_string_append_c(out, '\n');
    }
    write_unlisted(profile->thread_count, MAX_LISTED, out);
}

static void write_chain(const char *side, struct profile_chain chain, const struct extent *extent,
                        GString *out)
{
    for (size_t i = 0; i < MIN(chain.depth, extent->frames); i++) {
        const struct profile_frame *frame = &chain.frames[i];
        g_string_append_printf(out, " %22s", i ? "" : side);
        write_text(out, "  ", frame->function, extent);
        if (frame->inlined)
            g_string_append(out, " [inlined]");
        write_text(out, " (", frame->module, extent);
        write_text(out, "+", frame->offset, extent);
        g_string_append_c(out, ')');
        write_source(out, frame->file, frame->line);
        g_string_append_c(out, '\n');
    }
    if (chain.depth > extent->frames)
        g_string_append_printf(out, " %22s  ...\n", "");
}

static void write_evictions(const struct profile *profile, enum level level,
                            const struct extent *extent, GString *out)
{
    const struct profile_evictions *evictions = &profile->evictions[level];
    if (evictions->by_function_count == 0)
        return;
    g_string_append_printf(out, "\n%s eviction pairs by function, of %s evictions\n",
                           level_titles[level], text_count(evictions->total).text);
    for (size_t i = 0; i < MIN(evictions->by_function_count, extent->function_pairs); i++) {
        const struct profile_function_pair *pair = &evictions->by_function[i];
        write_share(pair->count, evictions->total, out);
        write_text(out, "  ", pair->incoming, extent);
        write_text(out, " evicts ", pair->evicted, extent);
        g_string_append_c(out, '\n');
    }
    for (size_t i = 0; i < MIN(evictions->by_context_count, extent->context_pairs); i++) {
        const struct profile_context_pair *pair = &evictions->by_context[i];
        if (i == 0)
            g_string_append_printf(out, "\n%s eviction pairs by context\n", level_titles[level]);
        write_share(pair->count, evictions->total, out);
        g_string_append_c(out, '\n');
        write_chain("incoming", pair->incoming, extent, out);
        write_chain("evicted", pair->evicted, extent, out);
    }
}

void report_write_text(const struct profile *profile, GString *out)
{
    write_heading(profile, out);
    write_notes(profile, out);
    if (*profile->harness) {
        cases_write_table(profile, false, g_string_append_c(out, '\n'));
        g_string_append(out, "\nThe rest of this report adds up every iteration of every case.\n");
    } else if (profile->stats.known[STAT_ITERATIONS]) {
        cases_write_iterations(&profile->stats, g_string_append_c(out, '\n'));
        g_string_append(out, "\nThe rest of this report adds up all the iterations.\n");
    }
    write_statistics(&profile->stats, out);
    write_placement(profile, out);
    layout_write_advice(profile, false, out);
    write_functions(profile, &full, out);
    for (int level = 0; level < LEVELS; level++)
        write_evictions(profile, level, &full, out);
    write_regions(profile, MAX_LISTED, &full, out);
    write_threads(profile, out);
    write_reuse(profile, out);
    write_miss_curve(profile, out);
    g_string_append_printf(out, "\nCode map: %s bytes for %s bytes of code\n",
                           text_count(profile->code_map_bytes).text,
                           text_count(profile->code_bytes).text);
}

static void write_totals(const struct stats *stats, GString *out)
{
    static const enum stat_id mpki[LEVELS] = {STAT_L1I_MPKI, STAT_L2_MPKI, STAT_L3_MPKI,
                                              STAT_ITLB_MPKI};
    g_string_append_printf(out, "%-13s", "Instructions");
    write_count(out, 17, count_of(stats, STAT_INSTRUCTIONS));
    g_string_append_printf(out, "  in %s lines and %s pages of code\n",
                           text_count(count_of(stats, STAT_FOOTPRINT_LINES)).text,
                           text_count(count_of(stats, STAT_FOOTPRINT_PAGES)).text);
    for (int level = 0; level < LEVELS; level++) {
        g_autofree char *title = g_strconcat(level_titles[level], " misses", NULL);
        g_string_append_printf(out, "%-13s", title);
        write_count(out, 17, count_of(stats, level_misses[level]));
        g_string_append_printf(out, "  %.3f per 1,000 instructions\n", stats->value[mpki[level]]);
        if (level == LEVEL_L1I)
            g_string_append_printf(out, "%31s  %s cold, %s capacity, %s conflict\n", "",
                                   text_count(count_of(stats, STAT_L1I_MISSES_COLD)).text,
                                   text_count(count_of(stats, STAT_L1I_MISSES_CAPACITY)).text,
                                   text_count(count_of(stats, STAT_L1I_MISSES_CONFLICT)).text);
    }
}

char *report_summary(const struct profile *profile)
{
    GString *out = g_string_new(NULL);
    if (*profile->harness)
        cases_write_table(profile, true, out);
    else if (profile->stats.known[STAT_ITERATIONS])
        cases_write_iterations(&profile->stats, out);
    else
        write_totals(&profile->stats, out);
    write_notes(profile, out);
    if (!*profile->harness)
        write_regions(profile, brief.functions, &brief, out);
    write_functions(profile, &brief, out);
    if (!*profile->harness)
        write_evictions(profile, LEVEL_L1I, &brief, out);
    layout_write_advice(profile, true, out);
    return g_string_free(out, FALSE);
}
