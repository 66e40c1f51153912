#include <string.h>

#include "common/profile/options.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "tests/unit/unit.h"

static json_t *canonical(const json_t *given)
{
    struct options options;
    g_autoptr(GError) error = NULL;
    if (!options_parse(&options, given, &error)) {
        assert_string_equal(error_code(error), "bad_option");
        return json_string(error->message);
    }
    return options_to_json(&options);
}

static void assert_json(const json_t *value, const char *expected)
{
    g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    assert_string_equal(text, expected);
}

static void defaults_are_the_models(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) options = canonical(NULL);
    assert_json(options, "{\"l1i\":\"32768,8\",\"l2\":\"1048576,8\",\"l3\":\"33554432,16\","
                         "\"l1i_cap\":8192,\"l2_cap\":65536,\"l3_cap\":2097152,\"itlb_cap\":64,"
                         "\"model\":\"cache\",\"cct\":1,\"topn\":100,\"collect\":\"\","
                         "\"collect_at_start\":1,\"process\":\"\",\"seed\":0,\"clock\":\"real\","
                         "\"edges\":0,\"what_if\":\"none\"}");
}

static void values_are_read_as_people_type_them(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][3] = {
        {"l1i", "64K,4", "\"65536,4\""},
        {"l1i", " 64 kib , 4 ways\r\n", "\"65536,4\""},
        {"l1i", "64KB 4-way", "\"65536,4\""},
        {"l1i", "64K x 4", "\"65536,4\""},
        {"l1i", "65536;4", "\"65536,4\""},
        {"l1i", "0x10000,4", "\"65536,4\""},
        {"l1i", "65536,4,64", "\"65536,4\""},
        {"l1i", "64,1", "\"64,1\""},
        {"l1i", "", "\"32768,8\""},
        {"l2", "1.25M,20", "\"1310720,20\""},
        {"l1i_cap", "\ufeff100\r\n", "100"},
        {"l1i_cap", "010", "10"},
        {"l1i_cap", "1,000,000", "1000000"},
        {"l1i_cap", "1_000", "1000"},
        {"l1i_cap", "4k", "4096"},
        {"topn", "0", "0"},
        {"seed", "0xFF", "255"},
        {"seed", "9223372036854775807", "9223372036854775807"},
        {"cct", "False", "0"},
        {"edges", "ON", "1"},
        {"what_if", "Huge pages, order", "\"both\""},
        {"model", "Capacity\n", "\"capacity\""},
        {"isa", "x86-64-v4", "\"x86-64-v4\""},
        {"isa", "X86_64_V4", "\"x86-64-v4\""},
        {"isa", "amd64/v4", "\"x86-64-v4\""},
        {"isa", "v4", "\"x86-64-v4\""},
        {"clock", "VIRTUAL", "\"virtual\""},
        {"collect", " ns::run(int, char*)\r\n", "\"ns::run(int, char*)\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) given = json_pack("{ss}", cases[i][0], cases[i][1]);
        g_autoptr(json_t) options = canonical(given), again = canonical(options);
        assert_true(json_is_object(options));
        assert_json(json_object_get(options, cases[i][0]), cases[i][2]);
        assert_true(json_equal(options, again));
    }
}

static void assert_refused(json_t *given, const char *part)
{
    g_autoptr(json_t) message = canonical(given);
    json_decref(given);
    assert_true(json_is_string(message));
    if (!strstr(json_string_value(message), part))
        assert_string_equal(json_string_value(message), part);
}

static void a_bad_value_is_refused_with_its_name_and_limits(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][3] = {
        {"l1i", "32768", "l1i must be BYTES,WAYS, such as"},
        {"l1i", "32768,8,32", "lines are always 64 bytes"},
        {"l1i", "32,768,8", "l1i must be BYTES,WAYS"},
        {"l1i", "8,32768", "1 to 64 ways"},
        {"l1i", "32K,0", "1 to 64 ways"},
        {"l1i", "1000,8", "a multiple of 512 bytes"},
        {"l3", "1G,16", "from 64 bytes to 512M"},
        {"l1i_cap", "0", "l1i_cap must be a whole number from 1 to 1073741824, not \"0\"."},
        {"l1i_cap", "-1", "from 1 to"},
        {"l1i_cap", "8.192", "whole number"},
        {"l1i_cap", "1,5", "whole number"},
        {"l1i_cap", "18446744073709551617", "whole number"},
        {"itlb_cap", "1073741825", "from 1 to 1073741824"},
        {"topn", "10001", "from 0 to 10000"},
        {"seed", "9223372036854775808", "from 0 to 9223372036854775807"},
        {"cct", "2", "cct must be 0 or 1"},
        {"model", "lru", "cache or capacity"},
        {"cpu", "pentium", "one of zen3, zen4, zen5, sapphire-rapids, granite-rapids"},
        {"cpu", "x86_64-v4", "set isa=x86-64-v4"},
        {"isa", "native", "isa must be x86-64-v3 (with AVX2) or x86-64-v4"},
        {"isa", "x86-64-v2", "isa must be"},
        {"collect", "a\nb", "one line"},
        {"l1", "1", "There is no option \"l1\". The options are cpu, l1i,"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(json_pack("{ss}", cases[i][0], cases[i][1]), cases[i][2]);

    g_autofree char *glob = g_strnfill(OPTIONS_MAX_GLOB + 1, 'a');
    assert_refused(json_pack("{ss}", "process", glob), "at most 1024 bytes");
    assert_refused(json_pack("{ss%}", "collect", "a\0b", (size_t)3), "no NUL");
    assert_refused(json_pack("{sf}", "topn", 1.5), "a string or a whole number");
    assert_refused(json_array(), "an object");
}

static void a_geometry_overrides_the_cpu_in_any_order(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) given = json_pack("{ss ss}", "l2", "256K,4", "cpu", "Granite Rapids");
    g_autoptr(json_t) options = canonical(given);
    assert_json(json_object_get(options, "l1i"), "\"65536,16\"");
    assert_json(json_object_get(options, "l2"), "\"262144,4\"");
    assert_json(json_object_get(options, "itlb_cap"), "256");
}

static void every_cpu_in_the_help_has_geometries_that_parse(G_GNUC_UNUSED void **state)
{
    static const char *const names[] = {"zen3", "zen4", "zen5", "sapphire-rapids",
                                        "granite-rapids"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(json_t) given = json_pack("{ss}", "cpu", names[i]);
        g_autoptr(json_t) options = canonical(given), again = canonical(options);
        assert_true(json_is_object(options) && json_equal(options, again));
        assert_non_null(strstr(options_help(0)->summary, names[i]));
    }
}

static void applying_changes_only_what_is_given(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) first = json_pack("{si ss}", "topn", 7, "collect", "f");
    g_autoptr(json_t) second = json_pack("{sb ss}", "edges", true, "collect", "");
    struct options options;
    assert_true(options_parse(&options, first, NULL) && options_apply(&options, second, NULL));
    assert_int_equal(options.topn, 7);
    assert_true(options.edges);
    assert_string_equal(options.collect, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_the_models),
        cmocka_unit_test(values_are_read_as_people_type_them),
        cmocka_unit_test(a_bad_value_is_refused_with_its_name_and_limits),
        cmocka_unit_test(a_geometry_overrides_the_cpu_in_any_order),
        cmocka_unit_test(every_cpu_in_the_help_has_geometries_that_parse),
        cmocka_unit_test(applying_changes_only_what_is_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
