#include "collector/model/plain/cache.h"

#include <stdlib.h>

#include "collector/model/base/self_stats.h"
#include "common/util/sorting.h"

enum {
    SCRAP_WAY = 1,
    FIRST_WAY = CACHE_LANES,
    LAST_TIME = 1 << 28, /* a lane's number must fit below a stamp */
    /* The clock starts near its end, so that ordinary runs and tests wind it back too. */
    FIRST_TIME = LAST_TIME - 4096,
};

void cache_init(struct cache *cache, uint32_t sets, uint32_t ways)
{
    *cache = (struct cache){
        .clock = FIRST_TIME,
        .set_count = sets,
        .ways_per_set = ways,
        .first_way = g_new0(uint32_t, sets),
    };
    for (uint32_t lane = (ways - 1) % CACHE_LANES + 1; lane < CACHE_LANES; lane++)
        cache->padding[lane] = UINT32_MAX;
}

void cache_copy(struct cache *copy, const struct cache *cache)
{
    *copy = *cache;
    DUPLICATE(copy->way_of, cache->unit_capacity);
    DUPLICATE(copy->stamps, cache->stamp_capacity);
    DUPLICATE(copy->users, cache->user_capacity);
    DUPLICATE(copy->unit_in, cache->unit_in_capacity);
    DUPLICATE(copy->first_way, cache->set_count);
}

void cache_clear(struct cache *cache)
{
    g_free(cache->way_of);
    g_free(cache->stamps);
    g_free(cache->users);
    g_free(cache->unit_in);
    g_free(cache->first_way);
}

static uint32_t add_ways(struct cache *cache, uint32_t count)
{
    uint32_t first = cache->way_count;
    cache->way_count += count;
    RESERVE(cache->stamps, cache->stamp_capacity, cache->way_count + CACHE_LANES);
    RESERVE(cache->users, cache->user_capacity, cache->way_count);
    RESERVE(cache->unit_in, cache->unit_in_capacity, cache->way_count);
    return first;
}

static int compare_stamps(const void *left, const void *right)
{
    return ORDER(**(uint32_t *const *)left, **(uint32_t *const *)right);
}

/* Numbers the stamps from 1, in their order. */
static void wind_back(struct cache *cache)
{
    g_autofree uint32_t **stamps = g_new(uint32_t *, cache->way_count);
    uint32_t count = 0;
    for (uint32_t way = FIRST_WAY; way < cache->way_count; way++)
        if (cache->stamps[way])
            stamps[count++] = &cache->stamps[way];
    qsort(stamps, count, sizeof *stamps, compare_stamps);
    for (cache->clock = 1; cache->clock <= count; cache->clock++)
        *stamps[cache->clock - 1] = cache->clock;
    SELF_COUNT(cache_clocks_wound_back, 1);
}

void cache_prepare(struct cache *cache, uint32_t units)
{
    if (!cache->way_count)
        add_ways(cache, FIRST_WAY);
    RESERVE(cache->way_of, cache->unit_capacity, units);
    cache->way_of[0] = SCRAP_WAY;
    if (cache->clock > LAST_TIME)
        wind_back(cache);
}

/* The first of the set's empty ways in some lane, or else the one that was used longest ago. */
INLINED uint32_t oldest_way(const struct cache *cache, uint32_t first)
{
    uint32_t last = first + (cache->ways_per_set - 1) / CACHE_LANES * CACHE_LANES;
    const uint32_t *stamps = cache->stamps;
    uint32_t least[CACHE_LANES], oldest = UINT32_MAX;
    for (size_t lane = 0; lane < CACHE_LANES; lane++)
        least[lane] = stamps[last + lane] | cache->padding[lane];
    for (size_t way = first; way < last; way += CACHE_LANES)
        for (size_t lane = 0; lane < CACHE_LANES; lane++)
            least[lane] = MIN(least[lane], stamps[way + lane]);
    for (uint32_t lane = 0; lane < CACHE_LANES; lane++)
        oldest = MIN(oldest, least[lane] * CACHE_LANES + lane);

    uint32_t found = last + oldest % CACHE_LANES;
    for (uint32_t way = found; way >= first + CACHE_LANES;) {
        way -= CACHE_LANES;
        found = stamps[way] == oldest / CACHE_LANES ? way : found;
    }
    return found;
}

static uint32_t find_set(struct cache *cache, uint32_t unit, const struct line *lines)
{
    if (cache->set_count == 1)
        return FIRST_WAY;
    uint32_t *first = &cache->first_way[cache_set_of(cache->set_count, lines[unit].number)];
    if (!*first)
        *first = add_ways(cache, (cache->ways_per_set + CACHE_LANES - 1) & -CACHE_LANES);
    return *first;
}

VECTORISED uint32_t cache_admit(struct cache *cache, uint32_t unit, const struct line *lines)
{
    uint32_t first = -cache->way_of[unit];
    if (G_UNLIKELY(!first))
        first = find_set(cache, unit, lines);
    bool is_filling = cache->way_count < first + cache->ways_per_set;
    uint32_t way = G_UNLIKELY(is_filling) ? add_ways(cache, 1) : oldest_way(cache, first);
    cache->way_of[cache->unit_in[way]] = -(int32_t)first;
    cache->way_of[0] = SCRAP_WAY; /* an empty way holds unit 0 */
    cache->way_of[unit] = (int32_t)way;
    cache->unit_in[way] = unit;
    return way;
}
