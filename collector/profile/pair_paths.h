/* The heaviest call paths of the pairs of functions that a level lists. */
#pragma once

#include "collector/profile/builder.h"

/* Evictions between two families of functions. See `family` in struct function. */
struct function_pair {
    uint32_t evicted, incoming;
    uint64_t count;
};

struct listed_pairs {
    const struct function_pair *rows;
    size_t count;
    const uint32_t *family_of_site;
};

/* `frames` and `paths`. */
json_t *build_pair_paths(struct builder *builder, enum level level,
                         const struct listed_pairs *listed, size_t bytes);
