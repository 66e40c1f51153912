/*
 * Costs by the id of a site or a scope. Each counter has a column of its own, so that stages on
 * different threads never write the same memory, and the counters that are seldom used take none.
 * All zero is an empty array.
 */
#pragma once

#include "collector/model/base/flat_map.h"
#include "collector/model/base/memory.h"
#include "common/profile/tally.h"

enum counter {
    COUNTER_INSTRUCTIONS,
    COUNTER_CODE_MISSES,
    COUNTER_L1I_MISSES, /* one for each enum miss_kind */
    COUNTER_L2_MISSES = COUNTER_L1I_MISSES + MISS_KINDS,
    COUNTER_L3_MISSES,
    COUNTER_ITLB_MISSES,
    COUNTERS,
};

enum {
    COLUMN_CHUNK = 256, /* ids in a chunk, which exists once used: a short process runs few */
};

struct column {
    uint32_t **chunks; /* the low halves of the counts */
    uint32_t capacity;
    struct flat_map high_halves; /* id -> that half, for the few counts that have one */
    struct arena arena;
};

struct cost_array {
    struct column columns[COUNTERS];
};

uint32_t *column_add_chunk(struct column *column, uint32_t chunk);
void column_carry(struct column *column, uint32_t id, uint64_t high_half);

INLINED const uint32_t *column_chunk(const struct column *column, uint32_t chunk)
{
    return chunk < column->capacity ? column->chunks[chunk] : NULL;
}

INLINED void column_prefetch(const struct column *column, uint32_t id)
{
    uintptr_t counts = (uintptr_t)column_chunk(column, id / COLUMN_CHUNK);
    __builtin_prefetch((const void *)(counts + id % COLUMN_CHUNK * sizeof(uint32_t)));
}

INLINED void column_add(struct column *column, uint32_t id, uint64_t amount)
{
    uint32_t chunk = id / COLUMN_CHUNK;
    uint32_t *counts = G_LIKELY(column_chunk(column, chunk)) ? column->chunks[chunk]
                                                             : column_add_chunk(column, chunk);
    uint64_t sum = counts[id % COLUMN_CHUNK] + amount;
    counts[id % COLUMN_CHUNK] = sum;
    if (G_UNLIKELY(sum >> 32))
        column_carry(column, id, sum >> 32);
}

INLINED uint64_t column_read(const struct column *column, uint32_t id)
{
    const uint32_t *counts = column_chunk(column, id / COLUMN_CHUNK);
    if (!counts)
        return 0;
    const uint64_t *high_half = flat_map_find(&column->high_halves, id, 0);
    return counts[id % COLUMN_CHUNK] + (high_half ? *high_half << 32 : 0);
}

struct costs cost_array_read(const struct cost_array *array, uint32_t id);

/* Moves everything in `part` to `whole`. */
void cost_array_merge(struct cost_array *whole, struct cost_array *part);

void cost_array_clear(struct cost_array *array);
