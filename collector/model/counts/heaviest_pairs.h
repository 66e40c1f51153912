/* Finds the heaviest pairs of several tables together, for a snapshot, without merging them. */
#pragma once

#include "collector/model/counts/attribution.h"

/*
 * Fills `heaviest` with the `top` pairs whose counts have the largest sums, the heaviest first.
 * `tables` holds one level's pairs of each attribution, as struct pair_table.
 */
void heaviest_pairs_find(GArray *heaviest, const GPtrArray *tables, uint32_t top);
