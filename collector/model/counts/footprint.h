/* A set of one image's units at every grain. All zero is an empty set. */
#pragma once

#include "collector/model/base/flat_map.h"
#include "collector/model/code/units.h"

struct footprint {
    uint64_t *bits[GRAINS]; /* instructions by place, the rest by id */
    uint32_t capacities[GRAINS];
};

void footprint_mark(struct footprint *footprint, const struct units *units,
                    const struct fetch *fetches, uint32_t count);

/* Adds to `counts` the units of `part` that `whole` lacks. */
void footprint_count_new(const struct footprint *whole, const struct footprint *part,
                         uint64_t counts[GRAINS]);

void footprint_merge(struct footprint *whole, const struct footprint *part);

/*
 * Like the two functions above, for set number `set` of the many that `sets` holds. They take room
 * only for the units that they have, where a footprint has a bit for every unit of the image.
 */
void footprint_merge_sparse(struct flat_map *sets, uint64_t set, const struct footprint *part,
                            uint64_t counts[GRAINS]);

void footprint_clear(struct footprint *footprint);
