#include "collector/suite/report.h"

#include "collector/profile/builder.h"
#include "collector/profile/profile.h"
#include "common/profile/suite.h"
#include "common/profile/variation.h"
#include "common/util/sorting.h"
#include "common/util/text.h"

enum {
    /* A case's name, statistics and advice, which are there however little room it has. */
    USUAL_FIXED_BYTES = 4 << 10,
};

struct measured_case {
    const struct case_result *result;
    json_t *entry;
    uint64_t size; /* its distinct instructions */
};

static int compare_sizes(const void *left, const void *right)
{
    const struct measured_case *a = left, *b = right;
    return ORDER(a->size, b->size);
}

static void fill_entry(const struct driver *driver, const struct measured_case *measured,
                       size_t bytes)
{
    const struct destination *destination = driver->destination;
    const struct case_result *result = measured->result;
    const struct results *results = analysis_case_results(destination->analysis, result->name);
    json_t *entry = measured->entry;
    profile_add_case(entry, results, destination->codemap, destination->options,
                     bytes - MIN(bytes, USUAL_FIXED_BYTES));
    if (result->iterations)
        stats_put_iterations(json_object_get(entry, "stats"), result->iterations, &result->cold,
                             &results->tally.costs);
    layout_report_case(destination->layout, results, destination->codemap, entry);
    variation_add_to_profile(entry, driver->harness ? result->variation : destination->variation);
}

/* The smallest come first, so that the room which they do not need goes to the larger ones. */
static void fill_entries(const struct driver *driver, GArray *measured, size_t bytes)
{
    g_array_sort(measured, compare_sizes);
    for (guint i = 0; i < measured->len; i++) {
        const struct measured_case *next = &g_array_index(measured, struct measured_case, i);
        fill_entry(driver, next, bytes / (measured->len - i));
        bytes -= MIN(bytes, json_bytes(next->entry));
    }
}

static void put_failure(json_t *entry, const char *code, const char *detail)
{
    json_object_set_new(entry, "error",
                        json_pack("{ss so}", "code", code, "detail", text_to_json(detail)));
}

static json_t *name_to_json(const struct harness *harness)
{
    return json_string(harness ? harness->name : "markers");
}

void suite_report(const struct driver *driver, json_t *profile)
{
    json_t *entries = json_array();
    g_autoptr(GArray) measured = g_array_new(false, false, sizeof(struct measured_case));
    for (guint i = 0; i < driver->cases.cases->len; i++) {
        const struct case_result *result = driver->cases.cases->pdata[i];
        const struct tally *tally =
            analysis_case_tally(driver->destination->analysis, result->name);
        json_t *entry = json_pack("{ss}", "name", result->name);
        json_array_append_new(entries, entry);
        if (result->failure)
            put_failure(entry, error_code(result->failure), result->failure->message);
        else if (result->skipped)
            json_object_set_new(entry, "skipped", text_to_json(result->skipped));
        else if (!tally || !tally->costs.instructions)
            put_failure(entry, "nothing_counted",
                        "Nothing was counted in this case. Check the options that limit counting, "
                        "such as `collect` and `process`.");
        else
            g_array_append_vals(
                measured,
                &(struct measured_case){result, entry, tally->footprint[GRAIN_INSTRUCTION]}, 1);
    }
    fill_entries(driver, measured, PROFILE_CASES_BYTES);
    json_object_set_new(
        profile, "suite",
        json_pack("{so so}", "harness", name_to_json(driver->harness), "cases", entries));
}

void suite_report_likeness(const struct destination *destination, json_t *profile)
{
    const struct harness *harness = harness_that_ran(destination->codemap);
    if (harness || marked_has_cases(analysis_results(destination->analysis)))
        json_object_set_new(profile, "looks_like_suite", name_to_json(harness));
}
