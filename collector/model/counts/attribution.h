/*
 * Where the counts arose: costs by site and by scope, eviction pairs and edges. Each interval has
 * an attribution, which is merged into that of the totals when the interval ends.
 */
#pragma once

#include "collector/model/base/flat_map.h"
#include "collector/model/base/memory.h"
#include "collector/model/base/records.h"
#include "collector/model/counts/pair_filter.h"

enum {
    COSTS_PER_CHUNK = 64,
    ATTRIBUTION_MAX_EDGES = 12 << 20,
};

/* Costs by id, in chunks that exist once used: a short-lived process runs few of the ids. */
struct cost_array {
    struct costs **chunks;
    uint32_t capacity;
};

/*
 * Shared by all the attributions of an analysis. Once a level holds `limit` pairs, new ones lose
 * their chains, and at twice that they are left out.
 */
struct pair_budget {
    uint32_t limit;
    size_t held[LEVELS];
};

struct attribution {
    struct pair_budget *budget;
    struct cost_array sites;
    struct cost_array scopes;
    struct arena arena;            /* of the cost arrays' chunks */
    struct flat_map pairs[LEVELS]; /* evicted, incoming -> count */
    bool pairs_folded;             /* some of them lost their chains */
    struct flat_map edges;         /* from and to, kind -> count */

    /* For series.h: a series -> its sightings, of which `pairs` has only the first. */
    struct flat_map series[CACHE_LEVELS];
    struct pair_filter filters[CACHE_LEVELS];
};

struct miss {
    uint64_t number; /* of a line, as in struct line */
    uint32_t unit;
    uint32_t kind; /* enum miss_kind, for the L1i; until that is known, the index of its access */
    struct context incoming;
    struct context evicted; /* NO_SITE if it displaced nothing */
};

struct costs *attribution_add_chunk(struct attribution *attribution, struct cost_array *array,
                                    uint32_t chunk);

/* `array` is the attribution's `sites` or `scopes`. */
static inline struct costs *attribution_costs(struct attribution *attribution,
                                              struct cost_array *array, uint32_t id)
{
    uint32_t chunk = id / COSTS_PER_CHUNK;
    bool exists = chunk < array->capacity && array->chunks[chunk];
    return (exists ? array->chunks[chunk] : attribution_add_chunk(attribution, array, chunk)) +
           id % COSTS_PER_CHUNK;
}

/* An entry of `pairs`, as a pair. */
static inline struct pair attribution_pair(const struct flat_map_entry *entry)
{
    return (struct pair){context_of_key(entry->first), context_of_key(entry->second), entry->value};
}

struct costs attribution_read(const struct cost_array *array, uint32_t id);

/* Charges misses to their sites and scopes. */
void attribution_charge(struct attribution *attribution, enum level level,
                        const struct miss *misses, size_t count);
void attribution_charge_code_misses(struct attribution *attribution, const struct context *misses,
                                    size_t count);

/* Adds the pairs of those misses that displaced something. */
void attribution_add_pairs(struct attribution *attribution, enum level level,
                           const struct miss *misses, size_t count);

/* Adds pairs that have counts of their own. */
void attribution_count_pairs(struct attribution *attribution, enum level level,
                             const struct pair *pairs, size_t count);

/* Whether the level takes no new pair, even without its chains. */
static inline bool attribution_is_full(const struct attribution *attribution, enum level level)
{
    return attribution->budget->held[level] >= 2 * (size_t)attribution->budget->limit;
}

void attribution_add_edge(struct attribution *attribution, const struct edge *edge);
void attribution_add_edges(struct attribution *attribution, const struct edge *edges, size_t count);

/* Moves everything in `part` to `whole`. */
void attribution_merge(struct attribution *whole, struct attribution *part);

/* Leaves it empty and usable. */
void attribution_clear(struct attribution *attribution);
