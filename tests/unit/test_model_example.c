/* Runs the worked example of docs/analyser.md, and holds the page's tables to the results. */
#include <stdlib.h>
#include <string.h>

#include "collector/model/base/self_stats.h"
#include "collector/model/image.h"
#include "collector/model/path_cache/path.h"
#include "tests/unit/unit.h"

enum {
    TRIPS = 100,
    BLOCKS = 5,
    INSTRUCTION_BYTES = 4,
    STACK = 0x7000000,
};

static const char *const functions[] = {"main", "f", "g"};

static const struct example_block {
    uint64_t address;
    uint32_t function;
    uint32_t count;
    enum block_end end;
    int32_t stack_delta;
} program[BLOCKS] = {
    {0x1000, 0, 2, BLOCK_CALL, -8},  {0x1040, 1, 2, BLOCK_RETURN, 8},
    {0x1008, 0, 1, BLOCK_CALL, -8},  {0x1140, 2, 2, BLOCK_RETURN, 8},
    {0x100c, 0, 1, BLOCK_BRANCH, 0},
};

struct fixture {
    char *page;
    struct analysis *analysis;
    struct image *image;
};

static int start(void **state)
{
    struct fixture *fixture = *state = g_new(struct fixture, 1);
    assert_true(g_file_get_contents(ANALYSER_DOC, &fixture->page, NULL, NULL));
    assert_non_null(strstr(fixture->page, "`l1i=256,1`"));
    json_auto_t *given = json_pack("{ss}", "l1i", "256,1");
    struct options options;
    assert_true(options_parse(&options, given, NULL));
    fixture->analysis = analysis_new(&options, &analysis_default_limits);
    fixture->image = image_start(fixture->analysis, "example");
    assert_true(image_switch_thread(fixture->image, 1, NULL));
    image_set_stack_pointer(fixture->image, STACK);

    for (uint32_t id = 0; id < BLOCKS; id++) {
        const struct example_block *block = &program[id];
        struct instruction instructions[2];
        for (uint32_t i = 0; i < block->count; i++) {
            uint64_t address = block->address + i * INSTRUCTION_BYTES;
            instructions[i] = (struct instruction){address,
                                                   address,
                                                   0,
                                                   block->function,
                                                   .length = INSTRUCTION_BYTES,
                                                   .code_byte = address % LINE_BYTES};
        }
        struct block_description description = {instructions, block->count, block->end, false,
                                                block->stack_delta};
        assert_true(image_describe(fixture->image, id, &description, NULL));
    }
    return 0;
}

static int stop(void **state)
{
    struct fixture *fixture = *state;
    analysis_free(fixture->analysis);
    g_free(fixture->page);
    g_free(fixture);
    return 0;
}

/* Returns what follows the text on the page, which must have it. */
G_GNUC_PRINTF(2, 3)
static const char *assert_page_has(const struct fixture *fixture, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *found = strstr(fixture->page, text);
    if (!found)
        print_error("docs/analyser.md lacks: %s\n", text);
    assert_non_null(found);
    return found + strlen(text);
}

static void the_page_shows_this_program(void **state)
{
    for (uint32_t id = 0; id < BLOCKS; id++) {
        const struct example_block *block = &program[id];
        assert_page_has(*state, "\n| %u | `%s` | %#lx | %u | ", id, functions[block->function],
                        block->address, block->count);
    }
}

/* `cell` is a list such as "cold, 0". */
static void add_distances(struct histogram *histogram, const char *cell)
{
    g_auto(GStrv) distances = g_strsplit(cell, ", ", -1);
    for (char **distance = distances; *distance; distance++) {
        unsigned long number = strtoul(*distance, NULL, 10);
        if (g_str_equal(*distance, "cold"))
            histogram->cold++;
        else
            histogram->bins[number ? g_bit_storage(number) : 0]++;
    }
}

static void the_first_two_trips_have_the_distances_and_misses_on_the_page(void **state)
{
    struct fixture *fixture = *state;
    struct tally expected = {0};
    for (uint32_t step = 0; step < 2 * BLOCKS; step++) {
        uint32_t id = step % BLOCKS;
        const char *row = assert_page_has(fixture, "\n| %u | %u | `%s` | ", 1 + step / BLOCKS, id,
                                          functions[program[id].function]);
        g_auto(GStrv) cells = g_strsplit(row, " | ", 3);
        add_distances(&expected.reuse[GRAIN_INSTRUCTION], cells[0]);
        add_distances(&expected.reuse[GRAIN_LINE], cells[1]);
        g_autofree char *outcome = g_strndup(cells[2], strcspn(cells[2], "\n"));
        expected.costs.l1i_misses[MISS_COLD] += g_str_has_prefix(outcome, "Cold miss");
        expected.costs.l1i_misses[MISS_CONFLICT] += g_str_has_prefix(outcome, "Conflict miss");
        expected.evictions[LEVEL_L1I] += strstr(outcome, "evicts") != NULL;

        assert_true(image_run(fixture->image, &id, 1, NULL));
        const struct tally *actual = &analysis_snapshot(fixture->analysis, 0)->tally;
        for (int grain = GRAIN_INSTRUCTION; grain <= GRAIN_LINE; grain++)
            assert_memory_equal(&actual->reuse[grain], &expected.reuse[grain],
                                sizeof(struct histogram));
        assert_memory_equal(actual->costs.l1i_misses, expected.costs.l1i_misses,
                            sizeof expected.costs.l1i_misses);
        assert_int_equal(actual->evictions[LEVEL_L1I], expected.evictions[LEVEL_L1I]);
    }
}

static char *describe_context(const struct results *results, struct context context)
{
    const struct site *site = &results->sites[context.site];
    const struct site *call = &results->sites[results->scopes[context.scope].call_site];
    return g_strdup_printf("`%s` at %#lx, called from %#lx", functions[site->function],
                           site->offset, call->offset);
}

static void all_the_trips_have_the_totals_and_pairs_on_the_page(void **state)
{
    struct fixture *fixture = *state;
    uint32_t words[TRIPS * BLOCKS];
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] = i % BLOCKS;
    self_stats.blocks_stepped = 0;
    assert_true(image_run(fixture->image, words, G_N_ELEMENTS(words), NULL));
    image_end(fixture->image);
    const struct results *results = analysis_results(fixture->analysis);

    const struct tally *tally = &results->tally;
    const struct histogram *instructions = &tally->reuse[GRAIN_INSTRUCTION];
    const struct histogram *lines = &tally->reuse[GRAIN_LINE];
    assert_page_has(fixture, "| Instructions | %lu |", tally->costs.instructions);
    assert_page_has(fixture, "| Instruction distances | %lu cold, %lu in bin 3 |",
                    instructions->cold, instructions->bins[3]);
    assert_page_has(fixture,
                    "| Line distances | %lu cold, %lu in bin 0, %lu in bin 1, %lu in bin 2 |",
                    lines->cold, lines->bins[0], lines->bins[1], lines->bins[2]);
    assert_page_has(fixture, "| L1i misses | %lu cold, %lu capacity, %lu conflict |",
                    tally->costs.l1i_misses[MISS_COLD], tally->costs.l1i_misses[MISS_CAPACITY],
                    tally->costs.l1i_misses[MISS_CONFLICT]);
    assert_page_has(fixture, "| L1i code misses | %lu,", tally->costs.code_misses);
    assert_page_has(fixture, "| L2 misses | %lu |", tally->costs.misses[LEVEL_L2]);

    assert_int_equal(results->pairs[LEVEL_L1I]->len, 2);
    for (guint i = 0; i < 2; i++) {
        const struct pair *pair = &g_array_index(results->pairs[LEVEL_L1I], struct pair, i);
        g_autofree char *evicted = describe_context(results, pair->evicted);
        g_autofree char *incoming = describe_context(results, pair->incoming);
        assert_page_has(fixture, "| %s | %s | %lu |", evicted, incoming, pair->count);
    }
    assert_page_has(fixture, "only %lu of the %d blocks", self_stats.blocks_stepped,
                    TRIPS * BLOCKS);
}

static void the_path_is_the_one_on_the_page(void **state)
{
    struct fixture *fixture = *state;
    struct simulator *simulator = &fixture->image->simulator;
    struct path_memory *memory = &fixture->image->path_cache.path_memory;
    assert_page_has(fixture, "The piece `0 1 2 3` gets no path");
    assert_null(path_build(simulator, memory, (uint32_t[]){0, 1, 2, 3}, 4));
    assert_page_has(fixture, "the piece `4 0 1 2`");
    struct path *path = path_build(simulator, memory, (uint32_t[]){4, 0, 1, 2}, 4);
    assert_non_null(path);

    const uint16_t *counts = path->touch_counts;
    assert_page_has(fixture, "| Atoms | %u, with %u instructions in all |",
                    counts[GRAIN_INSTRUCTION], path->distinct_instructions);
    assert_int_equal(counts[GRAIN_LINE], 2);
    struct path_arrays arrays = path_arrays(path);
    const struct cached_touches *lines = path_touches(path).lines;
    uint64_t by_first_use[2], by_last_use[2] = {0};
    for (int i = 0; i < 2; i++)
        by_first_use[i] = by_last_use[lines->places[i]] =
            simulator->code.units.lines[lines->units[i]].number * LINE_BYTES;
    assert_page_has(fixture, "| Lines, in the order of first use | %#lx, %#lx |", by_first_use[0],
                    by_first_use[1]);
    assert_page_has(fixture, "| Lines, in the order of last use | %#lx, %#lx |", by_last_use[0],
                    by_last_use[1]);

    unsigned inner[REUSE_BINS] = {0};
    for (unsigned i = 0; i < path->inner_reuse_count; i++)
        if (arrays.inner_reuse[i].grain == GRAIN_LINE)
            inner[arrays.inner_reuse[i].bin] = arrays.inner_reuse[i].count;
    assert_page_has(fixture, "| Line distances inside it | %u in bin 0, %u in bin 1 |", inner[0],
                    inner[1]);
    assert_page_has(fixture, "| Call stack | Pops %u frames and pushes %u, for the call at %#lx |",
                    path->pop_count, path->push_count,
                    simulator->tree->sites[arrays.pushes->call.site].offset);
    assert_page_has(fixture, "%u accesses in place of %u",
                    counts[GRAIN_INSTRUCTION] + counts[GRAIN_LINE] + counts[GRAIN_PAGE] +
                        counts[GRAIN_HUGE_PAGE],
                    GRAINS * path->distinct_instructions);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_page_shows_this_program),
        TEST(the_first_two_trips_have_the_distances_and_misses_on_the_page),
        TEST(all_the_trips_have_the_totals_and_pairs_on_the_page),
        TEST(the_path_is_the_one_on_the_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
