/* What a run counted, summed by the pieces of one module. */
#pragma once

#include "collector/codemap/codemap.h"
#include "collector/layout/text_section.h"

struct arc {
    uint32_t from, to;
    uint64_t weight;
};

struct graph {
    const struct text_section *text;
    const struct results *results;
    uint32_t *site_pieces; /* by site; NO_PIECE for other modules */
    struct costs *costs;   /* by piece */

    /* Of struct arc between functions in distinct sections, heaviest first. */
    GArray *calls;     /* calls, and jumps from one function into another */
    GArray *conflicts; /* L1i conflict misses of `to` that evicted `from` */
};

void graph_init(struct graph *graph, const struct text_section *text, const struct results *results,
                uint32_t module);
void graph_clear(struct graph *graph);

/* Sorts arcs by their ends, adds up those that share both, and sorts the sums heaviest first. */
void graph_sum_arcs(GArray *arcs);

/*
 * The L1i conflict misses that a pair stands for. A pair does not say which kind its misses were,
 * so it takes the share that conflicts have at its incoming instruction.
 */
uint64_t pair_conflicts(const struct results *results, const struct pair *pair);
