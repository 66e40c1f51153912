#include <string.h>

#include "collector/layout/replay.h"
#include "common/profile/report/layout.h"
#include "common/profile/report/ranking.h"
#include "common/util/cleanup.h"
#include "tests/unit/least_profile.h"
#include "tests/unit/unit.h"

enum {
    POINTS = 20000,
    MOST_ENTRIES = 1024,
};

/* Sets as plain lists, most recent first. Units are stored plus one, so that 0 is an empty way. */
static uint64_t count_misses(const GArray *points, const uint64_t *addresses, uint64_t unit_bytes,
                             uint32_t sets, uint32_t ways)
{
    uint64_t entries[MOST_ENTRIES] = {0}, misses = 0;
    for (size_t i = 0; i < points->len; i++) {
        const struct point *point = &g_array_index(points, struct point, i);
        uint64_t unit = (addresses[point->piece] + point->offset) / unit_bytes;
        uint64_t *set = entries + unit % sets * ways;
        uint32_t way = 0;
        while (way < ways - 1 && set[way] != unit + 1)
            way++;
        misses += set[way] != unit + 1;
        memmove(set + 1, set, way * sizeof *set);
        set[0] = unit + 1;
    }
    return misses;
}

/* Random one-byte blocks in one function that is half as large again as the cache. */
static void check_replay(enum level level, uint32_t sets, uint32_t ways, size_t copies)
{
    uint64_t unit_bytes = level == LEVEL_L1I ? LINE_BYTES : PAGE_BYTES;
    struct piece piece = {.size = unit_bytes * sets * ways * 3 / 2};
    struct text_section text = {.pieces = &piece, .count = 1};
    g_autoptr(GRand) random = g_rand_new_with_seed(sets * ways);
    g_autofree struct site *sites = g_new0(struct site, POINTS);
    g_autofree uint32_t *site_pieces = g_new0(uint32_t, POINTS);
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(struct sampled_block));
    for (uint32_t id = 1; id < POINTS; id++) {
        sites[id] = (struct site){.offset = g_rand_int_range(random, 0, piece.size), .length = 1};
        g_array_append_vals(blocks, &(struct sampled_block){id, id, false}, 1);
    }
    struct sample samples[SAMPLES] = {[SAMPLE_ORDER].blocks = blocks};
    struct results results = {.sites = sites, .site_count = POINTS, .samples = samples};
    struct graph graph = {.text = &text, .results = &results, .site_pieces = site_pieces};
    struct options options = {.caches[LEVEL_L1I] = {LINE_BYTES * sets * ways, ways},
                              .capacities[LEVEL_ITLB] = ways};

    struct replay replay;
    struct trace lines = trace_of_graph(&graph, &options, NULL, 1, level != LEVEL_L1I);
    replay_init(&replay, level == LEVEL_L1I ? lines : trace_of_pages(&lines, &options), &options,
                level, copies);
    if (level != LEVEL_L1I)
        trace_clear(&lines);
    for (uint64_t address = 0; address < 3 * 4112; address += 4112) {
        uint64_t starts[4], misses = 0;
        const uint64_t *addresses[] = {starts, starts + 1, starts + 2, starts + 3};
        for (size_t copy = 0; copy < copies; copy++) {
            starts[copy] = address + copy * 0x501410;
            misses += count_misses(replay.trace.points, &starts[copy], unit_bytes, sets, ways);
        }
        assert_true(misses > POINTS / 10);
        assert_int_equal(replay_window(&replay, addresses, 0), misses);
    }
    replay_clear(&replay);
}

static void replay_counts_what_plain_lists_count(G_GNUC_UNUSED void **state)
{
    static const uint32_t geometries[][2] = {{64, 8}, {64, 1}, {48, 12}, {64, 16}, {1, 64}, {5, 3}};
    for (size_t i = 0; i < G_N_ELEMENTS(geometries); i++) {
        check_replay(LEVEL_L1I, geometries[i][0], geometries[i][1], 1);
        check_replay(LEVEL_L1I, geometries[i][0], geometries[i][1], 4);
    }
    check_replay(LEVEL_ITLB, 1, 2, 1);
    check_replay(LEVEL_ITLB, 1, 64, 1);
}

/* The collector's reader, on the one ELF program that is always at hand. */
static void the_ordered_function_goes_first_and_the_rest_follow_apart(G_GNUC_UNUSED void **state)
{
    struct text_section *text = text_section_read("/proc/self/exe");
    uint32_t own = GPOINTER_TO_UINT(text_section_named(text, "main")->data);
    assert_int_equal(
        text_section_piece_at(text, text->pieces[own].start + text->pieces[own].size - 1), own);

    g_autofree uint64_t *addresses = g_new(uint64_t, text->count);
    text_section_place(text, &own, 1, 0, addresses);
    uint64_t end = addresses[own] + text->pieces[own].size;
    for (guint turn = 0; turn < text->link_order->len; turn++) {
        uint32_t i = g_array_index(text->link_order, uint32_t, turn);
        if (i == own)
            continue;
        assert_true(addresses[i] >= end);
        end = addresses[i] + text->pieces[i].size;
    }
    text_section_free(text);
}

static void files_leave_out_names_and_rows_that_would_break_them(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) layout =
        json_loads("{\"order\": [\"f\", \"two words\", \"a\\nb\", \"*\", \"\", 7, \"f.cold\"],"
                   " \"symbols\": [{\"name\": \"f\", \"split\": true, \"aliases\": [\"#\", null]},"
                   "               {\"name\": \"g\", \"copy\": 2}, {\"name\": \"a\\nb\"}, {}],"
                   " \"calls\": [[0, 1, 5], [0, 2, 5], [0, -1, 5], [9, 0, 5], []],"
                   " \"branches\": [[0, 26, 1, 0, 5], [2, 1, 0, 0, -4]]}",
                   0, NULL);
    g_autoptr(json_t) json = least_profile();
    json_object_set(json, "layout", layout);
    g_autoptr(profile_t) profile = profile_read(json, PROFILE_LAYOUT_GRAPH, NULL);
    static const char *const expected[] = {
        "f\nf.cold\n",
        "f g 5\n",
        (".text.f\n.text.hot.f\n.text.startup.f\n.text.exit.f\n"
         ".text.unlikely.f\n.text.split.f\n.text*\n"),
        "1 f 1a 1 g/2 0 0 5\n0 [unknown] 0 1 f 0 0 0\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        layout_file_at(i)->write(profile->layout.orders, out);
        assert_string_equal(out->str, expected[i]);
    }
}

static bool is_to_be_replaced(uint64_t old_itlb_misses)
{
    struct profile_order order = {.module = "main"};
    struct layout_score *scores = order.ranking.scores;
    scores[LAYOUT_NO_ORDER] = (struct layout_score){.known = true, .shifted = {20000, 230}};
    scores[LAYOUT_ORDER] = (struct layout_score){.known = true, .shifted = {17000, 180}};
    scores[LAYOUT_OLD_ORDER] =
        (struct layout_score){.known = true, .shifted = {17500, old_itlb_misses}};
    g_autoptr(json_t) rows =
        layout_orders_to_json(&(struct profile_layout){.orders = &order, .order_count = 1});
    return json_is_true(
        json_object_get(json_object_get(json_array_get(rows, 0), "gain_left"), "replace"));
}

static void old_order_that_does_harm_is_not_kept(G_GNUC_UNUSED void **state)
{
    assert_false(is_to_be_replaced(329));
    assert_true(is_to_be_replaced(330));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replay_counts_what_plain_lists_count),
        cmocka_unit_test(the_ordered_function_goes_first_and_the_rest_follow_apart),
        cmocka_unit_test(old_order_that_does_harm_is_not_kept),
        cmocka_unit_test(files_leave_out_names_and_rows_that_would_break_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
