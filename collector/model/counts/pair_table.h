/*
 * Counts of pairs of contexts, in bounded memory.
 *
 * Up to its limit a table holds every pair, exactly. Then it is full, and a new pair takes the
 * place of the lightest of the three in its bucket. So a heavy pair gets in however late it arises,
 * and lacks at most the sightings that it had while it was still light. A bucket is one cache line,
 * so a pair costs one miss, which is prefetched. All zero is an empty table.
 */
#pragma once

#include "collector/model/base/flat_map.h"
#include "collector/model/base/records.h"

enum {
    PAIR_TABLE_WAYS = 3,
};

struct pair_bucket {
    uint64_t evicted[PAIR_TABLE_WAYS], incoming[PAIR_TABLE_WAYS]; /* as context_key() has them */
    uint32_t counts[PAIR_TABLE_WAYS];                             /* 0 in a free way */
    uint32_t spilled; /* a pair found no way here, and may be in the next bucket */
};

struct pair_table {
    void *memory;
    struct pair_bucket *buckets; /* in `memory`, aligned */
    uint32_t bucket_count;
    bool full;
    size_t count;
    struct flat_map carries; /* a pair -> what its count has beyond the one in its bucket */
};

/*
 * Shared by the tables of one level in all intervals. Each may hold `limit` pairs while all of them
 * hold less than twice that, and a sixteenth of it in any case.
 */
struct pair_room {
    uint32_t limit;
    size_t held;
};

/* Takes the pairs that lose their places, some at a time. */
struct pair_sink {
    void (*take)(void *data, struct pair *pairs, size_t count); /* may change them */
    void *data;
};

void pair_table_add(struct pair_table *table, struct pair_room *room, const struct pair *pairs,
                    size_t count, const struct pair_sink *sink);

/* Moves the pairs of `part` to `whole`. */
void pair_table_merge(struct pair_table *whole, struct pair_table *part, struct pair_room *room,
                      const struct pair_sink *sink);

/* The count that the table has for the two contexts of `pair`, or 0. */
uint64_t pair_table_find(const struct pair_table *table, const struct pair *pair);

/* Gives the next pair with a count above `least`. `cursor` starts at 0. False after the last. */
bool pair_table_next(const struct pair_table *table, size_t *cursor, uint64_t least,
                     struct pair *pair);

void pair_table_clear(struct pair_table *table, struct pair_room *room);
