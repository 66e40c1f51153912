/* The analyser on streams whose counts can be worked out on paper. */
#include "collector/model/base/self_stats.h"
#include "collector/model/image.h"
#include "common/util/error.h"
#include "tests/unit/unit.h"

enum {
    BASE = 0x400000,
    FUNCTION_BYTES = 0x10000, /* an address's function is which of these stretches it is in */
    STACK = 0x7000000,
    DYNAMIC = INT32_MIN,
    FEW_PAIRS = 4,
    MANY_PAIRS = 50000,
    LARGE_ITLB = 5000,
};

struct fixture {
    struct analysis *analysis;
    struct image *image;
    GArray *words;
    uint32_t blocks;
};

static int start_with(void **state, struct options options, struct analysis_limits limits)
{
    struct fixture *fixture = *state = g_new0(struct fixture, 1);
    fixture->analysis = analysis_new(&options, &limits);
    fixture->image = image_start(fixture->analysis, "program");
    fixture->words = g_array_new(false, false, sizeof(uint32_t));
    image_switch_thread(fixture->image, 1, NULL);
    image_set_stack_pointer(fixture->image, STACK);
    return 0;
}

static struct options default_options(void)
{
    struct options options;
    assert_true(options_parse(&options, NULL, NULL));
    return options;
}

static int start(void **state)
{
    return start_with(state, default_options(), analysis_default_limits);
}

/* With an L1i of one line, every step to another function evicts the function before. */
static struct options one_line_options(void)
{
    struct options options = default_options();
    options.caches[LEVEL_L1I] = (struct geometry){LINE_BYTES, 1};
    return options;
}

static int start_with_one_line(void **state)
{
    return start_with(state, one_line_options(), analysis_default_limits);
}

static int start_with_few_pairs(void **state)
{
    struct analysis_limits limits = analysis_default_limits;
    limits.pairs = FEW_PAIRS;
    return start_with(state, one_line_options(), limits);
}

static int start_with_capacity_pairs(void **state)
{
    struct options options = default_options();
    options.capacity_pairs = true;
    options.capacities[LEVEL_ITLB] = LARGE_ITLB;
    struct analysis_limits limits = analysis_default_limits;
    limits.pairs = MANY_PAIRS;
    return start_with(state, options, limits);
}

static int stop(void **state)
{
    struct fixture *fixture = *state;
    analysis_free(fixture->analysis);
    g_array_unref(fixture->words);
    g_free(fixture);
    return 0;
}

/* A block of 4-byte instructions, `index` instructions into a function. */
static uint32_t block(struct fixture *fixture, uint32_t function, uint32_t index, uint32_t count,
                      enum block_end end, int32_t stack_delta)
{
    struct instruction instructions[STREAM_MAX_BLOCK_INSTRUCTIONS];
    for (uint32_t i = 0; i < count; i++) {
        uint64_t address = BASE + (uint64_t)function * FUNCTION_BYTES + 4 * (index + i);
        instructions[i] = (struct instruction){
            address, address, 0, function, .length = 4, .code_byte = address % LINE_BYTES};
    }
    struct block_description description = {instructions, count, end, stack_delta == DYNAMIC,
                                            stack_delta};
    assert_true(image_describe(fixture->image, fixture->blocks, &description, NULL));
    return fixture->blocks++;
}

static void add(struct fixture *fixture, uint32_t word)
{
    g_array_append_val(fixture->words, word);
}

static void add_moving(struct fixture *fixture, uint32_t id, int64_t delta)
{
    add(fixture, id);
    add(fixture, STREAM_PAYLOAD | delta);
    add(fixture, STREAM_PAYLOAD | (uint64_t)delta >> STREAM_PAYLOAD_BITS);
}

static struct image *flush(struct fixture *fixture)
{
    GArray *words = fixture->words;
    assert_true(image_run(fixture->image, (uint32_t *)words->data, words->len, NULL));
    g_array_set_size(words, 0);
    return fixture->image;
}

static const struct results *finish(struct fixture *fixture)
{
    image_end(flush(fixture));
    return analysis_results(fixture->analysis);
}

/* Instructions in the scope whose functions, outermost first, are these digits. */
static uint64_t instructions_in(struct fixture *fixture, const char *chain)
{
    const struct results *results = analysis_results(fixture->analysis);
    uint64_t sum = 0;
    for (uint32_t id = 1; id < results->scope_count; id++) {
        g_autoptr(GString) digits = g_string_new(NULL);
        for (uint32_t at = id; at != NO_SCOPE; at = results->scopes[at].caller)
            g_string_prepend_c(digits, '0' + results->scopes[at].function);
        if (g_str_equal(digits->str, chain))
            sum += results_scope_costs(results, id).instructions;
    }
    return sum;
}

/* 300,000 instructions, 20 times over: many sections of the stack, and several compactions. */
static void a_long_cycle_has_one_distance(void **state)
{
    struct fixture *fixture = *state;
    for (uint32_t i = 0; i < 3000; i++)
        block(fixture, 0, 100 * i, 100, BLOCK_BRANCH, 0);
    for (int trip = 0; trip < 20; trip++)
        for (uint32_t i = 0; i < 3000; i++)
            add(fixture, i);
    const struct tally *tally = &finish(fixture)->tally;
    assert_int_equal(tally->reuse[GRAIN_INSTRUCTION].cold, 300000);
    assert_int_equal(tally->reuse[GRAIN_INSTRUCTION].bins[19], 19 * 300000);
    assert_int_equal(tally->reuse[GRAIN_LINE].bins[15], 19 * 18750);
    assert_int_equal(tally->reuse[GRAIN_PAGE].bins[9], 19 * 293);
    assert_int_equal(tally->costs.l1i_misses[MISS_CAPACITY], 19 * 18750);
    assert_int_equal(tally->costs.misses[LEVEL_L3], 18750);
    assert_int_equal(tally->capacity_misses[LEVEL_L2], 20 * 300000);
    assert_int_equal(tally->capacity_misses[LEVEL_L3], 300000);
}

/* In a cycle, each instruction displaces the one that ran a capacity earlier. */
static void capacity_pairs_that_find_no_place_still_count_for_their_functions(void **state)
{
    struct fixture *fixture = *state;
    for (uint32_t i = 0; i < 2000; i++)
        block(fixture, 0, 100 * i, 100, BLOCK_BRANCH, 0);
    for (int trip = 0; trip < 10; trip++)
        for (uint32_t i = 0; i < 2000; i++)
            add(fixture, i);
    const struct results *results = finish(fixture);
    for (int level = LEVEL_L1I; level <= LEVEL_L2; level++) {
        uint32_t capacity = default_options().capacities[level];
        uint64_t of_functions = 0, listed = 0;
        for (guint i = 0; i < results->pairs[level]->len; i++) {
            const struct pair *pair = &g_array_index(results->pairs[level], struct pair, i);
            uint64_t evicted = (results->sites[pair->evicted.site].offset - BASE) / 4;
            uint64_t incoming = (results->sites[pair->incoming.site].offset - BASE) / 4;
            if (!pair_has_contexts(pair)) {
                of_functions++;
                continue;
            }
            listed++;
            assert_int_equal(incoming, (evicted + capacity) % 200000);
            assert_in_range(pair->count, 1, 10);
        }
        assert_in_range(listed, MANY_PAIRS, MANY_PAIRS * 3 / 2);
        assert_true(of_functions > 0);
        assert_int_equal(results->unlisted[level], 0);
    }
    assert_true(results->pairs_folded);
}

static void a_large_itlb_holds_its_pages_and_then_evicts_the_oldest(void **state)
{
    struct fixture *fixture = *state;
    for (uint32_t page = 0; page <= LARGE_ITLB; page++)
        block(fixture, page, 0, 1, BLOCK_BRANCH, 0);
    for (uint32_t page = 0; page < LARGE_ITLB; page++)
        add(fixture, page);
    const uint32_t later[] = {0, 2, LARGE_ITLB, 0, 2, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(later); i++)
        add(fixture, later[i]);
    const struct results *results = finish(fixture);
    assert_int_equal(results->tally.costs.misses[LEVEL_ITLB], LARGE_ITLB + 2);
    assert_int_equal(results->pairs[LEVEL_ITLB]->len, 2);
    for (guint i = 0; i < 2; i++) {
        const struct pair *pair = &g_array_index(results->pairs[LEVEL_ITLB], struct pair, i);
        assert_int_equal(results->sites[pair->evicted.site].function,
                         results->sites[pair->incoming.site].function == 1 ? 3 : 1);
    }
}

/* Blocks of equal size in random order: a distance is the blocks in between, by a plain list. */
static void far_reuse_in_random_order_equals_a_plain_list(void **state)
{
    enum {
        BLOCKS = 1500,
        SIZE = 70
    };
    struct fixture *fixture = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) recent = g_ptr_array_new();
    struct histogram expected = {0};
    for (uint32_t i = 0; i < BLOCKS; i++)
        block(fixture, 0, SIZE * i, SIZE, BLOCK_BRANCH, 0);
    for (int i = 0; i < 60000; i++) {
        uint32_t id = g_rand_int_range(random, 0, 1 + BLOCKS / (1 + i % 7 * 9)) % BLOCKS;
        guint between;
        if (g_ptr_array_find(recent, GUINT_TO_POINTER(id), &between)) {
            expected.bins[g_bit_storage((between + 1) * SIZE - 1)] += SIZE;
            g_ptr_array_remove_index(recent, between);
        } else {
            expected.cold += SIZE;
        }
        g_ptr_array_insert(recent, 0, GUINT_TO_POINTER(id));
        add(fixture, id);
    }
    assert_memory_equal(&finish(fixture)->tally.reuse[GRAIN_INSTRUCTION], &expected,
                        sizeof expected);
}

enum disturbance {
    UNDISTURBED,
    SIGNAL_AFTER_EACH_SWITCH,
    FORK_WHILE_SUSPENDED,
};

/* Function 0 calls the switch, 2; so does the coroutine 1, from inside 3, on a stack far below. */
static void check_coroutine(struct fixture *fixture, enum disturbance disturbance)
{
    const int64_t apart = 1 << 20;
    uint32_t resume = block(fixture, 0, 0, 1, BLOCK_CALL, -8);
    uint32_t after_resume = block(fixture, 0, 1, 5, BLOCK_BRANCH, 0);
    uint32_t entry = block(fixture, 1, 0, 1, BLOCK_CALL, -8);
    uint32_t swap = block(fixture, 2, 0, 1, BLOCK_RETURN, DYNAMIC);
    uint32_t yield = block(fixture, 3, 0, 1, BLOCK_CALL, -8);
    uint32_t after_yield = block(fixture, 3, 1, 7, BLOCK_BRANCH, 0);
    uint32_t handler = block(fixture, 4, 0, 1, BLOCK_FALLS, 0);
    for (int trip = 0; trip < 100; trip++) {
        if (disturbance == FORK_WHILE_SUSPENDED && trip == 50) {
            struct image *parent = flush(fixture);
            fixture->image = image_fork(parent, 1);
            image_end(parent);
        }
        add(fixture, resume);
        add_moving(fixture, swap, trip ? -apart : 8 - apart);
        if (disturbance == SIGNAL_AFTER_EACH_SWITCH && trip) {
            image_enter_signal(flush(fixture), STACK - 2 * apart);
            add(fixture, handler);
            image_leave_signal(flush(fixture), STACK - 8 - apart);
        }
        add(fixture, trip ? after_yield : entry);
        add(fixture, yield);
        add_moving(fixture, swap, apart + 16);
        add(fixture, after_resume);
    }
    finish(fixture);
    assert_int_equal(instructions_in(fixture, "0"), 100 * 6);
    assert_int_equal(instructions_in(fixture, "013"), 100 + 99 * 7);
}

static void a_resumed_coroutine_gets_its_chain_back(void **state)
{
    check_coroutine(*state, UNDISTURBED);
}

static void a_signal_right_after_a_switch_does_not_cost_a_coroutine_its_chain(void **state)
{
    check_coroutine(*state, SIGNAL_AFTER_EACH_SWITCH);
}

static void a_forked_child_resumes_its_parents_coroutine(void **state)
{
    check_coroutine(*state, FORK_WHILE_SUSPENDED);
}

static void a_handler_on_a_higher_stack_returns_to_the_interrupted_call(void **state)
{
    struct fixture *fixture = *state;
    add(fixture, block(fixture, 0, 0, 1, BLOCK_CALL, -8));
    image_enter_signal(flush(fixture), 2 * STACK);
    add(fixture, block(fixture, 2, 0, 3, BLOCK_RETURN, 8));
    add(fixture, block(fixture, 3, 0, 2, BLOCK_FALLS, 0));
    image_leave_signal(flush(fixture), STACK - 8);
    add(fixture, block(fixture, 1, 0, 5, BLOCK_RETURN, 8));
    add(fixture, block(fixture, 0, 1, 7, BLOCK_FALLS, 0));
    finish(fixture);
    assert_int_equal(instructions_in(fixture, "02"), 3);
    assert_int_equal(instructions_in(fixture, "03"), 2);
    assert_int_equal(instructions_in(fixture, "01"), 5);
    assert_int_equal(instructions_in(fixture, "0"), 8);
}

static void longjmp_leaves_a_handler_on_a_higher_stack(void **state)
{
    struct fixture *fixture = *state;
    add(fixture, block(fixture, 0, 0, 1, BLOCK_CALL, -8));
    add(fixture, block(fixture, 1, 0, 1, BLOCK_FALLS, 0));
    image_enter_signal(flush(fixture), 2 * STACK);
    add_moving(fixture, block(fixture, 2, 0, 3, BLOCK_JUMP, DYNAMIC), -STACK);
    add(fixture, block(fixture, 0, 9, 7, BLOCK_FALLS, 0));
    finish(fixture);
    assert_int_equal(instructions_in(fixture, "012"), 3);
    assert_int_equal(instructions_in(fixture, "0"), 8);
}

static void a_forked_child_starts_cold_in_its_parents_context(void **state)
{
    struct fixture *fixture = *state;
    add(fixture, block(fixture, 0, 0, 1, BLOCK_CALL, -8));
    uint32_t work = block(fixture, 1, 0, 10, BLOCK_BRANCH, 0);
    add(fixture, work);
    struct image *child = image_fork(flush(fixture), 1);
    assert_true(image_run(child, (uint32_t[]){work, work}, 2, NULL));
    image_end(child);
    const struct results *results = finish(fixture);
    assert_int_equal(results->threads->len, 2);
    assert_int_equal(results->tally.reuse[GRAIN_INSTRUCTION].cold, 11 + 10);
    assert_int_equal(results->tally.footprint[GRAIN_INSTRUCTION], 11 + 10);
    assert_int_equal(instructions_in(fixture, "01"), 30);
}

static void an_id_described_anew_counts_as_the_new_block(void **state)
{
    struct fixture *fixture = *state;
    for (uint32_t function = 0; function < 2; function++) {
        fixture->blocks = 0;
        block(fixture, function, 0, 3 + function, BLOCK_BRANCH, 0);
        for (int i = 0; i < 5000; i++)
            add(fixture, 0);
        flush(fixture);
    }
    assert_int_equal(finish(fixture)->tally.costs.instructions, 5000 * 7);
    assert_int_equal(instructions_in(fixture, "1"), 5000 * 4);
}

/* The probe takes the ids of rewritten code in turn. Only the first of them drops the paths. */
static void ids_that_have_rested_are_described_anew_without_dropping_paths(void **state)
{
    struct fixture *fixture = *state;
    for (uint32_t round = 1; round <= 3; round++) {
        fixture->blocks = 0;
        for (uint32_t i = 0; i < 50; i++) {
            uint32_t id = block(fixture, 1, 0, round + i % 2, BLOCK_BRANCH, 0);
            for (int run = 0; run < 3; run++)
                add(fixture, id);
            flush(fixture);
        }
    }
    assert_int_equal(fixture->image->simulator.code.era, 2);
    const struct results *results = finish(fixture);
    uint64_t at_sites = 0;
    for (uint32_t site = 0; site < results->site_count; site++)
        at_sites += results_site_costs(results, site).instructions;
    assert_int_equal(at_sites, 3 * 25 * (3 + 5 + 7));
    assert_int_equal(results->tally.costs.instructions, at_sites);
}

/* The code alternates between two shapes, as when a JIT compiler keeps rewriting one buffer. */
static void rewriting_a_block_takes_no_more_memory_each_time(void **state)
{
    struct fixture *fixture = *state;
    const struct arena *fetches = &fixture->image->simulator.code.units.arena;
    size_t early = 0;
    for (uint32_t i = 0; i < 1000; i++) {
        fixture->blocks = 0;
        add(fixture, block(fixture, 0, i % 2 * 50, 200, BLOCK_BRANCH, 0));
        flush(fixture);
        early = i == 10 ? fetches->bytes : early;
    }
    assert_int_equal(fetches->bytes, early);

    /* Of 250 instructions, each shape has 50 to itself and shares 150. */
    const struct tally *tally = &finish(fixture)->tally;
    assert_int_equal(tally->footprint[GRAIN_INSTRUCTION], 250);
    assert_int_equal(tally->reuse[GRAIN_INSTRUCTION].cold, 250);
    assert_int_equal(tally->reuse[GRAIN_INSTRUCTION].bins[8], 1000 * 200 - 250);
}

/* Blocks 0 to 9, each of one instruction, in the function with its number. */
static void describe_digits(struct fixture *fixture)
{
    for (uint32_t function = 0; function < 10; function++)
        block(fixture, function, 0, 1, BLOCK_BRANCH, 0);
}

static struct image *run_digits(struct fixture *fixture, const char *digits, int times)
{
    for (int i = 0; i < times; i++)
        for (const char *digit = digits; *digit; digit++)
            add(fixture, *digit - '0');
    return flush(fixture);
}

/* `expected` has "evicted>incoming:count " for each L1i pair, with the functions as digits. */
static void assert_pairs(const struct results *results, const char *expected)
{
    g_autoptr(GString) actual = g_string_new(NULL);
    for (guint i = 0; i < results->pairs[LEVEL_L1I]->len; i++) {
        const struct pair *pair = &g_array_index(results->pairs[LEVEL_L1I], struct pair, i);
        g_string_append_printf(actual, "%u>%u:%" G_GUINT64_FORMAT " ",
                               results->sites[pair->evicted.site].function,
                               results->sites[pair->incoming.site].function, pair->count);
    }
    assert_string_equal(actual->str, expected);
}

static void a_snapshot_sums_a_pair_over_dumps(void **state)
{
    struct fixture *fixture = *state;
    describe_digits(fixture);
    image_dump(run_digits(fixture, "01", 30), NULL);
    run_digits(fixture, "01", 20);
    const struct results *snapshot = analysis_snapshot(fixture->analysis, 5);
    assert_pairs(snapshot, "0>1:50 1>0:49 ");
    assert_int_equal(snapshot->unlisted[LEVEL_L1I], 0);
}

static void a_snapshot_finds_a_pair_that_is_heaviest_only_over_all_processes(void **state)
{
    struct fixture *fixture = *state;
    describe_digits(fixture);
    const char *own_loops[] = {"23", "45", "67"};
    for (int process = 0; process < 3; process++) {
        run_digits(fixture, own_loops[process], 25);
        fixture->image = image_fork(run_digits(fixture, "01", 10), 1);
    }
    const struct results *snapshot = analysis_snapshot(fixture->analysis, 2);
    assert_pairs(snapshot, "0>1:30 1>0:27 ");
    assert_int_equal(snapshot->unlisted[LEVEL_L1I], 3 * 69 - 30 - 27);
}

static void a_heavy_pair_keeps_its_chains_however_late_it_arises(void **state)
{
    struct fixture *fixture = *state;
    describe_digits(fixture);
    struct image *parent = run_digits(fixture, "23456789", 1);
    fixture->image = image_fork(parent, 1);
    run_digits(fixture, "98765432468357", 1);
    image_end(run_digits(fixture, "01", 50));
    fixture->image = parent;

    const struct results *results = finish(fixture);
    uint64_t heavy = 0;
    for (guint i = 0; i < results->pairs[LEVEL_L1I]->len; i++) {
        const struct pair *pair = &g_array_index(results->pairs[LEVEL_L1I], struct pair, i);
        if (pair_has_contexts(pair) && results->sites[pair->evicted.site].function < 2)
            heavy += pair->count;
    }
    assert_true(results->pairs_folded);
    assert_int_equal(heavy, 99);
}

static void pairs_that_a_zero_dropped_are_not_reported_as_folded(void **state)
{
    struct fixture *fixture = *state;
    for (uint32_t function = 0; function < 8 * FEW_PAIRS; function++)
        add(fixture, block(fixture, function, 0, 1, BLOCK_FALLS, 0));
    flush(fixture);
    assert_true(analysis_snapshot(fixture->analysis, 1)->pairs_folded);
    image_zero(fixture->image);
    assert_false(finish(fixture)->pairs_folded);
}

/* Every stretch is a block of its own, and reaches the analyser apart from its markers. */
static void an_opening_in_doubt_keeps_the_counts_of_one_reading(void **state)
{
    struct fixture *fixture = *state;
    fixture->image->analysis->options.collect_at_start = false;
    markers_init(fixture->image);
    uint32_t marker = block(fixture, 0, 0, 12, BLOCK_FALLS, 0);
    uint32_t setup = block(fixture, 1, 0, 70, BLOCK_BRANCH, 0);
    uint32_t work = block(fixture, 2, 0, 100, BLOCK_BRANCH, 0);
    image_set_instrumentation(fixture->image, true);
    add(fixture, marker);
    for (int round = 0; round < 3; round++) {
        image_toggle_collection(flush(fixture));
        add(fixture, setup);
        image_toggle_collection(flush(fixture));
        add(fixture, work);
        assert_true(image_switch_thread(flush(fixture), 2, NULL));
        add(fixture, work);
        image_end_thread(flush(fixture), 2);
        assert_true(image_switch_thread(fixture->image, 1, NULL));
    }
    image_set_instrumentation(fixture->image, false);
    const struct tally *tally = &finish(fixture)->tally;
    assert_int_equal(tally->costs.instructions, 12 + 6 * 100);
    assert_int_equal(tally->reuse[GRAIN_INSTRUCTION].cold, 12 + 4 * 100);
    assert_int_equal(tally->footprint[GRAIN_INSTRUCTION], 12 + 100);
}

static void threads_past_the_limit_share_the_last_row(void **state)
{
    struct fixture *fixture = *state;
    uint32_t work = block(fixture, 0, 0, 2, BLOCK_FALLS, 0);
    image_end(image_fork(fixture->image, 1)); /* a later process, whose row must not come last */
    for (int i = 0; i < RESULTS_MAX_THREADS + 8; i++) {
        assert_true(image_switch_thread(fixture->image, 1, NULL));
        add(fixture, work);
        image_end_thread(flush(fixture), 1);
    }
    const GArray *rows = finish(fixture)->threads;
    assert_int_equal(rows->len, RESULTS_MAX_THREADS);
    assert_int_equal(
        g_array_index(rows, struct thread_result, rows->len - 1).tally.costs.instructions, 10 * 2);
}

static void words_that_mean_nothing_are_refused(void **state)
{
    struct fixture *fixture = *state;
    uint32_t moving = block(fixture, 0, 0, 1, BLOCK_JUMP, DYNAMIC);
    const uint32_t streams[][2] = {{7, 7}, {STREAM_PAYLOAD, 0}, {moving, STREAM_PAYLOAD}};
    for (size_t i = 0; i < 20 * G_N_ELEMENTS(streams); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(image_run(fixture->image, streams[i % G_N_ELEMENTS(streams)], 2, &error));
        assert_string_equal(error_code(error), "bad_stream");
    }
}

static void a_block_id_that_skips_ahead_is_refused(void **state)
{
    struct fixture *fixture = *state;
    uint32_t last = block(fixture, 0, 0, 1, BLOCK_JUMP, 0);
    struct instruction instruction = {.address = BASE, .length = 4};
    struct block_description description = {.instructions = &instruction, .count = 1};
    g_autoptr(GError) error = NULL;
    assert_false(image_describe(fixture->image, last + 2, &description, &error));
    assert_string_equal(error_code(error), "bad_stream");
    assert_true(image_describe(fixture->image, last, &description, NULL));
    assert_true(image_describe(fixture->image, last + 1, &description, NULL));
}

#define TEST_FROM(setup, name) cmocka_unit_test_setup_teardown(name, setup, stop)
#define TEST(name) TEST_FROM(start, name)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(
            capacity_pairs_that_find_no_place_still_count_for_their_functions,
            start_with_capacity_pairs, stop),
        cmocka_unit_test_setup_teardown(a_large_itlb_holds_its_pages_and_then_evicts_the_oldest,
                                        start_with_capacity_pairs, stop),
        TEST(a_long_cycle_has_one_distance),
        TEST(far_reuse_in_random_order_equals_a_plain_list),
        TEST(a_resumed_coroutine_gets_its_chain_back),
        TEST(a_signal_right_after_a_switch_does_not_cost_a_coroutine_its_chain),
        TEST(a_forked_child_resumes_its_parents_coroutine),
        TEST(a_handler_on_a_higher_stack_returns_to_the_interrupted_call),
        TEST(longjmp_leaves_a_handler_on_a_higher_stack),
        TEST(a_forked_child_starts_cold_in_its_parents_context),
        TEST(an_id_described_anew_counts_as_the_new_block),
        TEST(ids_that_have_rested_are_described_anew_without_dropping_paths),
        TEST(rewriting_a_block_takes_no_more_memory_each_time),
        TEST_FROM(start_with_one_line, a_snapshot_sums_a_pair_over_dumps),
        TEST_FROM(start_with_one_line,
                  a_snapshot_finds_a_pair_that_is_heaviest_only_over_all_processes),
        TEST_FROM(start_with_few_pairs, a_heavy_pair_keeps_its_chains_however_late_it_arises),
        TEST_FROM(start_with_few_pairs, pairs_that_a_zero_dropped_are_not_reported_as_folded),
        TEST(an_opening_in_doubt_keeps_the_counts_of_one_reading),
        TEST(threads_past_the_limit_share_the_last_row),
        TEST(words_that_mean_nothing_are_refused),
        TEST(a_block_id_that_skips_ahead_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
