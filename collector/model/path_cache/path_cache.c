#include "collector/model/path_cache/path_cache.h"

#include "collector/model/base/self_stats.h"
#include "collector/model/path_cache/path.h"

enum {
    FEWEST_BUCKETS = 1 << 8,
    MOST_BUCKETS = 1 << 18,
    /* An entry with a path, or whose words cannot have one. */
    DECIDED = UINT16_MAX,
};

void path_cache_init(struct path_cache *cache, struct simulator *simulator,
                     struct path_budget *budget)
{
    *cache = (struct path_cache){.simulator = simulator, .budget = budget};
    budget->caches = g_slist_prepend(budget->caches, cache);
}

void path_cache_flush_runs(struct path_cache *cache)
{
    batch_queue_wait(cache->simulator->batches);
    for (struct path *path = cache->pending; path; path = path->next_pending)
        path_flush_runs(path, cache->simulator);
    cache->pending = NULL;
}

void path_cache_empty(struct path_cache *cache)
{
    path_cache_flush_runs(cache);
    g_free(cache->memory);
    arena_clear(&cache->path_memory.paths);
    arena_clear(&cache->path_memory.touches);
    *cache = (struct path_cache){.simulator = cache->simulator, .budget = cache->budget};
}

void path_cache_clear(struct path_cache *cache)
{
    path_cache_empty(cache);
    cache->budget->caches = g_slist_remove(cache->budget->caches, cache);
}

static struct path_cache_entry *least_seen(const struct path_cache *cache, uint32_t tag)
{
    struct path_cache_entry *entries = path_cache_bucket(cache, tag)->entries;
    unsigned least = UINT32_MAX;
    for (unsigned way = 0; way < PATH_CACHE_WAYS; way++)
        least = MIN(least, entries[way].sightings * PATH_CACHE_WAYS + way);
    return &entries[least % PATH_CACHE_WAYS];
}

static void grow(struct path_cache *cache)
{
    void *old_memory = cache->memory;
    const struct path_cache_bucket *old = cache->buckets;
    uint32_t old_count = cache->bucket_count;

    cache->bucket_count = MAX(2 * old_count, FEWEST_BUCKETS);
    cache->memory = memory_scattered((cache->bucket_count + 1) * sizeof *old);
    cache->buckets = memory_align(cache->memory);
    cache->crowding = 0;
    for (uint32_t i = 0; i < old_count; i++)
        for (const struct path_cache_entry *entry = old[i].entries;
             entry < old[i].entries + PATH_CACHE_WAYS; entry++)
            if (entry->sightings)
                *least_seen(cache, entry->tag) = *entry;
    g_free(old_memory);
}

static size_t bytes_of(const struct path_cache *cache)
{
    return cache->path_memory.paths.bytes + cache->path_memory.touches.bytes +
           cache->bucket_count * sizeof *cache->buckets;
}

/* Starting over is rare, and costs only the time to learn the paths that are still in use. */
static void keep_within_limit(struct path_budget *budget, struct simulator *running)
{
    size_t bytes = 0;
    for (const GSList *link = budget->caches; link; link = link->next)
        bytes += bytes_of(link->data);
    if (bytes > budget->bytes)
        simulator_flush_accesses(running); /* its batch lists touches that are about to go */
    for (const GSList *link = budget->caches; link && bytes > budget->bytes; link = link->next) {
        path_cache_empty(link->data);
        SELF_COUNT(path_caches_emptied, 1);
    }
    budget->grew = false;
}

void path_cache_make_room(struct path_cache *cache)
{
    if (cache->budget->grew)
        keep_within_limit(cache->budget, cache->simulator);
    if (cache->crowding >= cache->bucket_count / 2 && cache->bucket_count < MOST_BUCKETS)
        grow(cache);
}

/* A long path costs more to build and to keep, and gains less over its pieces. */
static unsigned sightings_for(const struct path_cache *cache, size_t words)
{
    return words == 1 ? 2 : MIN(8 + words, cache->budget->most_sightings);
}

static void build(struct path_cache *cache, struct path_cache_entry *entry, const uint32_t *words,
                  size_t count)
{
    size_t before = bytes_of(cache);
    entry->sightings = DECIDED;
    entry->path = path_build(cache->simulator, &cache->path_memory, words, count);
    entry->bytes = entry->path ? MIN(path_hot_bytes(entry->path), UINT16_MAX) : 0;
    cache->budget->grew |= bytes_of(cache) != before;
}

struct path_cache_entry path_cache_sight(struct path_cache *cache, struct path_cache_entry *entry,
                                         const uint32_t *words, size_t count, uint32_t tag)
{
    if (!entry) {
        entry = least_seen(cache, tag);
        cache->crowding += entry->sightings > 0;
        *entry = (struct path_cache_entry){.tag = tag};
    }
    if (entry->sightings != DECIDED && ++entry->sightings >= sightings_for(cache, count))
        build(cache, entry, words, count);
    return *entry;
}

void path_cache_forget(struct path_cache *cache, uint32_t tag, const struct path *path)
{
    struct path_cache_entry *entry = path_cache_entry_with(cache, tag);
    if (entry && entry->path == path)
        *entry = (struct path_cache_entry){0};
    SELF_COUNT(paths_stale, 1);
}
