/* The order that lld makes for itself from our call graph, which ours has to beat. */
#pragma once

#include "collector/layout/graph.h"

/* An array of leaders, by call-chain clustering. That is lld's default before version 18. */
GArray *lld_order_find(const struct graph *graph);
