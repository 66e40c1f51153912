#include "collector/model/counts/series.h"

#include "collector/model/base/self_stats.h"
#include "collector/model/code/context_tree.h"

enum {
    LENGTH_SHIFT = 59, /* in the key of the evicted context */
    MOST_REMEMBERED = 3 << 16,
    PAIRS_AT_ONCE = 1024,
};

_Static_assert(CONTEXT_TREE_MAX_SITES <= 1 << (LENGTH_SHIFT - 32) &&
                   PAIR_FILTER_STRETCH <= 1 << (64 - LENGTH_SHIFT),
               "a length must fit beside a site");

/* Pairs on their way to one level's table. */
struct pending {
    struct attribution *attribution;
    enum level level;
    size_t count;
    struct pair pairs[PAIRS_AT_ONCE];
};

static void start_pending(struct pending *pending, struct attribution *attribution,
                          enum level level)
{
    pending->attribution = attribution;
    pending->level = level;
    pending->count = 0;
}

static void flush_pending(struct pending *pending)
{
    attribution_count_pairs(pending->attribution, pending->level, pending->pairs, pending->count);
    pending->count = 0;
}

static void spell_out(struct pending *pending, struct series series, uint64_t count)
{
    if (pending->count + series.length > PAIRS_AT_ONCE)
        flush_pending(pending);
    for (uint32_t i = 0; i < series.length; i++, series.evicted.site++, series.incoming.site++)
        pending->pairs[pending->count++] = (struct pair){series.evicted, series.incoming, count};
}

static uint64_t first_key(const struct series *series)
{
    return context_key(series->evicted) | (uint64_t)(series->length - 1) << LENGTH_SHIFT;
}

static void settle_level(struct pending *pending)
{
    struct flat_map *seen = &pending->attribution->series[pending->level];
    for (const struct flat_map_entry *entry = NULL; (entry = flat_map_next(seen, entry));) {
        struct series series = {context_of_key(entry->first % (UINT64_C(1) << LENGTH_SHIFT)),
                                context_of_key(entry->second), (entry->first >> LENGTH_SHIFT) + 1};
        if (entry->value > 1)
            spell_out(pending, series, entry->value - 1);
    }
    flush_pending(pending);
    flat_map_clear(seen);
}

void series_settle(struct attribution *attribution)
{
    struct pending pending;
    for (int level = 0; level < CACHE_LEVELS; level++) {
        start_pending(&pending, attribution, level);
        settle_level(&pending);
    }
}

/* Keeps those parts of the series that a full table may have, with their chains or without. */
VECTORISED static size_t keep_known(struct attribution *attribution, enum level level,
                                    struct series *series, size_t count)
{
    const struct pair_filter *filter = &attribution->filters[level];
    uint64_t chained[SERIES_AT_ONCE], bare[SERIES_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        chained[i] = pair_filter_hash(series[i].evicted, series[i].incoming);
        bare[i] = pair_filter_hash((struct context){NO_SCOPE, series[i].evicted.site},
                                   (struct context){NO_SCOPE, series[i].incoming.site});
        __builtin_prefetch(pair_filter_word(filter, chained[i]));
        __builtin_prefetch(pair_filter_word(filter, bare[i]));
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct series known = series[i];
        unsigned place = known.incoming.site % PAIR_FILTER_STRETCH;
        uint32_t all = UINT32_MAX >> (PAIR_FILTER_STRETCH - known.length);
        uint32_t with_chains = pair_filter_test(filter, chained[i]) >> place & all;
        uint32_t found = with_chains | (pair_filter_test(filter, bare[i]) >> place & all);
        attribution->pairs_folded |= with_chains != all;
        if (!found)
            continue;
        if (!with_chains)
            known.evicted.scope = known.incoming.scope = NO_SCOPE;
        unsigned first = __builtin_ctz(found);
        known.evicted.site += first;
        known.incoming.site += first;
        known.length = g_bit_storage(found) - first;
        series[kept++] = known;
    }
    SELF_COUNT(series_ruled_out, count - kept);
    return kept;
}

void series_add(struct attribution *attribution, enum level level, struct series *series,
                size_t count)
{
    if (count && attribution_is_full(attribution, level) &&
        pair_filter_update(&attribution->filters[level], &attribution->pairs[level], count))
        count = keep_known(attribution, level, series, count);

    struct pending pending;
    start_pending(&pending, attribution, level);
    struct flat_map *seen = &attribution->series[level];
    if (seen->count + count > MOST_REMEMBERED) {
        settle_level(&pending);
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
            spell_out(&pending, series[i], 1);
        }
    }
    flush_pending(&pending);
}
