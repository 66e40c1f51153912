/*
 * Replays the sample as linked and under random orders. What an order adds to the replay as linked,
 * scaled to the whole run, is added to the real count. So most errors of the sample cancel.
 */
#include "collector/layout/placement.h"

#include <math.h>
#include <stdlib.h>

#include "collector/layout/own_code.h"
#include "collector/layout/replay.h"
#include "common/util/sorting.h"

enum {
    LAYOUTS = 16,
    SEED = 1,
    /* After a stretch that was not kept, this many blocks only refill the cache. */
    WARMING_BLOCKS = 2048,
    /* The hot functions have this share of the cost, where a code miss costs as many instructions.
     */
    HOT_PERCENT = 98,
    MISS_COST = 100,
    /* A few hot functions can be neighbours by chance, and one edit can part them. */
    IGNORED_GAPS = 4,
};

/* One new order in eight lies outside the extremes of 16, so they are moved out from the median. */
static const double WIDENING = 1.6;

/* The odd windows of its trace are scored, and the even ones only change the cache. */
struct experiment {
    struct replay replay;
    uint64_t scored_blocks;
};

/* So few points that, in a random layout, they hardly ever overfill a set. */
static uint32_t harmless_points(const struct geometry *l1i)
{
    return l1i->bytes / LINE_BYTES * MIN(l1i->ways, 8) / 32;
}

static struct experiment prepare(const struct own_code *code, const uint64_t *linked,
                                 const struct results *results, const struct options *options)
{
    struct traced_code traced = {results->sites,
                                 code->site_pieces,
                                 (const struct piece *)code->pieces->data,
                                 code->pieces->len,
                                 linked,
                                 NULL};
    struct tracer *tracer =
        tracer_new(&traced, options, LEVEL_L1I, harmless_points(&options->caches[LEVEL_L1I]));
    const struct sample *sample = &results->samples[SAMPLE_PLACEMENT];
    const struct sampled_block *blocks = (const struct sampled_block *)sample->blocks->data;
    struct experiment experiment = {0};
    bool scoring = false;
    for (guint i = 0; i < sample->windows->len; i++) {
        const struct sampled_window *window =
            &g_array_index(sample->windows, struct sampled_window, i);
        /* The first window starts the program, and would stand for many that do not. */
        uint32_t warming = !sample->doublings ? 0 : i ? WARMING_BLOCKS : window->count;
        for (uint32_t at = 0; at < window->count; at++) {
            const struct sampled_block *block = &blocks[window->start + at];
            if (scoring != (at >= warming && !block->uncounted)) {
                tracer_end_window(tracer);
                scoring = !scoring;
            }
            tracer_add(tracer, block);
            experiment.scored_blocks += scoring;
        }
    }
    tracer_end_window(tracer);
    replay_init(&experiment.replay, tracer_finish(tracer), options, LEVEL_L1I, 1);
    return experiment;
}

static double count_misses(struct replay *replay, const uint64_t *addresses)
{
    uint64_t scored = 0;
    for (guint window = 0; window < replay->trace.window_ends->len; window++)
        scored += window % 2 * replay_window(replay, &addresses, window);
    return (double)scored;
}

static int compare_doubles(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}

/* A sample may have more than its share of the misses, but no order saves more than there are. */
static double scale_up(double misses, double linked, double real, double scale)
{
    if (misses < linked && scale * linked > real)
        return real * misses / linked;
    return real + scale * (misses - linked);
}

/* False if there is nothing to replay. */
static bool find_range(const struct own_code *code, const struct results *results,
                       const struct options *options, double *low, double *high)
{
    g_autofree uint64_t *addresses = g_new(uint64_t, code->pieces->len + 1);
    own_code_place(code, NULL, addresses);
    struct experiment experiment = prepare(code, addresses, results, options);
    double linked = count_misses(&experiment.replay, addresses), misses[LAYOUTS];
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < LAYOUTS; i++) {
        own_code_place(code, random, addresses);
        misses[i] = count_misses(&experiment.replay, addresses);
    }
    replay_clear(&experiment.replay);
    if (!experiment.scored_blocks)
        return false;

    qsort(misses, LAYOUTS, sizeof *misses, compare_doubles);
    double median = (misses[LAYOUTS / 2 - 1] + misses[LAYOUTS / 2]) / 2;
    double least = MAX(median - WIDENING * (median - misses[0]), 0);
    double most = median + WIDENING * (misses[LAYOUTS - 1] - median);
    double real = (double)results->tally.costs.misses[LEVEL_L1I];
    double scale =
        (double)results->samples[SAMPLE_PLACEMENT].counted / (double)experiment.scored_blocks;
    *low = scale_up(least, linked, real, scale);
    *high = scale_up(most, linked, real, scale);
    return true;
}

static int compare_descending(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)right, *(const uint64_t *)left);
}

/* By piece, in counts that no order changes. The system's libraries cost nothing. */
static uint64_t *find_costs(const struct own_code *code, const struct results *results)
{
    uint64_t *costs = g_new0(uint64_t, code->pieces->len + 1);
    for (uint32_t id = 0; id < results->site_count; id++) {
        struct costs site = results_site_costs(results, id);
        costs[MIN(code->site_pieces[id], code->pieces->len)] +=
            site.instructions + MISS_COST * site.code_misses;
    }
    for (guint i = 0; i < code->modules->len; i++) {
        const struct own_module *module = &g_array_index(code->modules, struct own_module, i);
        if (!module->movable)
            costs[module->first] = 0;
    }
    return costs;
}

static uint64_t least_hot_cost(const uint64_t *costs, uint32_t count)
{
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof *costs);
    double total = 0, sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (costs[i])
            g_array_append_val(sorted, costs[i]);
        total += (double)costs[i];
    }
    g_array_sort(sorted, compare_descending);
    uint64_t least = 1;
    for (guint i = 0; 100 * sum < HOT_PERCENT * total && i < sorted->len; i++) {
        least = g_array_index(sorted, uint64_t, i);
        sum += (double)least;
    }
    return least;
}

/* The hot functions' share of themselves and the gaps between them. A gap counts up to a page. */
static double find_density(const struct own_code *code, const struct results *results)
{
    g_autofree uint64_t *costs = find_costs(code, results);
    uint64_t least = least_hot_cost(costs, code->pieces->len), hot = 0, spread = 0;
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < code->modules->len; i++) {
        const struct own_module *module = &g_array_index(code->modules, struct own_module, i);
        const struct piece *last = NULL;
        for (uint32_t index = module->first; index < module->first + module->count; index++) {
            if (costs[index] < least)
                continue;
            const struct piece *piece = &g_array_index(code->pieces, struct piece, index);
            hot += piece->size;
            uint64_t gap = last ? MIN(piece->start - last->start - last->size, PAGE_BYTES) : 0;
            g_array_append_val(gaps, gap);
            last = piece;
        }
    }
    g_array_sort(gaps, compare_descending);
    for (guint i = IGNORED_GAPS; i < gaps->len; i++)
        spread += g_array_index(gaps, uint64_t, i);
    return spread ? (double)hot / (double)(hot + spread) : 1;
}

json_t *placement_build(const struct results *results, const struct codemap *codemap,
                        const struct options *options)
{
    struct own_code code;
    own_code_init(&code, results, codemap);
    json_t *placement = NULL;
    double low, high;
    if (find_range(&code, results, options, &low, &high))
        placement = json_pack(
            "{sI sI sf si}", "low", (json_int_t)floor(low), "high", (json_int_t)ceil(high),
            "density", round(find_density(&code, results) * 1000) / 1000, "layouts", LAYOUTS);
    own_code_clear(&code);
    return placement;
}
