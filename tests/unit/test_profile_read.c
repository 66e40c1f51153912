/* What the profile's reader gives, refuses and reads as empty, and reports of small profiles. */
#include <string.h>

#include "common/profile/report/report.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "tests/unit/least_profile.h"
#include "tests/unit/unit.h"

/* The least that is accepted, with the members of `changes`, which has ' for ". */
static json_t *least_with(const char *changes)
{
    json_t *json = least_profile();
    g_autofree char *text = g_strdelimit(g_strdup(changes), "'", '"');
    assert_int_equal(json_object_update_new(json, json_loads(text, 0, NULL)), 0);
    return json;
}

static struct profile *read_with(const char *changes)
{
    g_autoptr(json_t) json = least_with(changes);
    struct profile *profile = profile_read(json, PROFILE_EVERYTHING, NULL);
    assert_non_null(profile);
    return profile;
}

static void the_least_profile_reads_as_empty_elsewhere(G_GNUC_UNUSED void **state)
{
    g_autoptr(profile_t) profile = read_with("{}");
    assert_int_equal(profile->stats.value[STAT_L1I_MISSES], 7);
    assert_false(profile->stats.known[STAT_L2_MISSES]);
    assert_int_equal(profile->reuse[GRAIN_PAGE].bins[31], 4);
    assert_int_equal(profile->reuse[GRAIN_PAGE].cold, 3);
    assert_string_equal(profile->program, "");
    assert_string_equal(profile->what_if, "none");
    assert_int_equal(profile->function_count + profile->context_count + profile->thread_count, 0);
    assert_int_equal(profile->layout.order_count, 0);
    assert_false(profile->stats.known[STAT_L1I_CODE_MISSES]);
    assert_int_equal(profile->placement.layouts + profile->variation, 0);
}

static void a_placement_is_read_whole_or_not_at_all(G_GNUC_UNUSED void **state)
{
    g_autoptr(profile_t) profile =
        read_with("{'placement': {'low': 5, 'high': 9, 'density': 7, 'layouts': 16}}");
    assert_int_equal(profile->placement.low, 5);
    assert_int_equal(profile->placement.high, 9);
    assert_int_equal(profile->placement.layouts, 16);
    assert_true(profile->placement.density == 1);

    static const char *const malformed[] = {
        "{'placement': {'low': 9, 'high': 5, 'density': 0.5, 'layouts': 16}}",
        "{'placement': {'low': -1, 'high': 5, 'density': 0.5, 'layouts': 16}}",
        "{'placement': {'high': 5, 'density': 0.5, 'layouts': 16}}",
        "{'placement': {'low': 1, 'high': 5, 'layouts': 16}}",
        "{'placement': {'low': 1, 'high': 5, 'density': 0.5}}",
        "{'placement': [1, 5]}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++) {
        g_autoptr(profile_t) other = read_with(malformed[i]);
        assert_int_equal(other->placement.layouts + other->placement.high, 0);
    }
}

static void unknown_reasons_for_variation_are_passed_over(G_GNUC_UNUSED void **state)
{
    g_autoptr(profile_t) profile = read_with("{'variation': ['clock', 'moon', 3, 'threads']}");
    assert_int_equal(profile->variation, VARIATION_THREADS | VARIATION_CLOCK);
    g_autofree char *all = variation_describe(profile->variation | VARIATION_PROCESSES);
    assert_string_equal(all, "had several threads, had several processes and read a real clock");
}

static void a_malformed_member_is_refused_by_name(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"\"format\"", "{'format': 2}"},
        {"\"stats\"", "{'stats': {'instructions': 1}}"},
        {"\"stats\"", "{'stats': {'instructions': -1, 'l1i.misses': 1}}"},
        {"\"stats\"", "{'stats': {'instructions': 1, 'l1i.misses': 1, 'other': 1}}"},
        {"\"reuse\"", "{'reuse': {'line': {'bins': [1]}}}"},
        {"\"functions\"", "{'functions': {}}"},
        {"\"functions\"", "{'functions': [{'name': 'f'}]}"},
        {"\"evictions\"", "{'evictions': {'l2': {'by_function': [{'count': 1}]}}}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) json = least_with(cases[i][1]);
        g_autoptr(GError) error = NULL;
        assert_null(profile_read(json, PROFILE_SUMMARY, &error));
        assert_string_equal(error_code(error), "bad_result");
        assert_non_null(strstr(error->message, cases[i][0]));
    }
}

static void odd_values_that_could_be_stored_still_open(G_GNUC_UNUSED void **state)
{
    g_autoptr(profile_t) profile = read_with(
        "{'stats': {'instructions': 9223372036854775807, 'l1i.misses': 1, 'l1i.mpki': -2, 'l2': 5},"
        " 'functions': [{'name': 'f', 'id': 5, 'size': -1, 'lines': [3],"
        "                'stats': {'instructions': 'x', 'l2.misses': 2, 'other': 1}}],"
        " 'threads': [1], 'contexts': 7, 'evictions': [], 'model': {'options': {'l1i': []}}}");
    assert_true(profile->stats.value[STAT_INSTRUCTIONS] == STAT_MAX);
    assert_true(profile->stats.value[STAT_L1I_MPKI] == 0);
    assert_false(profile->stats.known[STAT_L2]);
    const struct profile_function *function = &profile->functions[0];
    assert_string_equal(function->id, "");
    assert_int_equal(function->size + function->line_count + profile->thread_count, 0);
    assert_int_equal(row_stat(&function->stats, STAT_INSTRUCTIONS), 0);
    assert_int_equal(row_stat(&function->stats, STAT_L2_MISSES), 2);
    assert_int_equal(row_stat(&function->stats, STAT_L1I_MPKI), 0);
    assert_true(profile->options.cct);
}

static void a_stack_follows_call_sites_and_no_bad_index(G_GNUC_UNUSED void **state)
{
    g_autoptr(profile_t) profile =
        read_with("{'contexts': {'frames': [{'function': 'a'}, {'function': 'b', 'offset': '0x1f'},"
                  "                         {'function': 'c'}, {'function': 'd'}],"
                  " 'nodes': [{'parent': 0, 'frame': 0}, {'parent': 0, 'frame': 1, 'call': []},"
                  "           {'parent': 1, 'frame': 3, 'call': [2, 1]},"
                  "           {'parent': -1, 'frame': 4}]}}");
    const struct profile_frame *stack[PROFILE_MAX_STACK];
    assert_int_equal(profile_stack(&profile->contexts[2], stack), 4);
    for (int i = 0; i < 4; i++)
        assert_int_equal(*stack[i]->function, "dcba"[i]);
    assert_int_equal(stack[2]->address, 31);
    assert_int_equal(profile_stack(&profile->contexts[3], stack), 1);
    assert_string_equal(stack[0]->function, "");
}

static void an_edge_to_no_symbol_leaves_the_module(G_GNUC_UNUSED void **state)
{
    g_autoptr(profile_t) profile =
        read_with("{'layout': {'symbols': [{'name': 'f'}],"
                  " 'calls': [[1, 0, 5]], 'branches': [[0, 2, null, 0, 9]]}}");
    const struct profile_order *layout = profile->layout.orders;
    assert_null(layout->calls[0].from);
    assert_string_equal(layout->calls[0].to->name, "f");
    assert_null(layout->branches[0].to);
    assert_int_equal(layout->branches[0].from_offset, 2);
    assert_int_equal(layout->branches[0].count, 9);
}

static void a_summary_reads_the_top_functions_and_checks_all(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) json = least_with("{'contexts': {'nodes': [{}]}}");
    json_t *functions = json_object_get(json, "functions");
    for (int i = 0; i < 100; i++)
        json_array_append_new(functions, json_pack("{ss s{}}", "name", "f", "stats"));
    g_autoptr(profile_t) summary = profile_read(json, PROFILE_SUMMARY, NULL);
    assert_int_equal(summary->function_count, PROFILE_TOP_FUNCTIONS);
    assert_int_equal(summary->function_total, 100);
    assert_int_equal(summary->context_count, 0);
    json_array_append_new(functions, json_null());
    assert_null(profile_read(json, PROFILE_SUMMARY, NULL));
}

static char *report_of(const char *format, const char *changes)
{
    g_autoptr(json_t) json = least_with(changes);
    g_autoptr(GBytes) report = report_render_json(report_format_find(format, NULL), json, NULL);
    return g_strndup(g_bytes_get_data(report, NULL), g_bytes_get_size(report));
}

static void a_histogram_lists_only_the_range_that_has_samples(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = report_of("text", "{}");
    assert_non_null(strstr(text,
                           "4 KiB pages\n"
                           "  bucket                                  count    ratio  cumulative\n"
                           "  [1073741824, 2147483648)                    4   57.14%      57.14%\n"
                           "  cold                                        3   42.86%     100.00%\n"
                           "  samples                                     7\n"));
}

static void callgrind_gives_no_line_to_a_call_without_a_site(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = report_of(
        "callgrind",
        "{'contexts': {'frames': [{'function': 'a', 'line': 5}, {'function': 'b', 'line': 9}],"
        " 'nodes': [{'frame': 0}, {'parent': 0, 'frame': 1, 'call': [],"
        "                          'stats': {'instructions': 2}}]}}");
    assert_non_null(strstr(text, "calls=1 9\n0 2 0 0 0 0\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_profile_reads_as_empty_elsewhere),
        cmocka_unit_test(a_placement_is_read_whole_or_not_at_all),
        cmocka_unit_test(unknown_reasons_for_variation_are_passed_over),
        cmocka_unit_test(a_malformed_member_is_refused_by_name),
        cmocka_unit_test(odd_values_that_could_be_stored_still_open),
        cmocka_unit_test(a_stack_follows_call_sites_and_no_bad_index),
        cmocka_unit_test(an_edge_to_no_symbol_leaves_the_module),
        cmocka_unit_test(a_summary_reads_the_top_functions_and_checks_all),
        cmocka_unit_test(a_histogram_lists_only_the_range_that_has_samples),
        cmocka_unit_test(callgrind_gives_no_line_to_a_call_without_a_site),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
