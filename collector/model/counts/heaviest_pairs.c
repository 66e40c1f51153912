/*
 * The tables hold millions of pairs, and a snapshot is taken every second. But if `top` pairs are
 * known to have a count of c, a heavier one has more than c / n in at least one of the n tables. So
 * one scan picks out the few pairs that do, and only those are summed.
 */
#include "collector/model/counts/heaviest_pairs.h"

/* Keeps the `top` heaviest pairs in order. Returns the last one's count if there are that many. */
static uint64_t offer(GArray *heaviest, struct pair pair, uint32_t top)
{
    guint at = heaviest->len;
    while (at && g_array_index(heaviest, struct pair, at - 1).count < pair.count)
        at--;
    if (at < top)
        g_array_insert_val(heaviest, at, pair);
    if (heaviest->len < top)
        return 0;
    return g_array_index(g_array_set_size(heaviest, top), struct pair, top - 1).count;
}

struct candidates {
    GArray *pairs;         /* struct pair, with the sum so far as its count */
    struct flat_map index; /* a pair -> its index in `pairs`, + 1 */
};

static uint64_t *index_of(const struct candidates *candidates, const struct pair *pair)
{
    return flat_map_find(&candidates->index, context_key(pair->evicted),
                         context_key(pair->incoming));
}

/* The pairs that may be among the heaviest, with counts of 0. */
static struct candidates find_candidates(const GPtrArray *tables, uint32_t top)
{
    struct candidates candidates = {.pairs = g_array_new(false, false, sizeof(struct pair))};
    g_autoptr(GArray) heaviest = g_array_new(false, false, sizeof(struct pair));
    uint64_t least = 0;
    for (guint i = 0; i < tables->len; i++) {
        g_array_set_size(heaviest, 0); /* within one table, the pairs are distinct */
        struct pair pair;
        for (size_t cursor = 0; pair_table_next(tables->pdata[i], &cursor, least, &pair);) {
            uint64_t share = offer(heaviest, pair, top) / tables->len;
            least = MAX(least, share);
            pair.count = 0;
            if (!index_of(&candidates, &pair))
                flat_map_insert(&candidates.index, context_key(pair.evicted),
                                context_key(pair.incoming),
                                g_array_append_val(candidates.pairs, pair)->len);
        }
    }
    return candidates;
}

/* Goes through whichever of the two is smaller. */
static void add_counts(const struct candidates *candidates, const struct pair_table *table)
{
    struct pair *sums = (struct pair *)candidates->pairs->data;
    if (candidates->pairs->len < table->count) {
        for (guint i = 0; i < candidates->pairs->len; i++)
            sums[i].count += pair_table_find(table, &sums[i]);
        return;
    }
    struct pair pair;
    for (size_t cursor = 0; pair_table_next(table, &cursor, 0, &pair);) {
        const uint64_t *index = index_of(candidates, &pair);
        if (index)
            sums[*index - 1].count += pair.count;
    }
}

void heaviest_pairs_find(GArray *heaviest, const GPtrArray *tables, uint32_t top)
{
    g_array_set_size(heaviest, 0);
    if (!top)
        return;
    struct candidates candidates = find_candidates(tables, top);
    for (guint i = 0; i < tables->len; i++)
        add_counts(&candidates, tables->pdata[i]);
    for (guint i = 0; i < candidates.pairs->len; i++)
        offer(heaviest, g_array_index(candidates.pairs, struct pair, i), top);
    g_array_unref(candidates.pairs);
    flat_map_clear(&candidates.index);
}
