#include "collector/model/plain/cache.h"

#include "collector/model/base/memory.h"

enum {
    SCRAP_WAY = 1,
    FIRST_WAY = 2,
    WAY_BITS = 12,
};

void cache_init(struct cache *cache, uint32_t sets, uint32_t ways)
{
    *cache = (struct cache){
        .clock = 1,
        .set_count = sets,
        .ways_per_set = ways,
        .first_way = g_new0(uint32_t, sets),
        .way_count = FIRST_WAY,
    };
    RESERVE(cache->ways, cache->way_capacity, cache->way_count);
}

void cache_copy(struct cache *copy, const struct cache *cache)
{
    *copy = *cache;
    DUPLICATE(copy->way_of, cache->unit_capacity);
    DUPLICATE(copy->ways, cache->way_capacity);
    DUPLICATE(copy->first_way, cache->set_count);
    DUPLICATE(copy->unit_in, cache->unit_in_capacity);
}

void cache_clear(struct cache *cache)
{
    g_free(cache->way_of);
    g_free(cache->ways);
    g_free(cache->first_way);
    g_free(cache->unit_in);
}

void cache_reserve(struct cache *cache, uint32_t units)
{
    RESERVE(cache->way_of, cache->unit_capacity, units);
    cache->way_of[0] = SCRAP_WAY;
}

static uint32_t add_ways(struct cache *cache, uint32_t count)
{
    uint32_t first = cache->way_count;
    cache->way_count += count;
    RESERVE(cache->ways, cache->way_capacity, cache->way_count);
    RESERVE(cache->unit_in, cache->unit_in_capacity, cache->way_count);
    return first;
}

static uint32_t oldest_of(const struct way *ways, uint32_t count)
{
    uint64_t oldest = UINT64_MAX;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < count; i++)
        oldest = MIN(oldest, ways[i].stamp << WAY_BITS | i);
    return oldest % (1 << WAY_BITS);
}

/* Only an iTLB has so many ways that their indexes do not fit beside a stamp. */
static uint32_t victim_in_large_set(struct cache *cache)
{
    if (cache->way_count - FIRST_WAY < cache->ways_per_set)
        return add_ways(cache, 1);
    uint32_t oldest = FIRST_WAY;
    for (uint32_t way = FIRST_WAY; way < cache->way_count; way++)
        if (cache->ways[way].stamp < cache->ways[oldest].stamp)
            oldest = way;
    return oldest;
}

static uint32_t victim_for(struct cache *cache, uint64_t number)
{
    if (G_UNLIKELY(cache->ways_per_set > 1 << WAY_BITS))
        return victim_in_large_set(cache);
    uint32_t *first = &cache->first_way[cache_set_of(cache->set_count, number)];
    if (G_UNLIKELY(!*first))
        *first = add_ways(cache, cache->ways_per_set);
    return *first + oldest_of(cache->ways + *first, cache->ways_per_set);
}

struct way *cache_admit(struct cache *cache, uint32_t unit, uint64_t number)
{
    uint32_t way = victim_for(cache, number);
    cache->way_of[cache->unit_in[way]] = 0;
    cache->way_of[0] = SCRAP_WAY; /* an empty way holds unit 0 */
    cache->way_of[unit] = way;
    cache->unit_in[way] = unit;
    return &cache->ways[way];
}
