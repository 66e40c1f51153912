#include "collector/model/plain/code_cache.h"

#include "collector/model/base/memory.h"
#include "collector/model/base/self_stats.h"

enum {
    FIRST_POSITION = 1, /* position 0 is scrap */
    /* A compaction moves every line that is held, so leave the clock room in proportion. */
    ROOM_PER_LINE = 16,
    LEAST_ROOM = 1024,
};

void code_cache_init(struct code_cache *cache, uint32_t size)
{
    *cache = (struct code_cache){.oldest = FIRST_POSITION, .now = FIRST_POSITION, .size = size};
}

void code_cache_copy(struct code_cache *copy, const struct code_cache *cache)
{
    *copy = *cache;
    DUPLICATE(copy->position_of, cache->line_capacity);
    DUPLICATE(copy->line_at, cache->position_capacity);
}

void code_cache_clear(struct code_cache *cache)
{
    g_free(cache->position_of);
    g_free(cache->line_at);
}

/* Moves the lines together, and leaves room for at least `count` more positions. */
static void compact(struct code_cache *cache, uint32_t count)
{
    uint32_t *line_at = cache->line_at;
    uint32_t kept = FIRST_POSITION, end = FIRST_POSITION + cache->held;
    for (uint32_t at = cache->oldest; kept < end; at += CODE_CACHE_STRIDE) {
        for (unsigned taken = code_cache_taken(line_at + at); taken && kept < end;
             taken &= taken - 1) {
            uint32_t line = line_at[at + __builtin_ctz(taken)];
            line_at[kept] = line;
            cache->position_of[line] = kept++;
        }
    }
    cache->oldest = FIRST_POSITION;
    cache->now = kept;
    RESERVE(cache->line_at, cache->position_capacity,
            (size_t)kept * ROOM_PER_LINE + LEAST_ROOM + count);
    SELF_COUNT(code_cache_compactions, 1);
}

void code_cache_prepare(struct code_cache *cache, uint32_t lines, uint32_t count)
{
    RESERVE(cache->position_of, cache->line_capacity, lines);
    if (cache->now + count + CODE_CACHE_STRIDE > cache->position_capacity)
        compact(cache, count);
}
