/* Reading the cases of a suite from a sandbox's JSON, and how they read as text. */
#include <string.h>

#include "common/profile/report/cases.h"
#include "common/profile/report/report.h"
#include "common/util/cleanup.h"
#include "common/util/text.h"
#include "tests/unit/least_profile.h"
#include "tests/unit/unit.h"

static json_t *new_suite(void)
{
    json_t *profile = least_profile();
    json_object_set_new(profile, "program", json_pack("{ss}", "name", "bench"));
    json_object_set_new(profile, "placement", json_object());
    json_object_set_new(profile, "suite", json_pack("{ss s[]}", "harness", "go", "cases"));
    return profile;
}

static json_t *add(json_t *profile, json_t *entry)
{
    json_array_append_new(json_object_get(json_object_get(profile, "suite"), "cases"), entry);
    return entry;
}

/* Five iterations of 2,000 instructions. The first has 30 misses, and the others share the rest. */
static json_t *add_measured(json_t *profile, const char *name, uint64_t warm_misses)
{
    struct costs cold = {.instructions = 2000, .misses[LEVEL_L1I] = 30};
    struct tally all = {.costs = {.instructions = 10000, .misses[LEVEL_L1I] = 30 + warm_misses}};
    json_t *entry = least_profile(), *stats = stats_to_json(&all);
    stats_put_iterations(stats, 5, &cold, &all.costs);
    json_object_del(entry, "format");
    json_object_set_new(entry, "name", json_string(name));
    json_object_set_new(entry, "stats", stats);
    return add(profile, entry);
}

static void add_failed(json_t *profile, const char *name)
{
    add(profile, json_pack("{ss s{ss ss}}", "name", name, "error", "code", "signal", "detail",
                           "It crashed."));
}

static char *text_of(const json_t *profile)
{
    g_autoptr(GBytes) report = report_render_json(report_format_find("text", NULL), profile, NULL);
    return g_strndup(g_bytes_get_data(report, NULL), g_bytes_get_size(report));
}

static char *summary_of(const json_t *json)
{
    g_autoptr(profile_t) profile = profile_read(json, PROFILE_SUMMARY, NULL);
    return report_summary(profile);
}

static void assert_has(const char *text, const char *pattern)
{
    if (!g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0))
        g_error("no %s in:\n%s", pattern, text);
}

static void assert_refused(const json_t *profile, const char *pattern)
{
    g_autoptr(GError) error = NULL;
    assert_null(suite_read(profile, &error));
    assert_string_equal(error_code(error), "bad_result");
    assert_has(error->message, pattern);
}

static void a_case_is_a_whole_profile_with_nothing_of_the_sum(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) json = new_suite();
    json_object_set_new(add_measured(json, "a/1", 2), "program", json_string("not the suite's"));
    add_failed(json, "b");
    g_autoptr(suite_t) suite = suite_read(json, NULL);
    assert_int_equal(suite->counts[CASE_MEASURED], 1);
    assert_string_equal(suite_find(suite, "b")->code, "signal");

    g_autoptr(json_t) alone = suite_case_profile(suite, suite_find(suite, "a/1"));
    assert_false(profile_is_suite(alone));
    assert_null(json_object_get(alone, "placement"));
    g_autofree char *text = text_of(alone);
    assert_has(text, "^Profile of bench\nCase: a/1$");
    assert_has(text, "^  instructions +2,000 +2,000 +10,000\n  L1i misses +30 +0\\.5 +32$");
}

static void a_malformed_case_is_refused_by_number(G_GNUC_UNUSED void **state)
{
    static const char *const entries[][2] = {
        {"7", "name"},
        {"{\"name\": \"\", \"skipped\": \"\"}", "name"},
        {"{\"name\": \"a\", \"skipped\": \"\"}", "earlier case"},
        {"{\"name\": \"b\", \"skipped\": 1}", "skipped"},
        {"{\"name\": \"b\", \"error\": {\"code\": \"<b>\", \"detail\": \"\"}}", "error"},
        {"{\"name\": \"b\", \"error\": {\"code\": \"signal\"}}", "error"},
        {"{\"name\": \"b\"}", "stats"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        g_autoptr(json_t) json = new_suite();
        add_measured(json, "a", 0);
        add(json, json_loads(entries[i][0], JSON_DECODE_ANY, NULL));
        g_autofree char *pattern = g_strconcat("^in case 2 of the suite, .*", entries[i][1], NULL);
        assert_refused(json, pattern);
    }
}

static void names_and_cases_may_reach_their_limits_and_no_more(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) json = new_suite(), too_long = new_suite();
    g_autofree char *name = g_strnfill(SUITE_MAX_NAME + 1, 'x');
    add_failed(too_long, name);
    assert_refused(too_long, "1 to 4096 bytes");

    add_failed(json, name + 1);
    for (int i = 1; i < SUITE_MAX_CASES; i++)
        add_failed(json, text_count(i).text);
    g_autoptr(suite_t) suite = suite_read(json, NULL);
    assert_int_equal(suite->counts[CASE_FAILED], SUITE_MAX_CASES);
    add_failed(json, "one more");
    assert_refused(json, "more than 8192 cases");
}

static void
the_summary_of_500_cases_fits_a_screen_and_the_report_has_all(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) json = new_suite();
    for (int i = 0; i < 500; i++) {
        g_autofree char *name = g_strdup_printf("case\n%d", i);
        if (i % 10 == 0)
            add_failed(json, name);
        else
            add_measured(json, name, 4 * (uint64_t)i);
    }
    g_autofree char *summary = summary_of(json), *text = text_of(json);
    g_auto(GStrv) lines = g_strsplit(summary, "\n", 0);
    assert_in_range(g_strv_length(lines), 20, 30);
    assert_string_equal(lines[0], "A Go suite: 450 cases measured over 5 iterations, 50 failed.");
    assert_has(lines[4], "^ +2,000 +30 +2,000 +499  case\\?499$");
    assert_has(summary, "^  and 435 more(.*\n)+  - case\\?0: It crashed\\.(.*\n)+  and 45 more$");
    assert_has(text, "  case\n +2,000 +30 +0 +2,000 +1 +0  case\\?1\n");
    assert_has(text, "^  - case\\?490: It crashed\\.$");
}

static void a_wrong_name_gets_the_nearest_ones(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) json = new_suite();
    add_measured(json, "Encode", 0);
    add_failed(json, "Decode/small");
    g_autoptr(suite_t) suite = suite_read(json, NULL);
    g_autoptr(GError) missing = NULL, failed = NULL;
    assert_null(cases_choose(suite, "small", &missing));
    assert_string_equal(
        missing->message,
        "No case is named \"small\". The closest names are: \"Decode/small\", \"Encode\".");
    assert_null(cases_choose(suite, "Decode/small", &failed));
    assert_string_equal(failed->message, "The case \"Decode/small\" failed: It crashed.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_case_is_a_whole_profile_with_nothing_of_the_sum),
        cmocka_unit_test(a_malformed_case_is_refused_by_number),
        cmocka_unit_test(names_and_cases_may_reach_their_limits_and_no_more),
        cmocka_unit_test(the_summary_of_500_cases_fits_a_screen_and_the_report_has_all),
        cmocka_unit_test(a_wrong_name_gets_the_nearest_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
