/*
 * One thread's fully associative LRU cache of code lines, whose misses are `l1i.code_misses`.
 *
 * Every access takes the next position on a clock, and empties the position that its line had. So
 * the lines that the cache holds lie along the clock in the order of their last use, and the victim
 * is the first of them. When the clock runs out, they are moved together at its start.
 */
#pragma once

#include <emmintrin.h>
#include <glib.h>

#include "collector/model/base/compiler.h"
#include "collector/model/base/records.h"

enum {
    CODE_CACHE_STRIDE = 16, /* positions that are read at once, even past the clock */
};

struct code_cache {
    _Alignas(CACHE_LINE) uint32_t *position_of; /* for each code line; 0 when it is not held */
    uint32_t *line_at;                          /* for each position; 0 when it is empty */
    uint32_t oldest;                            /* no line is held below this position */
    uint32_t now;
    uint32_t held;
    uint32_t size; /* in lines */
    uint32_t line_capacity;
    uint32_t position_capacity;
};

void code_cache_init(struct code_cache *cache, uint32_t size);
void code_cache_copy(struct code_cache *copy, const struct code_cache *cache);
void code_cache_clear(struct code_cache *cache);

/* Makes room for this many lines, and on the clock for `count` more positions. */
void code_cache_prepare(struct code_cache *cache, uint32_t lines, uint32_t count);

/* A bit for each of CODE_CACHE_STRIDE positions that has a line. */
INLINED unsigned code_cache_taken(const uint32_t *line_at)
{
    __m128i none = _mm_setzero_si128(), empty[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        empty[i] = _mm_cmpeq_epi32(_mm_loadu_si128((const __m128i *)line_at + i), none);
    return 0xffff ^ _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(empty[0], empty[1]),
                                                      _mm_packs_epi32(empty[2], empty[3])));
}

/* Makes room for a line that is not held. */
INLINED void code_cache_admit(struct code_cache *cache)
{
    if (G_UNLIKELY(cache->held < cache->size)) {
        cache->held++;
        return;
    }
    uint32_t oldest = cache->oldest;
    unsigned taken;
    while (!(taken = code_cache_taken(cache->line_at + oldest)))
        oldest += CODE_CACHE_STRIDE;
    oldest += __builtin_ctz(taken);
    cache->position_of[cache->line_at[oldest]] = 0;
    cache->oldest = oldest + 1;
}

/* Moves a line from its old position, or 0, to a new one. */
INLINED void code_cache_move(const struct code_cache *cache, uint32_t line, uint32_t old,
                             uint32_t position)
{
    cache->line_at[old] = 0;
    cache->line_at[position] = line;
    cache->position_of[line] = position;
}
