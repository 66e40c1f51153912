/*
 * The capacity model as LRU lists, one for each level. Its miss counts follow from distances, so
 * these run only for model=capacity, which must know whom each miss displaces.
 * All zero is an empty model.
 */
#pragma once

#include "collector/model/base/records.h"

struct capacity_model {
    struct capacity_entry *entries; /* by instruction; entry 0 heads each circular list */
    uint32_t entry_capacity;
    uint32_t held[CACHE_LEVELS];
};

/* Sets `evicted` to the last user of what each level gave up, or to NO_SITE. */
void capacity_model_access(struct capacity_model *model, const uint32_t *capacities,
                           uint32_t instruction, struct context user,
                           struct context evicted[CACHE_LEVELS]);

void capacity_model_copy(struct capacity_model *copy, const struct capacity_model *model);
void capacity_model_clear(struct capacity_model *model);
