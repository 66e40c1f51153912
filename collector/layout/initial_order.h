/* First orders for the search to start from: callers chained to their callees, densest first. */
#pragma once

#include "collector/layout/graph.h"

/* When two chains may be joined. */
struct chain_rule {
    uint64_t max_bytes;
    double max_density_ratio;
};

/*
 * Rearranges the leaders in `order`. Each is joined to its follower, if `followers` is given. Then
 * calls join chains, the heaviest first. A chain's density is the `heat` of its leaders, for each
 * of its bytes.
 */
void initial_order_arrange(const struct graph *graph, const uint64_t *heat, struct chain_rule rule,
                           const uint32_t *followers, uint32_t *order, size_t count);
