/*
 * A Bloom filter of the pairs in a map. Once no new pair fits, most evictions of the capacity model
 * are of pairs that the map lacks. Pairs whose sites count up together share a word of the filter,
 * so one load rules out a whole series of them. All zero is a filter of no map.
 */
#pragma once

#include "collector/model/base/flat_map.h"
#include "collector/model/base/records.h"

enum {
    PAIR_FILTER_STRETCH = 32, /* incoming sites that share a word */
};

struct pair_filter {
    uint64_t *words;
    size_t mask;
    size_t pairs;  /* how many the map had */
    size_t waited; /* look-ups that it was too old for */
};

/*
 * Whether the filter has all the map's pairs. It is made anew only after enough `look_ups` to pay
 * for that.
 */
bool pair_filter_update(struct pair_filter *filter, const struct flat_map *map, size_t look_ups);
void pair_filter_clear(struct pair_filter *filter);

INLINED uint64_t pair_filter_hash(struct context evicted, struct context incoming)
{
    uint64_t scopes = evicted.scope | (uint64_t)incoming.scope << 32;
    uint64_t sites =
        (evicted.site - incoming.site) | (uint64_t)(incoming.site / PAIR_FILTER_STRETCH) << 32;
    uint64_t hash = scopes * 0x9e3779b97f4a7c15U + sites * 0xc2b2ae3d27d4eb4fU;
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
}

INLINED uint64_t *pair_filter_word(const struct pair_filter *filter, uint64_t hash)
{
    return &filter->words[hash >> 20 & filter->mask];
}

/* A pair has three bits, each this far above its incoming site's place in the stretch. */
INLINED unsigned pair_filter_turn(uint64_t hash, int bit)
{
    return hash >> (58 - 6 * bit) & 63;
}

/* A bit for each site of the stretch whose pair the map may have. */
INLINED uint32_t pair_filter_test(const struct pair_filter *filter, uint64_t hash)
{
    uint64_t word = *pair_filter_word(filter, hash), found = UINT64_MAX;
#pragma GCC unroll 3
    for (int bit = 0; bit < 3; bit++) {
        unsigned turn = pair_filter_turn(hash, bit);
        found &= word >> turn | word << (-turn & 63);
    }
    return found;
}
