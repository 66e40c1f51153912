#include "collector/model/counts/pair_table.h"

#include "collector/model/base/memory.h"
#include "collector/model/base/self_stats.h"

enum {
    FEWEST_BUCKETS = 16,
    LEAST_SHARE = 16,
    PREFETCH_AHEAD = 16,
    PAIRS_AT_ONCE = 512,
    MERGE_PASSES = 8,
};

/* A count in a bucket goes no higher. The rest is in `carries`, and the pair keeps its place. */
#define SATURATED UINT32_MAX

_Static_assert(sizeof(struct pair_bucket) == CACHE_LINE, "a bucket is one cache line");

struct displaced {
    const struct pair_sink *sink;
    size_t count;
    struct pair pairs[PAIRS_AT_ONCE];
};

static void hand_over(struct displaced *displaced)
{
    if (displaced->count)
        displaced->sink->take(displaced->sink->data, displaced->pairs, displaced->count);
    displaced->count = 0;
}

/* A table is at most seven tenths full while it is exact. */
static size_t buckets_for(size_t pairs)
{
    return pairs * 10 / (7 * (size_t)PAIR_TABLE_WAYS) + 1;
}

INLINED struct pair_bucket *home_of(const struct pair_table *table, const struct pair *pair)
{
    uint64_t hash = flat_map_hash(context_key(pair->evicted), context_key(pair->incoming));
    return &table->buckets[hash * table->bucket_count >> 32];
}

INLINED struct pair_bucket *after(const struct pair_table *table, struct pair_bucket *bucket)
{
    return bucket + 1 == table->buckets + table->bucket_count ? table->buckets : bucket + 1;
}

/* The count lacks its carry. */
INLINED struct pair pair_in(const struct pair_bucket *bucket, int way)
{
    return (struct pair){context_of_key(bucket->evicted[way]),
                         context_of_key(bucket->incoming[way]), bucket->counts[way]};
}

INLINED uint32_t *count_of(const struct pair_table *table, struct pair_bucket *bucket,
                           const struct pair *pair)
{
    uint64_t evicted = context_key(pair->evicted), incoming = context_key(pair->incoming);
    for (;; bucket = after(table, bucket)) {
        unsigned matches = 0;
#pragma GCC unroll 3
        for (int way = 0; way < PAIR_TABLE_WAYS; way++)
            matches |=
                (unsigned)!((bucket->evicted[way] ^ evicted) | (bucket->incoming[way] ^ incoming))
                << way;
        if (matches)
            return &bucket->counts[__builtin_ctz(matches)];
        if (!bucket->spilled)
            return NULL;
    }
}

INLINED void raise_count(struct pair_table *table, uint32_t *count, const struct pair *pair)
{
    uint64_t sum = *count + pair->count;
    *count = MIN(sum, SATURATED);
    if (G_UNLIKELY(sum > SATURATED))
        flat_map_add(&table->carries, context_key(pair->evicted), context_key(pair->incoming),
                     sum - SATURATED);
}

INLINED void put(struct pair_table *table, struct pair_bucket *bucket, int way,
                 const struct pair *pair)
{
    bucket->evicted[way] = context_key(pair->evicted);
    bucket->incoming[way] = context_key(pair->incoming);
    bucket->counts[way] = 0;
    raise_count(table, &bucket->counts[way], pair);
}

INLINED int lightest_way(const struct pair_bucket *bucket)
{
    uint64_t least = UINT64_MAX;
#pragma GCC unroll 3
    for (int way = 0; way < PAIR_TABLE_WAYS; way++)
        least = MIN(least, (uint64_t)bucket->counts[way] << 2 | way);
    return least & 3;
}

INLINED void insert(struct pair_table *table, struct pair_bucket *bucket, const struct pair *pair)
{
    for (; bucket->counts[lightest_way(bucket)]; bucket = after(table, bucket)) {
        bucket->spilled = true;
        SELF_COUNT(pairs_spilled, 1);
    }
    put(table, bucket, lightest_way(bucket), pair);
    table->count++;
}

INLINED void displace(struct pair_table *table, struct pair_bucket *bucket, const struct pair *pair,
                      struct displaced *displaced)
{
    int way = lightest_way(bucket);
    uint32_t old = bucket->counts[way];
    if (G_UNLIKELY(old == SATURATED)) {
        displaced->pairs[displaced->count] = *pair;
    } else {
        displaced->pairs[displaced->count] = pair_in(bucket, way);
        put(table, bucket, way, pair);
    }
    table->count += !old;
    displaced->count += old != 0;
    if (displaced->count == PAIRS_AT_ONCE)
        hand_over(displaced);
}

/*
 * The sizes are halves of the largest, rounded up so that a share of the limit fits that share of
 * the buckets. Hashes keep their order, so this reads and writes in a row.
 */
static void reserve(struct pair_table *table, size_t pairs, size_t limit)
{
    size_t size = buckets_for(limit), needed = buckets_for(MIN(pairs, limit));
    while ((size + 1) / 2 >= MAX(needed, FEWEST_BUCKETS))
        size = (size + 1) / 2;
    if (size <= table->bucket_count)
        return;
    struct pair_table old = *table;
    table->memory = memory_scattered((size + 1) * sizeof *table->buckets);
    table->buckets = memory_align(table->memory);
    table->bucket_count = size;
    table->count = 0;
    for (size_t slot = 0; slot < (size_t)old.bucket_count * PAIR_TABLE_WAYS; slot++) {
        struct pair pair = pair_in(&old.buckets[slot / PAIR_TABLE_WAYS], slot % PAIR_TABLE_WAYS);
        if (pair.count)
            insert(table, home_of(table, &pair), &pair);
    }
    g_free(old.memory);
}

/* From now on a pair is in its own bucket or nowhere, so that a search ends there. */
static void make_full(struct pair_table *table, struct displaced *displaced)
{
    g_autoptr(GArray) strays = g_array_new(false, false, sizeof(struct pair));
    for (uint32_t i = 0; i < table->bucket_count; i++) {
        struct pair_bucket *bucket = &table->buckets[i];
        bucket->spilled = false;
        for (int way = 0; way < PAIR_TABLE_WAYS; way++) {
            struct pair pair = pair_in(bucket, way);
            if (!pair.count || home_of(table, &pair) == bucket)
                continue;
            g_array_append_val(strays, pair);
            bucket->evicted[way] = bucket->incoming[way] = bucket->counts[way] = 0;
        }
    }
    table->count -= strays->len;
    table->full = true;
    for (guint i = 0; i < strays->len; i++) {
        const struct pair *pair = &g_array_index(strays, struct pair, i);
        struct pair_bucket *home = home_of(table, pair);
        if (pair->count == SATURATED) /* it has a carry, so it must stay, even if not at home */
            insert(table, home, pair);
        else
            displace(table, home, pair, displaced);
    }
}

/* `others` is what the level's other tables hold. */
static bool has_room(const struct pair_table *table, size_t limit, size_t others)
{
    return table->count < limit &&
           (others + table->count < 2 * limit || table->count < limit / LEAST_SHARE);
}

void pair_table_add(struct pair_table *table, struct pair_room *room, const struct pair *pairs,
                    size_t count, const struct pair_sink *sink)
{
    if (!count)
        return;
    size_t others = room->held - table->count;
    struct displaced displaced;
    displaced.sink = sink;
    displaced.count = 0;
    if (!table->bucket_count)
        reserve(table, 1, room->limit);

    for (size_t i = 0; i < count + PREFETCH_AHEAD; i++) {
        if (i < count) {
            const struct pair_bucket *home = home_of(table, &pairs[i]);
            __builtin_prefetch(home);
            __builtin_prefetch(home + !table->full);
        }
        if (i < PREFETCH_AHEAD)
            continue;
        const struct pair *pair = &pairs[i - PREFETCH_AHEAD];
        uint32_t *known = count_of(table, home_of(table, pair), pair);
        if (known) {
            raise_count(table, known, pair);
            continue;
        }
        if (!table->full && !has_room(table, room->limit, others))
            make_full(table, &displaced);
        if (table->full) {
            displace(table, home_of(table, pair), pair, &displaced);
            continue;
        }
        if (buckets_for(table->count + 1) > table->bucket_count)
            reserve(table, table->count + 1, room->limit);
        insert(table, home_of(table, pair), pair);
    }
    hand_over(&displaced);
    room->held = others + table->count;
}

static uint64_t *carry_of(const struct pair_table *table, const struct pair *pair)
{
    return flat_map_find(&table->carries, context_key(pair->evicted), context_key(pair->incoming));
}

static uint64_t with_carry(const struct pair_table *table, const struct pair *pair, uint32_t count)
{
    const uint64_t *carry = count == SATURATED ? carry_of(table, pair) : NULL;
    return count + (carry ? *carry : 0);
}

/*
 * Buckets are in the order of their hashes. Taken in a row, their pairs would pile up at one end of
 * `whole` before it grew or was full. So each pass takes a few from all over.
 */
void pair_table_merge(struct pair_table *whole, struct pair_table *part, struct pair_room *room,
                      const struct pair_sink *sink)
{
    if (part->count > whole->count)
        SWAP(*whole, *part);
    room->held -= part->count;
    part->count = 0;

    struct pair pairs[PAIRS_AT_ONCE];
    size_t count = 0;
    for (uint32_t pass = 0; pass < MERGE_PASSES; pass++) {
        for (uint32_t i = pass; i < part->bucket_count; i += MERGE_PASSES) {
            for (int way = 0; way < PAIR_TABLE_WAYS; way++) {
                struct pair pair = pair_in(&part->buckets[i], way);
                pair.count = with_carry(part, &pair, pair.count);
                pairs[count] = pair;
                count += pair.count != 0;
            }
            if (count + PAIR_TABLE_WAYS > PAIRS_AT_ONCE) {
                pair_table_add(whole, room, pairs, count, sink);
                count = 0;
            }
        }
    }
    pair_table_add(whole, room, pairs, count, sink);
    pair_table_clear(part, room);
}

uint64_t pair_table_find(const struct pair_table *table, const struct pair *pair)
{
    const uint32_t *count = table->count ? count_of(table, home_of(table, pair), pair) : NULL;
    return count ? with_carry(table, pair, *count) : 0;
}

bool pair_table_next(const struct pair_table *table, size_t *cursor, uint64_t least,
                     struct pair *pair)
{
    uint32_t floor = MIN(least, SATURATED - 1);
    int way = *cursor % PAIR_TABLE_WAYS;
    for (size_t i = *cursor / PAIR_TABLE_WAYS; i < table->bucket_count; i++, way = 0) {
        for (const struct pair_bucket *bucket = &table->buckets[i]; way < PAIR_TABLE_WAYS; way++) {
            if (bucket->counts[way] <= floor)
                continue;
            *pair = pair_in(bucket, way);
            pair->count = with_carry(table, pair, pair->count);
            *cursor = i * PAIR_TABLE_WAYS + way + 1;
            if (pair->count > least)
                return true;
        }
    }
    return false;
}

void pair_table_clear(struct pair_table *table, struct pair_room *room)
{
    room->held -= table->count;
    g_free(table->memory);
    flat_map_clear(&table->carries);
    *table = (struct pair_table){0};
}
