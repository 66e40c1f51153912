#include "collector/model/counts/series.h"

#include "collector/model/base/self_stats.h"

enum {
    LENGTH_SHIFT = 59, /* in the key of the evicted context */
    MOST_REMEMBERED = 3 << 16,
    PAIRS_AT_ONCE = 1024,
};

_Static_assert(CONTEXT_TREE_MAX_SITES <= 1 << (LENGTH_SHIFT - 32) &&
                   SERIES_STRETCH <= 1 << (64 - LENGTH_SHIFT),
               "a length must fit beside a site");

static uint64_t first_key(const struct series *series)
{
    return context_key(series->evicted) | (uint64_t)(series->length - 1) << LENGTH_SHIFT;
}

void series_spell_out(const struct flat_map *seen, struct attribution *into, enum level level)
{
    struct pair pairs[PAIRS_AT_ONCE];
    size_t count = 0;
    for (const struct flat_map_entry *entry = NULL; (entry = flat_map_next(seen, entry));) {
        struct pair pair = {context_of_key(entry->first % (UINT64_C(1) << LENGTH_SHIFT)),
                            context_of_key(entry->second), entry->value};
        for (uint64_t i = 0; i <= entry->first >> LENGTH_SHIFT; i++) {
            pairs[count++] = pair;
            pair.evicted.site++;
            pair.incoming.site++;
        }
        if (count + SERIES_STRETCH > PAIRS_AT_ONCE) {
            attribution_add_pairs(into, level, pairs, count);
            count = 0;
        }
    }
    attribution_add_pairs(into, level, pairs, count);
}

static void settle_level(struct attribution *attribution, enum level level)
{
    series_spell_out(&attribution->pairs[level].series, attribution, level);
    flat_map_clear(&attribution->pairs[level].series);
}

void series_settle(struct attribution *attribution)
{
    for (int level = 0; level < CACHE_LEVELS; level++)
        settle_level(attribution, level);
}

void series_add(struct attribution *attribution, enum level level, const struct series *series,
                size_t count)
{
    struct flat_map *seen = &attribution->pairs[level].series;
    if (seen->count + count > MOST_REMEMBERED) {
        settle_level(attribution, level);
        flat_map_reserve(seen, MOST_REMEMBERED);
    }
    for (size_t i = 0; i < count; i++)
        flat_map_prefetch(seen, first_key(&series[i]), context_key(series[i].incoming));
    for (size_t i = 0; i < count; i++) {
        uint64_t first = first_key(&series[i]), second = context_key(series[i].incoming);
        uint64_t *sightings = flat_map_find(seen, first, second);
        if (sightings) {
            ++*sightings;
            SELF_COUNT(series_repeated, 1);
        } else {
            flat_map_insert(seen, first, second, 1);
        }
    }
}
