/*
 * Holds the analyser to the brute-force oracle on seeded random programs and settings. The plain
 * model would pass by itself, so the tests also assert that each fast path ran.
 */
#include <stdlib.h>
#include <string.h>

#include "collector/model/base/self_stats.h"
#include "tests/unit/model/machine.h"
#include "tests/unit/unit.h"

enum {
    INSTRUCTIONS = 60000,
};

/* How many seeds each test tries. The program's argument changes it, for a long run. */
static uint32_t seeds = 8;

static int reset_self_stats(G_GNUC_UNUSED void **state)
{
    memset(&self_stats, 0, sizeof self_stats);
    return 0;
}

static uint32_t pick(GRand *random, uint32_t least, uint32_t most)
{
    return g_rand_int_range(random, (int32_t)least, (int32_t)most + 1);
}

/* Small caches, so that every level evicts. */
static struct options random_options(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(~seed);
    struct options options = {.cct = true, .collect_at_start = true, .edges = pick(random, 0, 1)};
    if (seed % 3 == 2) {
        options.instr_at_start = seed & 1 ? SWITCH_ON : SWITCH_OFF;
        options.collect_at_start = seed & 6;
    }
    for (uint32_t level = 0; level < CACHE_LEVELS; level++) {
        uint32_t ways = pick(random, 1, 8), sets = pick(random, 1, 4 + 2 * level);
        options.caches[level] = (struct geometry){(uint64_t)ways * sets * LINE_BYTES, ways};
        options.capacities[level] = pick(random, 1, 20 << 2 * level);
    }
    options.capacities[LEVEL_ITLB] = pick(random, 1, 6);
    return options;
}

static void check(uint32_t seed, const struct options *options, struct analysis_limits limits)
{
    struct analysis *analysis = analysis_new(options, &limits);
    struct oracle *oracle = oracle_new(options);
    machine_run(seed, INSTRUCTIONS, options, analysis, oracle);
    const struct results *results = analysis_results(analysis);
    oracle_check_tallies(oracle, results);
    oracle_check_attribution(oracle, results);
    oracle_free(oracle);
    analysis_free(analysis);
}

static void the_fast_paths_run_and_equal_the_oracle(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < 4 * seeds; seed++) {
        struct options options = random_options(seed);
        struct analysis_limits limits = analysis_default_limits;
        limits.cores = 1 + seed % 5;
        check(seed, &options, limits);
    }
    assert_true(self_stats.single_paths_run > 0);
    assert_true(self_stats.short_paths_run > 0);
    assert_true(self_stats.middle_paths_run > 0);
    assert_true(self_stats.paths_stale > 0);
    assert_true(self_stats.scopes_known_to_paths > 0);
    assert_true(self_stats.scopes_known_by_site > 0);
    assert_true(self_stats.scopes_found_in_recent > 0);
    assert_true(self_stats.footprint_marks_saved > 0);
    assert_true(self_stats.accesses_saved_by_atoms > 0);
    assert_true(self_stats.atoms_split > 0);
    assert_true(self_stats.code_cache_compactions > 0);
    assert_true(self_stats.streaks < self_stats.accesses);
    assert_true(self_stats.scopes_guessed > 0);
    assert_true(self_stats.page_accesses_saved > 0);
    assert_true(self_stats.cache_clocks_wound_back > 0);
    assert_true(self_stats.stages_on_other_threads > 0);
}

/*
 * By default, only the tightest loops of these short programs repeat often enough for a long path.
 * Here every piece gets one at once, in caches that are large enough for most not to be refused.
 */
static void long_paths_run_and_equal_the_oracle(G_GNUC_UNUSED void **state)
{
    struct analysis_limits limits = analysis_default_limits;
    limits.sightings = 1;
    for (uint32_t seed = 0; seed < 2 * seeds; seed++) {
        struct options options = random_options(seed);
        options.caches[LEVEL_L1I] = (struct geometry){4 * 8 * LINE_BYTES, 8};
        options.capacities[LEVEL_ITLB] = 8;
        check(seed, &options, limits);
    }
    assert_true(self_stats.long_paths_run > 0);
    assert_true(self_stats.longest_paths_run > 0);
}

static void the_reference_path_equals_the_oracle(G_GNUC_UNUSED void **state)
{
    struct analysis_limits limits = analysis_default_limits;
    limits.path_bytes = 0;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        struct options options = random_options(seed);
        check(seed, &options, limits);
    }
    assert_int_equal(self_stats.paths_built, 0);
    assert_int_equal(self_stats.accesses_saved_by_atoms, 0);
    assert_int_equal(self_stats.stages_on_other_threads, 0);
}

static void a_path_cache_that_keeps_filling_up_changes_nothing(G_GNUC_UNUSED void **state)
{
    struct analysis_limits limits = analysis_default_limits;
    limits.path_bytes = 70000;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        struct options options = random_options(seed);
        check(seed, &options, limits);
    }
    assert_true(self_stats.path_caches_emptied > 0);
    assert_true(self_stats.short_paths_run > 0);
}

static void capacity_pairs_equal_the_oracle(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < seeds; seed++) {
        struct options options = random_options(seed);
        options.capacity_pairs = true;
        check(seed, &options, analysis_default_limits);

        struct analysis_limits limits = analysis_default_limits;
        limits.sightings = 1;
        options.caches[LEVEL_L1I] = (struct geometry){4 * 8 * LINE_BYTES, 8};
        for (int level = 0; level < LEVELS; level++)
            options.capacities[level] += 60;
        check(seed, &options, limits);
    }
    assert_true(self_stats.short_paths_run > 0);
    assert_true(self_stats.long_paths_run > 0);
    assert_true(self_stats.span_clean_ups > 0);
    assert_true(self_stats.series_repeated > 0);
}

static void counting_inside_one_function_equals_the_oracle(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < seeds; seed++) {
        struct options options = random_options(seed);
        g_strlcpy(options.collect, "second_function", sizeof options.collect);
        check(seed, &options, analysis_default_limits);
    }
    assert_true(self_stats.short_paths_run > 0);
}

static void counts_without_contexts_equal_the_oracle(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < seeds / 2; seed++) {
        struct options options = random_options(seed);
        options.cct = false;
        options.capacity_pairs = seed % 2;
        check(seed, &options, analysis_default_limits);
    }
    assert_true(self_stats.short_paths_run > 0);
}

static void totals_stay_exact_when_the_tables_are_full(G_GNUC_UNUSED void **state)
{
    const struct analysis_limits limits = {
        .contexts = 5, .pairs = 8, .path_bytes = 1 << 20, .sightings = 2, .batches = 1};
    uint32_t folded = 0;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        struct options options = random_options(seed);
        struct analysis *analysis = analysis_new(&options, &limits);
        struct oracle *oracle = oracle_new(&options);
        machine_run(seed, INSTRUCTIONS, &options, analysis, oracle);
        const struct results *results = analysis_results(analysis);
        oracle_check_tallies(oracle, results);

        struct costs sum = {0};
        for (uint32_t id = 0; id < results->scope_count; id++) {
            struct costs costs = results_scope_costs(results, id);
            costs_add(&sum, &costs);
        }
        assert_memory_equal(&sum, &results->tally.costs, sizeof sum);
        assert_in_range(results->pairs[LEVEL_L1I]->len, 0, 3 * limits.pairs);
        assert_in_range(results->unlisted[LEVEL_L1I], 0, results->tally.evictions[LEVEL_L1I]);
        folded += results->contexts_folded && results->pairs_folded;
        oracle_free(oracle);
        analysis_free(analysis);
    }
    assert_true(folded > 0);
}

static struct analysis *run_in_small_tables(uint32_t seed, unsigned cores)
{
    struct options options = random_options(seed);
    options.capacity_pairs = seed % 2;
    struct analysis_limits limits = analysis_default_limits;
    limits.contexts = 40;
    limits.pairs = 64;
    limits.cores = cores;
    struct analysis *analysis = analysis_new(&options, &limits);
    struct oracle *oracle = oracle_new(&options);
    machine_run(seed, INSTRUCTIONS, &options, analysis, oracle);
    oracle_free(oracle);
    return analysis;
}

static void full_tables_hold_the_same_pairs_on_any_number_of_cores(G_GNUC_UNUSED void **state)
{
    uint32_t folded = 0;
    for (uint32_t seed = 0; seed < seeds / 2; seed++) {
        struct analysis *alone = run_in_small_tables(seed, 1), *five = run_in_small_tables(seed, 5);
        const struct results *expected = analysis_results(alone), *actual = analysis_results(five);
        for (int level = 0; level < LEVELS; level++) {
            assert_int_equal(actual->pairs[level]->len, expected->pairs[level]->len);
            assert_memory_equal(actual->pairs[level]->data, expected->pairs[level]->data,
                                expected->pairs[level]->len * sizeof(struct pair));
        }
        folded += actual->pairs_folded;
        analysis_free(alone);
        analysis_free(five);
    }
    assert_true(folded > 0);
}

/* Each half fills a table to nearly its size, and the two have almost no pair in common. */
static void merging_two_large_intervals_takes_few_steps_for_each_pair(G_GNUC_UNUSED void **state)
{
    enum {
        LINES = 4000,
        WORDS = 11000,
    };
    struct options options = random_options(0);
    options.caches[LEVEL_L1I] = (struct geometry){LINE_BYTES, 1};
    struct analysis *analysis = analysis_new(&options, &analysis_default_limits);
    struct image *image = image_start(analysis, "program");
    assert_true(image_switch_thread(image, 1, NULL));
    for (uint32_t id = 0; id < LINES; id++) {
        struct instruction instruction = {id * LINE_BYTES, id * LINE_BYTES, .length = 4};
        struct block_description block = {&instruction, 1, .end = BLOCK_BRANCH};
        assert_true(image_describe(image, id, &block, NULL));
    }

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree uint32_t *words = g_new(uint32_t, WORDS);
    for (int half = 0; half < 2; half++) {
        for (size_t i = 0; i < WORDS; i++)
            words[i] = pick(random, 0, LINES - 1);
        assert_true(image_run(image, words, WORDS, NULL));
        analysis_snapshot(analysis, 0); /* waits for the stages */
        self_stats.pairs_spilled = 0;
        image_dump(image, NULL);
    }
    assert_in_range(self_stats.pairs_spilled, 1, 4 * LEVELS * WORDS);
    image_end(image);
    const struct results *results = analysis_results(analysis);
    assert_in_range(results->pairs[LEVEL_L1I]->len, 2 * WORDS * 99 / 100, 2 * WORDS);
    assert_int_equal(results->unlisted[LEVEL_L1I], 0);
    analysis_free(analysis);
}

#define TEST(name) cmocka_unit_test_setup(name, reset_self_stats)

int main(int argc, char **argv)
{
    if (argc > 1)
        seeds = strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        TEST(the_fast_paths_run_and_equal_the_oracle),
        TEST(long_paths_run_and_equal_the_oracle),
        TEST(the_reference_path_equals_the_oracle),
        TEST(a_path_cache_that_keeps_filling_up_changes_nothing),
        TEST(capacity_pairs_equal_the_oracle),
        TEST(counting_inside_one_function_equals_the_oracle),
        TEST(counts_without_contexts_equal_the_oracle),
        TEST(totals_stay_exact_when_the_tables_are_full),
        TEST(full_tables_hold_the_same_pairs_on_any_number_of_cores),
        TEST(merging_two_large_intervals_takes_few_steps_for_each_pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
