#include <string.h>

#include "common/protocol/packet.h"
#include "common/util/cleanup.h"
#include "tests/unit/unit.h"
#include "worker/output.h"
#include "worker/repeat.h"

static void append(GByteArray *log, GBytes *piece)
{
    g_byte_array_append(log, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    g_bytes_unref(piece);
}

static GByteArray *log_of(const uint8_t *bytes, size_t length, size_t piece)
{
    struct output output = {0};
    GByteArray *log = g_byte_array_new();
    for (size_t at = 0; at < length; at += piece) {
        output_add(&output, bytes + at, MIN(piece, length - at));
        append(log, output_take_head(&output));
    }
    append(log, output_take_rest(&output));
    return log;
}

static void output_is_whole_up_to_the_limit_and_then_keeps_both_ends(G_GNUC_UNUSED void **state)
{
    enum {
        LIMIT = PACKET_MAX_LOG_BYTES,
        MOST = 3 * LIMIT + 7,
        END = LIMIT / 2 - 128
    };
    static const size_t lengths[] = {1, LIMIT / 2, LIMIT / 2 + 1, LIMIT, LIMIT + 1, MOST};
    static const size_t pieces[] = {4099, MOST};
    g_autofree uint8_t *bytes = g_malloc(MOST);
    for (size_t i = 0; i < MOST; i++)
        bytes[i] = i % 251;

    for (size_t i = 0; i < G_N_ELEMENTS(lengths) * G_N_ELEMENTS(pieces); i++) {
        size_t length = lengths[i / G_N_ELEMENTS(pieces)];
        g_autoptr(GByteArray) log = log_of(bytes, length, pieces[i % G_N_ELEMENTS(pieces)]);
        if (length <= LIMIT) {
            assert_int_equal(log->len, length);
            assert_memory_equal(log->data, bytes, length);
        } else {
            assert_in_range(log->len, 2 * END, LIMIT);
            assert_memory_equal(log->data, bytes, LIMIT / 2);
            assert_memory_equal(log->data + log->len - END, bytes + length - END, END);
        }
    }
}

/* Each run is its misses and its instructions. */
static json_t *median_of(const json_int_t (*runs)[2], int count)
{
    struct repeat *repeat = repeat_new();
    for (int i = 0; i < count; i++) {
        g_autoptr(json_t) profile = json_pack("{s:i, s:{s:I, s:I}}", "run", i, "stats",
                                              "l1i.misses", runs[i][0], "instructions", runs[i][1]);
        g_autofree char *text = json_dumps(profile, 0);
        g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
        assert_true(repeat_add(repeat, bytes, NULL));
    }
    g_autoptr(GBytes) median = repeat_median(repeat, NULL);
    repeat_free(repeat);
    return json_loadb(g_bytes_get_data(median, NULL), g_bytes_get_size(median), 0, NULL);
}

static void assert_median(const json_int_t (*runs)[2], int count, int run, const char *repeat)
{
    g_autoptr(json_t) profile = median_of(runs, count);
    g_autofree char *text = json_dumps(json_object_get(profile, "repeat"), JSON_COMPACT);
    assert_int_equal(json_integer_value(json_object_get(profile, "run")), run);
    assert_string_equal(g_strdelimit(text, "\"", '\''), repeat);
}

static void repeat_keeps_the_median_run_and_the_spread(G_GNUC_UNUSED void **state)
{
    static const json_int_t runs[][2] = {{30, 1}, {10, 9}, {20, 7}, {90, 2}, {20, 5}};
    assert_median(runs, 5, 2,
                  "{'runs':5,'unstable':true,'spread':{'l1i.misses':{'min':10,'max':90},"
                  "'instructions':{'min':1,'max':9}}}");
    assert_median(runs, 2, 1,
                  "{'runs':2,'unstable':true,'spread':{'l1i.misses':{'min':10,'max':30},"
                  "'instructions':{'min':1,'max':9}}}");
}

static void each_case_of_a_suite_has_its_own_median_run(G_GNUC_UNUSED void **state)
{
    static const char *const runs[] = {
        "{'stats':{'l1i.misses':20},'suite':{'cases':[{'name':'a','run':0,'stats':{'l1i.misses':9}}"
        ","
        "{'name':'b','run':0,'stats':{'l1i.misses':1}},{'name':'c','stats':{'l1i.misses':1}},"
        "{'name':'d','skipped':'no'}]}}",
        "{'stats':{'l1i.misses':10},'suite':{'cases':[{'name':'b','run':1,'stats':{'l1i.misses':7}}"
        ","
        "{'name':'a','run':1,'stats':{'l1i.misses':5}},{'name':'c','error':{'code':'signal'}}]}}",
        "{'stats':{'l1i.misses':30},'suite':{'cases':[{'name':'a','run':2,'stats':{'l1i.misses':2}}"
        ","
        "{'name':'b','run':2,'stats':{'l1i.misses':3}},{'name':'c','stats':{'l1i.misses':1}}]}}",
    };
    struct repeat *repeat = repeat_new();
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(GBytes) bytes =
            g_bytes_new_take(g_strdelimit(g_strdup(runs[i]), "'", '"'), strlen(runs[i]));
        assert_true(repeat_add(repeat, bytes, NULL));
    }
    g_autoptr(GBytes) median = repeat_median(repeat, NULL);
    repeat_free(repeat);
    g_autoptr(json_t) profile =
        json_loadb(g_bytes_get_data(median, NULL), g_bytes_get_size(median), 0, NULL);
    g_autofree char *text = json_dumps(json_object_get(profile, "suite"), JSON_COMPACT);
    assert_string_equal(
        g_strdelimit(text, "\"", '\''),
        "{'cases':[{'name':'a','run':1,'stats':{'l1i.misses':5},"
        "'repeat':{'runs':3,'unstable':true,'spread':{'l1i.misses':{'min':2,'max':9}}}},"
        "{'name':'b','run':2,'stats':{'l1i.misses':3},"
        "'repeat':{'runs':3,'unstable':true,'spread':{'l1i.misses':{'min':1,'max':7}}}},"
        "{'name':'c','error':{'code':'signal'}},{'name':'d','skipped':'no'}]}");
}

static void one_instruction_of_difference_is_unstable(G_GNUC_UNUSED void **state)
{
    static const json_int_t runs[][2] = {{4, 1LL << 53}, {4, 1LL << 53}, {4, (1LL << 53) + 1}};
    assert_median(runs, 2, 0,
                  "{'runs':2,'unstable':false,'spread':{'l1i.misses':{'min':4,'max':4},"
                  "'instructions':{'min':9007199254740992,'max':9007199254740992}}}");
    assert_median(runs, 3, 1,
                  "{'runs':3,'unstable':true,'spread':{'l1i.misses':{'min':4,'max':4},"
                  "'instructions':{'min':9007199254740992,'max':9007199254740993}}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_is_whole_up_to_the_limit_and_then_keeps_both_ends),
        cmocka_unit_test(repeat_keeps_the_median_run_and_the_spread),
        cmocka_unit_test(each_case_of_a_suite_has_its_own_median_run),
        cmocka_unit_test(one_instruction_of_difference_is_unstable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
