#include "collector/model/plain/cache.h"

#include "collector/model/base/memory.h"
#include "common/profile/options.h"

enum {
    SCRAP_WAY = 1,
    WAY_BITS = 12,
};

_Static_assert(OPTIONS_MAX_ITLB_CAP <= 1 << WAY_BITS, "a way's index must fit beside its stamp");

void cache_init(struct cache *cache, uint32_t sets, uint32_t ways)
{
    *cache = (struct cache){
        .clock = 1,
        .set_count = sets,
        .ways_per_set = ways,
        .first_way = g_new0(uint32_t, sets),
        .way_count = SCRAP_WAY + 1,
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

static uint32_t add_set(struct cache *cache)
{
    uint32_t first = cache->way_count;
    cache->way_count += cache->ways_per_set;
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

struct way *cache_admit(struct cache *cache, uint32_t unit, uint64_t number)
{
    uint32_t *first = &cache->first_way[cache_set_of(cache->set_count, number)];
    if (G_UNLIKELY(!*first))
        *first = add_set(cache);
    uint32_t way = *first + oldest_of(cache->ways + *first, cache->ways_per_set);
    cache->way_of[cache->unit_in[way]] = 0;
    cache->way_of[0] = SCRAP_WAY; /* an empty way holds unit 0 */
    cache->way_of[unit] = way;
    cache->unit_in[way] = unit;
    return &cache->ways[way];
}
