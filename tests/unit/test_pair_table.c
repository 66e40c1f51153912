/* The table of pairs and the columns of costs, against plain arrays. */
#include "collector/model/base/self_stats.h"
#include "collector/model/counts/cost_array.h"
#include "collector/model/counts/pair_table.h"
#include "tests/unit/unit.h"

enum {
    KEYS = 4000,
    LIMIT = 300,
    LARGE_LIMIT = 150000,
    HEAVY_KEYS = 10,
};

#define FOUR_BILLION UINT64_C(4000000000)

/* What went into a table, and what it gave up, by key. */
struct ledger {
    uint64_t added[KEYS], displaced[KEYS];
    struct pair_room room;
};

static struct pair pair_of(uint32_t key, uint64_t count)
{
    return (struct pair){{1 + key % 7, 1 + key}, {1 + key % 5, 9}, count};
}

static void note_displaced(void *data, struct pair *pairs, size_t count)
{
    struct ledger *ledger = data;
    for (size_t i = 0; i < count; i++)
        ledger->displaced[pairs[i].evicted.site - 1] += pairs[i].count;
}

static void add(struct ledger *ledger, struct pair_table *table, uint32_t key, uint64_t count)
{
    struct pair pair = pair_of(key, count);
    ledger->added[key] += count;
    pair_table_add(table, &ledger->room, &pair, 1, &(struct pair_sink){note_displaced, ledger});
}

static void assert_nothing_is_lost(const struct ledger *ledger, const struct pair_table *table)
{
    uint64_t held[KEYS] = {0};
    size_t count = 0;
    struct pair pair;
    for (size_t cursor = 0; pair_table_next(table, &cursor, 0, &pair); count++) {
        assert_int_equal(held[pair.evicted.site - 1], 0);
        held[pair.evicted.site - 1] = pair.count;
        assert_int_equal(pair_table_find(table, &pair), pair.count);
    }
    assert_int_equal(count, table->count);
    assert_int_equal(count, ledger->room.held);
    for (uint32_t key = 0; key < KEYS; key++)
        assert_int_equal(held[key] + ledger->displaced[key], ledger->added[key]);
}

static void a_table_is_exact_up_to_its_limit(G_GNUC_UNUSED void **state)
{
    struct ledger ledger = {.room.limit = LIMIT};
    struct pair_table table = {0};
    for (uint32_t i = 0; i < 3 * LIMIT; i++)
        add(&ledger, &table, i % LIMIT, 1 + i);
    assert_int_equal(table.count, LIMIT);
    assert_false(table.full);
    assert_nothing_is_lost(&ledger, &table);
    pair_table_clear(&table, &ledger.room);
}

static void full_tables_keep_late_heavy_pairs_and_account_for_the_rest(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < 20; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct ledger ledger = {.room.limit = LIMIT};
        struct pair_table tables[3] = {0};
        for (int i = 0; i < 12000; i++) {
            struct pair_table *table = &tables[g_rand_int_range(random, 0, 3)];
            bool heavy = i > 6000 && g_rand_boolean(random);
            add(&ledger, table,
                g_rand_int_range(random, heavy ? 0 : HEAVY_KEYS, heavy ? HEAVY_KEYS : KEYS), 1);
        }
        for (int i = 1; i < 3; i++)
            pair_table_merge(&tables[0], &tables[i], &ledger.room,
                             &(struct pair_sink){note_displaced, &ledger});
        assert_nothing_is_lost(&ledger, &tables[0]);
        for (uint32_t key = 0; key < HEAVY_KEYS; key++)
            assert_true(ledger.displaced[key] < ledger.added[key] / 4);
        pair_table_clear(&tables[0], &ledger.room);
        assert_int_equal(ledger.room.held, 0);
    }
}

static void ignore(G_GNUC_UNUSED void *data, G_GNUC_UNUSED struct pair *pairs,
                   G_GNUC_UNUSED size_t count)
{
}

static void fill(struct pair_table *table, struct pair_room *room, uint32_t first, uint32_t count)
{
    for (uint32_t key = first; key < first + count; key++) {
        struct pair pair = pair_of(key, 1);
        pair_table_add(table, room, &pair, 1, &(struct pair_sink){ignore, NULL});
    }
}

/* The two have no pair in common, and the table cannot grow to hold them all. */
static void merging_two_nearly_full_tables_takes_few_steps(G_GNUC_UNUSED void **state)
{
    struct pair_room room = {.limit = LARGE_LIMIT};
    struct pair_table table = {0}, part = {0};
    fill(&table, &room, 0, LARGE_LIMIT * 4 / 5);
    fill(&part, &room, LARGE_LIMIT, LARGE_LIMIT * 4 / 5);
    self_stats.pairs_spilled = 0;
    pair_table_merge(&table, &part, &room, &(struct pair_sink){ignore, NULL});
    assert_true(table.full);
    assert_in_range(self_stats.pairs_spilled, 1, LARGE_LIMIT);
    pair_table_clear(&table, &room);
}

static void a_table_that_others_crowd_out_takes_a_sixteenth(G_GNUC_UNUSED void **state)
{
    struct pair_room room = {.limit = LARGE_LIMIT, .held = 2 * LARGE_LIMIT};
    struct pair_table table = {0};
    fill(&table, &room, 0, LARGE_LIMIT / 16);
    assert_false(table.full);
    fill(&table, &room, LARGE_LIMIT, LARGE_LIMIT);
    assert_in_range(table.count, LARGE_LIMIT / 16, LARGE_LIMIT / 16 * 3 / 2);
    pair_table_clear(&table, &room);
}

static void a_pair_counts_past_32_bits(G_GNUC_UNUSED void **state)
{
    struct ledger ledger = {.room.limit = LIMIT};
    struct pair_table table = {0}, part = {0};
    for (uint32_t i = 0; i < 2 * KEYS; i++)
        add(&ledger, i % 3 ? &table : &part, i / 2, i < 3 * LIMIT ? 2 * FOUR_BILLION : 1);
    pair_table_merge(&table, &part, &ledger.room, &(struct pair_sink){note_displaced, &ledger});
    assert_true(table.full);
    assert_nothing_is_lost(&ledger, &table);
    pair_table_clear(&table, &ledger.room);
}

static void costs_count_past_32_bits(G_GNUC_UNUSED void **state)
{
    struct cost_array whole = {0}, part = {0};
    for (int i = 0; i < 3; i++) {
        column_add(&whole.columns[COUNTER_INSTRUCTIONS], 70000, FOUR_BILLION);
        column_add(&part.columns[COUNTER_INSTRUCTIONS], 70000, 10 * FOUR_BILLION);
        column_add(&part.columns[COUNTER_L1I_MISSES + i], 3, FOUR_BILLION);
    }
    cost_array_merge(&whole, &part);
    assert_int_equal(cost_array_read(&whole, 70000).instructions, 33 * FOUR_BILLION);
    assert_int_equal(cost_array_read(&whole, 70001).instructions, 0);
    assert_int_equal(cost_array_read(&whole, 3).misses[LEVEL_L1I], 3 * FOUR_BILLION);
    cost_array_clear(&whole);
}

static void costs_that_grow_by_ones_lose_nothing_as_they_carry(G_GNUC_UNUSED void **state)
{
    struct cost_array whole = {0}, part = {0};
    for (uint64_t count = 1; count <= 100000; count++) {
        column_add(&whole.columns[COUNTER_L2_MISSES], 5, 1);
        column_add(&part.columns[COUNTER_L2_MISSES], 5, 1);
        assert_int_equal(cost_array_read(&part, 5).misses[LEVEL_L2], count);
    }
    cost_array_merge(&whole, &part);
    assert_int_equal(cost_array_read(&whole, 5).misses[LEVEL_L2], 200000);
    cost_array_clear(&whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_is_exact_up_to_its_limit),
        cmocka_unit_test(full_tables_keep_late_heavy_pairs_and_account_for_the_rest),
        cmocka_unit_test(merging_two_nearly_full_tables_takes_few_steps),
        cmocka_unit_test(a_table_that_others_crowd_out_takes_a_sixteenth),
        cmocka_unit_test(a_pair_counts_past_32_bits),
        cmocka_unit_test(costs_count_past_32_bits),
        cmocka_unit_test(costs_that_grow_by_ones_lose_nothing_as_they_carry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
