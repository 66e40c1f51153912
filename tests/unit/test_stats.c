#include <math.h>
#include <string.h>

#include "common/profile/stats.h"
#include "common/util/cleanup.h"
#include "common/util/distribution.h"
#include "common/util/text.h"
#include "tests/unit/unit.h"

static json_int_t count(const json_t *object, const char *key)
{
    assert_true(json_is_integer(json_object_get(object, key)));
    return json_integer_value(json_object_get(object, key));
}

static void every_count_of_a_tally_is_declared_once(G_GNUC_UNUSED void **state)
{
    struct tally tally = {0};
    size_t words = offsetof(struct tally, reuse) / sizeof(uint64_t);
    for (size_t i = 0; i < words; i++)
        ((uint64_t *)&tally)[i] = UINT64_C(1) << i;
    g_autoptr(json_t) stats = stats_to_json(&tally);
    uint64_t sum = 0;
    const char *name;
    json_t *value;
    json_object_foreach (stats, name, value)
        sum += json_integer_value(value);
    assert_int_equal(sum, (UINT64_C(1) << words) - 1);
}

static void the_catalogue_describes_the_json(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) stats = stats_to_json(&(struct tally){0}), catalogue = stats_catalogue();
    assert_null(json_object_get(stats, "iterations"));
    stats_put_iterations(stats, 2, &(struct costs){0}, &(struct costs){0});
    size_t i;
    json_t *entry;
    json_array_foreach (catalogue, i, entry) {
        const char *name = json_string_value(json_object_get(entry, "name"));
        assert_ptr_equal(stats_find(name), stats_at(i));
        assert_int_equal(json_is_true(json_object_get(entry, "number")),
                         json_object_get(stats, name) != NULL);
        assert_int_equal(strchr(name, '.') != NULL,
                         json_is_string(json_object_get(entry, "parent")));
        assert_true(json_string_length(json_object_get(entry, "description")) > 0);
    }
    assert_null(stats_at(i));
    assert_null(stats_find("l1i.miss"));
    assert_int_equal(stats_parent(stats_find("l1i.misses.cold"))->kind, STAT_KIND_SUM);
}

static void a_ratio_is_scaled_and_zero_over_nothing(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) some =
        stats_to_json(&(struct tally){.costs = {.instructions = 8000, .misses[LEVEL_L1I] = 20}});
    g_autoptr(json_t) none = stats_to_json(&(struct tally){0});
    assert_true(json_real_value(json_object_get(some, "l1i.mpki")) == 2.5);
    assert_true(json_is_real(json_object_get(none, "l1i.mpki")));
}

static void a_warm_iteration_is_the_mean_of_all_but_the_first(G_GNUC_UNUSED void **state)
{
    struct costs cold = {.instructions = 100, .misses[LEVEL_L2] = 40, .code_misses = 30};
    struct costs all = {.instructions = 502, .misses[LEVEL_L2] = 40, .code_misses = 31};
    g_autoptr(json_t) five = json_object(), one = json_object();
    stats_put_iterations(five, 5, &cold, &all);
    assert_int_equal(json_object_size(five), 13);
    assert_int_equal(count(five, "cold_iteration.l2.misses"), 40);
    assert_true(json_real_value(json_object_get(five, "warm_iteration.instructions")) == 100.5);
    assert_true(json_real_value(json_object_get(five, "warm_iteration.l1i.code_misses")) == 0.25);
    stats_put_iterations(one, 1, &cold, &cold);
    assert_null(json_object_get(one, "warm_iteration.instructions"));
    assert_string_equal(stats_parent(stats_find("cold_iteration.l2.misses"))->name,
                        "cold_iteration");
}

static void a_loop_misses_in_every_cache_smaller_than_itself(G_GNUC_UNUSED void **state)
{
    /* Ten trips through eight lines: distance 7 is in bin 3. */
    struct tally tally = {.reuse[GRAIN_LINE] = {.bins[3] = 72, .cold = 8}};
    g_autoptr(json_t) curve = stats_miss_curve_to_json(&tally);
    assert_int_equal(count(json_array_get(curve, 2), "bytes"), 256);
    assert_int_equal(count(json_array_get(curve, 2), "misses"), 80);
    assert_int_equal(count(json_array_get(curve, 3), "misses"), 8);
    assert_true(json_real_value(json_object_get(json_array_get(curve, 3), "ratio")) == 0.1);
}

static void buckets_hold_their_lower_edge(G_GNUC_UNUSED void **state)
{
    static const double edges[] = {10, 15, 20};
    g_autofree struct distribution *distribution =
        distribution_new_edges(edges, G_N_ELEMENTS(edges));
    for (int value = 7; value <= 20; value++)
        distribution_add(distribution, value);
    assert_int_equal(distribution_below(distribution, 0), 3);
    assert_int_equal(distribution_below(distribution, 1), 8);
    assert_int_equal(distribution_below(distribution, 2), 13);
    assert_int_equal(distribution->samples, 14);
    assert_true(distribution->sum == 14 * 13.5);
}

static void counts_are_printed_in_groups_of_three(G_GNUC_UNUSED void **state)
{
    assert_string_equal(text_count(0).text, "0");
    assert_string_equal(text_count(100000).text, "100,000");
    assert_string_equal(text_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_count_of_a_tally_is_declared_once),
        cmocka_unit_test(the_catalogue_describes_the_json),
        cmocka_unit_test(a_ratio_is_scaled_and_zero_over_nothing),
        cmocka_unit_test(a_warm_iteration_is_the_mean_of_all_but_the_first),
        cmocka_unit_test(a_loop_misses_in_every_cache_smaller_than_itself),
        cmocka_unit_test(buckets_hold_their_lower_edge),
        cmocka_unit_test(counts_are_printed_in_groups_of_three),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
