/* Finds an order of one module's functions with few L1i and iTLB misses. */
#pragma once

#include "collector/layout/scorer.h"

struct search_request {
    const struct graph *graph;
    const struct options *options;
    struct scorer *fitting; /* with SHIFTS_TO_FIT */
    struct scorer *judging; /* with SHIFTS_NONE, on an exact trace */
    struct scorer *testing; /* with SHIFTS_TO_TEST, on the same */
    size_t benchmarks;      /* whose windows take turns in the fitting trace */
    const bool *ran;        /* by piece, in any of them */
    const GArray *lld_order;
    struct layout_misses linked, by_lld; /* as `judging` counts them */
    double effort;                       /* up to 1 */
};

/*
 * The leaders that ran and have an `order_name`. It is empty unless `judging` ranks the order with
 * or above both of the linker's. The same run always gives the same order: the search is seeded,
 * and bounded by work done.
 */
GArray *search_order(const struct search_request *request);
