#include "collector/model/base/flat_map.h"

#include <stdbool.h>

#include "collector/model/base/memory.h"

enum {
    FIRST_SIZE = 64,
};

static void put(struct flat_map *map, const struct flat_map_entry *entry)
{
    size_t i = flat_map_home(map, entry->first, entry->second);
    while (map->entries[i].value)
        i = (i + 1) & (map->size - 1);
    map->entries[i] = *entry;
    map->count++;
}

static bool has_room(const struct flat_map *map, size_t count)
{
    return count * 4 <= map->size * 3;
}

void flat_map_reserve(struct flat_map *map, size_t count)
{
    if (has_room(map, count))
        return;
    struct flat_map larger = {.size = FIRST_SIZE};
    while (!has_room(&larger, count))
        larger.size *= 2;
    larger.entries = memory_scattered(larger.size * sizeof *larger.entries);
    for (const struct flat_map_entry *entry = NULL; (entry = flat_map_next(map, entry));)
        put(&larger, entry);
    flat_map_clear(map);
    *map = larger;
}

void flat_map_insert(struct flat_map *map, uint64_t first, uint64_t second, uint64_t value)
{
    if (!has_room(map, map->count + 1))
        flat_map_reserve(map, map->count + 1);
    put(map, &(struct flat_map_entry){first, second, value});
}

void flat_map_add(struct flat_map *map, uint64_t first, uint64_t second, uint64_t amount)
{
    uint64_t *known = flat_map_find(map, first, second);
    if (known)
        *known += amount;
    else
        flat_map_insert(map, first, second, amount);
}

void flat_map_merge(struct flat_map *whole, struct flat_map *part, size_t most)
{
    if (part->count > whole->count)
        SWAP(*whole, *part);
    /* Known keys go first, which tells how much room the rest needs. `part` is not searched again.
     */
    for (size_t i = 0; i < part->size; i++) {
        struct flat_map_entry *entry = &part->entries[i];
        uint64_t *known = entry->value ? flat_map_find(whole, entry->first, entry->second) : NULL;
        if (known) {
            *known += entry->value;
            entry->value = 0;
            part->count--;
        }
    }
    flat_map_reserve(whole, whole->count + part->count);
    for (const struct flat_map_entry *entry = NULL;
         part->count && whole->count < most && (entry = flat_map_next(part, entry));)
        put(whole, entry);
    flat_map_clear(part);
}

const struct flat_map_entry *flat_map_next(const struct flat_map *map,
                                           const struct flat_map_entry *entry)
{
    for (size_t i = entry ? (size_t)(entry - map->entries) + 1 : 0; i < map->size; i++)
        if (map->entries[i].value)
            return &map->entries[i];
    return NULL;
}

void flat_map_clear(struct flat_map *map)
{
    g_free(map->entries);
    *map = (struct flat_map){0};
}
