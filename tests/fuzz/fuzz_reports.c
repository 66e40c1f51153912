/* Any JSON that a sandbox might send is either refused, or can be written in every format. */
#include "common/profile/report/cases.h"
#include "common/profile/report/layout.h"
#include "common/profile/report/ranking.h"
#include "common/util/cleanup.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/least_profile.h"

static void write_reports(const struct profile *profile)
{
    static const char *const formats[] = {"text",   "pprof",  "callgrind",
                                          "folded", "cctlib", "hpcrun"};
    g_autofree char *summary = report_summary(profile);
    g_assert_true(g_utf8_validate(summary, -1, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GBytes) report =
            report_render(report_format_find(formats[i], NULL), profile, NULL);
        g_assert_nonnull(report);
    }
    for (size_t order = 0; order < profile->layout.order_count; order++) {
        for (size_t i = 0; layout_file_at(i); i++) {
            g_autoptr(GBytes) file =
                layout_render(layout_file_at(i), &profile->layout.orders[order], NULL);
            g_assert_nonnull(file);
        }
    }
    g_autoptr(json_t) orders = layout_orders_to_json(&profile->layout);
    g_assert_cmpuint(json_array_size(orders), ==, profile->layout.order_count);
    g_autoptr(json_t) advice = layout_advice_to_json(&profile->layout);
    g_assert_cmpuint(json_array_size(advice), ==, profile->layout.advice_count);
}

static void write_cases(const json_t *json, json_t *least)
{
    json_t *entry, *entries = json_object_get(json_object_get(json, "suite"), "cases");
    size_t index;
    json_array_foreach (entries, index, entry)
        json_object_update_missing(entry, least);
    g_autoptr(suite_t) suite = suite_read(json, NULL);
    for (size_t i = 0; suite && i < suite->case_count; i++) {
        g_autoptr(GError) error = NULL;
        const struct suite_case *measured = cases_choose(suite, suite->cases[i].name, &error);
        g_assert_true(measured || g_utf8_validate(error->message, -1, NULL));
        if (!measured)
            continue;
        g_autoptr(json_t) alone = suite_case_profile(suite, measured);
        g_autoptr(profile_t) profile = profile_read(alone, PROFILE_EVERYTHING, NULL);
        g_assert_nonnull(profile);
        write_reports(profile);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(json_t) json = profile_parse_json(data, size, NULL);
    if (!json)
        return 0;
    /* Few inputs would get past the checks if they had to hold every required member. */
    g_autoptr(json_t) least = least_profile();
    json_object_update_missing(json, least);
    g_autoptr(profile_t) profile = profile_read(json, PROFILE_EVERYTHING, NULL);
    g_autoptr(profile_t) summary = profile_read(json, PROFILE_SUMMARY, NULL);
    g_assert_true(!profile == !summary);
    if (profile)
        write_reports(profile);
    write_cases(json, least);
    return 0;
}
