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
    /* Nearly all of millions of counts are below this. It marks one that has a carry. */
    COLUMN_CARRIED = 1 << 15,
};

struct column {
    uint16_t **chunks; /* what each count has gained since its last carry */
    uint32_t capacity;
    struct flat_map carries; /* id -> the rest of its count */
    struct arena arena;
};

struct cost_array {
    struct column columns[COUNTERS];
};

uint16_t *column_add_chunk(struct column *column, uint32_t chunk);

INLINED const uint16_t *column_chunk(const struct column *column, uint32_t chunk)
{
    return chunk < column->capacity ? column->chunks[chunk] : NULL;
}

INLINED void column_prefetch(const struct column *column, uint32_t id)
{
    uintptr_t counts = (uintptr_t)column_chunk(column, id / COLUMN_CHUNK);
    __builtin_prefetch((const void *)(counts + id % COLUMN_CHUNK * sizeof(uint16_t)));
}

INLINED void column_add(struct column *column, uint32_t id, uint64_t amount)
{
    uint32_t chunk = id / COLUMN_CHUNK;
    uint16_t *counts = G_LIKELY(column_chunk(column, chunk)) ? column->chunks[chunk]
                                                             : column_add_chunk(column, chunk);
    uint16_t *low = &counts[id % COLUMN_CHUNK];
    uint64_t sum = *low % COLUMN_CARRIED + amount;
    if (G_LIKELY(sum < COLUMN_CARRIED)) {
        *low += amount;
    } else {
        *low = COLUMN_CARRIED;
        flat_map_add(&column->carries, id, 0, sum);
    }
}

INLINED uint64_t column_read(const struct column *column, uint32_t id)
{
    const uint16_t *counts = column_chunk(column, id / COLUMN_CHUNK);
    uint16_t low = counts ? counts[id % COLUMN_CHUNK] : 0;
    const uint64_t *carry = low & COLUMN_CARRIED ? flat_map_find(&column->carries, id, 0) : NULL;
    return low % COLUMN_CARRIED + (carry ? *carry : 0);
}

struct costs cost_array_read(const struct cost_array *array, uint32_t id);

/* Moves everything in `part` to `whole`. */
void cost_array_merge(struct cost_array *whole, struct cost_array *part);

void cost_array_clear(struct cost_array *array);
