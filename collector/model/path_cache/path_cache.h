/*
 * The paths that an image has worked out, and how often other pieces of its stream have been seen.
 *
 * It is a cache with one cache line for each bucket, so a look-up costs at most one miss. A piece
 * that finds its bucket full takes the place of the one seen least. Entries match by part of their
 * hash: the caller compares a path's words before it runs it.
 */
#pragma once

#include "collector/model/plain/simulator.h"

struct path;

enum {
    PATH_CACHE_WAYS = 4,
};

struct path_cache_entry {
    struct path *path; /* or NULL */
    uint32_t tag;
    uint16_t bytes; /* that a run of the path reads */
    uint16_t sightings;
};

struct path_cache_bucket {
    struct path_cache_entry entries[PATH_CACHE_WAYS];
};

/* Shared by the path caches of all images. */
struct path_budget {
    size_t bytes; /* past this, all the caches are emptied */
    unsigned most_sightings;
    bool grew; /* some cache has taken memory since `bytes` was last checked */
    GSList *caches;
};

struct path_memory {
    struct arena paths;
    struct arena touches;
};

struct path_cache {
    struct simulator *simulator;
    struct path_budget *budget;
    void *memory;
    struct path_cache_bucket *buckets; /* in `memory`, aligned */
    uint32_t bucket_count;
    size_t crowding; /* signs that it is too small, since it last grew */
    struct path_memory path_memory;
    struct path *pending; /* those with runs to flush */
};

void path_cache_init(struct path_cache *cache, struct simulator *simulator,
                     struct path_budget *budget);
void path_cache_clear(struct path_cache *cache);

/* Waits for the batches that were handed over, and moves the paths' runs into the interval. */
void path_cache_flush_runs(struct path_cache *cache);

/* Flushes the runs, and drops every path. */
void path_cache_empty(struct path_cache *cache);

/* Grows or empties the cache, as needed. Call it before look-ups, which never free a path. */
void path_cache_make_room(struct path_cache *cache);

/* The tag also chooses the bucket, so that growing needs no more of the hash. */
INLINED struct path_cache_bucket *path_cache_bucket(const struct path_cache *cache, uint32_t tag)
{
    return &cache->buckets[tag & (cache->bucket_count - 1)];
}

INLINED struct path_cache_entry *path_cache_entry_with(const struct path_cache *cache, uint32_t tag)
{
    struct path_cache_entry *entries = path_cache_bucket(cache, tag)->entries;
    unsigned matches = 0;
#pragma GCC unroll 4
    for (unsigned way = 0; way < PATH_CACHE_WAYS; way++)
        matches |= (unsigned)(entries[way].tag == tag) << way;
    return matches ? &entries[__builtin_ctz(matches)] : NULL;
}

/* Counts a sighting of a piece with no path, and builds one if it has been seen often enough. */
struct path_cache_entry path_cache_sight(struct path_cache *cache, struct path_cache_entry *entry,
                                         const uint32_t *words, size_t count, uint32_t tag);

/* Drops a path whose atoms have been split. */
void path_cache_forget(struct path_cache *cache, uint32_t tag, const struct path *path);
