#include "collector/model/counts/pair_filter.h"

#include "collector/model/base/memory.h"

enum {
    ENTRIES_PER_WORD = 4,
    ENTRIES_PER_LOOK_UP = 4, /* filtering that many takes about as long as a series' look-ups */
};

bool pair_filter_update(struct pair_filter *filter, const struct flat_map *map, size_t look_ups)
{
    if (filter->words && filter->pairs == map->count)
        return true;
    filter->waited += look_ups;
    if (filter->waited < map->size / ENTRIES_PER_LOOK_UP)
        return false;

    size_t words = MAX(map->size / ENTRIES_PER_WORD, 1);
    g_free(filter->words);
    *filter = (struct pair_filter){
        .words = memory_scattered(words * sizeof *filter->words),
        .mask = words - 1,
        .pairs = map->count,
    };
    for (const struct flat_map_entry *entry = NULL; (entry = flat_map_next(map, entry));) {
        struct context incoming = context_of_key(entry->second);
        uint64_t hash = pair_filter_hash(context_of_key(entry->first), incoming);
        for (int bit = 0; bit < 3; bit++)
            *pair_filter_word(filter, hash) |=
                UINT64_C(1) << (incoming.site % PAIR_FILTER_STRETCH + pair_filter_turn(hash, bit)) %
                                   64;
    }
    return true;
}

void pair_filter_clear(struct pair_filter *filter)
{
    g_free(filter->words);
    *filter = (struct pair_filter){0};
}
