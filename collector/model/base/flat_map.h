/*
 * A hash table from two 64-bit words to one that is not zero. Unlike GHashTable it holds keys in
 * place and can be prefetched, which millions of look-ups need.
 * All zero is an empty table.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "collector/model/base/compiler.h"

struct flat_map_entry {
    uint64_t first;
    uint64_t second;
    uint64_t value; /* 0 in a free entry */
};

struct flat_map {
    struct flat_map_entry *entries;
    size_t size; /* 0 or a power of two */
    size_t count;
};

static inline uint32_t flat_map_hash(uint64_t first, uint64_t second)
{
    uint64_t hash = first * 0x9e3779b97f4a7c15U + second * 0xc2b2ae3d27d4eb4fU;
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93U >> 32;
}

static inline size_t flat_map_home(const struct flat_map *map, uint64_t first, uint64_t second)
{
    return flat_map_hash(first, second) & (map->size - 1);
}

/* Always inlined: GCC drops a call to a function that does nothing but prefetch. */
INLINED void flat_map_prefetch(const struct flat_map *map, uint64_t first, uint64_t second)
{
    if (!map->size)
        return;
    const char *home = (const char *)&map->entries[flat_map_home(map, first, second)];
    __builtin_prefetch(home);
    __builtin_prefetch(home + 2 * sizeof *map->entries - 1);
}

/* The key's value, or NULL. */
static inline uint64_t *flat_map_find(const struct flat_map *map, uint64_t first, uint64_t second)
{
    if (!map->size)
        return NULL;
    for (size_t i = flat_map_home(map, first, second);; i = (i + 1) & (map->size - 1)) {
        struct flat_map_entry *entry = &map->entries[i];
        if (!entry->value)
            return NULL;
        if (entry->first == first && entry->second == second)
            return &entry->value;
    }
}

/* The key must be new. */
void flat_map_insert(struct flat_map *map, uint64_t first, uint64_t second, uint64_t value);

/* Adds to the key's value, which starts at 0. */
void flat_map_add(struct flat_map *map, uint64_t first, uint64_t second, uint64_t amount);

/*
 * Makes room for `count` entries in all. Do this before inserting keys in the order of another map:
 * they come sorted by their hash, and would pile up at one end of a map that is still too small.
 */
void flat_map_reserve(struct flat_map *map, size_t count);

/* Adds the values of `part` to `whole`, and empties `part`. Keys past the first `most` are lost. */
void flat_map_merge(struct flat_map *whole, struct flat_map *part, size_t most);

/* The entry after `entry`, the first one for NULL, and NULL after the last. */
const struct flat_map_entry *flat_map_next(const struct flat_map *map,
                                           const struct flat_map_entry *entry);

void flat_map_clear(struct flat_map *map);
