#include "collector/model/counts/attribution.h"

#include <string.h>

enum {
    /* Misses come in batches, so that each one's cache misses overlap those of the next few. */
    PREFETCH_AHEAD = 12,
};

struct costs *attribution_add_chunk(struct attribution *attribution, struct cost_array *array,
                                    uint32_t chunk)
{
    size_t size = COSTS_PER_CHUNK * sizeof(struct costs);
    RESERVE(array->chunks, array->capacity, chunk + 1);
    array->chunks[chunk] = memset(arena_take(&attribution->arena, size), 0, size);
    return array->chunks[chunk];
}

struct costs attribution_read(const struct cost_array *array, uint32_t id)
{
    uint32_t chunk = id / COSTS_PER_CHUNK;
    if (chunk >= array->capacity || !array->chunks[chunk])
        return (struct costs){0};
    return array->chunks[chunk][id % COSTS_PER_CHUNK];
}

void attribution_charge(struct attribution *attribution, enum level level,
                        const struct miss *misses, size_t count)
{
    for (const struct miss *miss = misses; miss < misses + count; miss++) {
        struct costs *site =
            attribution_costs(attribution, &attribution->sites, miss->incoming.site);
        struct costs *scope =
            attribution_costs(attribution, &attribution->scopes, miss->incoming.scope);
        site->misses[level]++;
        scope->misses[level]++;
        if (level == LEVEL_L1I) {
            site->l1i_misses[miss->kind]++;
            scope->l1i_misses[miss->kind]++;
        }
    }
}

void attribution_charge_code_misses(struct attribution *attribution, const struct context *misses,
                                    size_t count)
{
    for (const struct context *miss = misses; miss < misses + count; miss++) {
        attribution_costs(attribution, &attribution->sites, miss->site)->code_misses++;
        attribution_costs(attribution, &attribution->scopes, miss->scope)->code_misses++;
    }
}

/* Adds to a pair, which may be new only while the level holds fewer than `most`. */
INLINED bool add_within(struct attribution *attribution, enum level level, const struct pair *pair,
                        size_t most)
{
    uint64_t evicted = context_key(pair->evicted);
    uint64_t incoming = context_key(pair->incoming);
    uint64_t *count = flat_map_find(&attribution->pairs[level], evicted, incoming);
    if (count) {
        *count += pair->count;
        return true;
    }
    if (attribution->budget->held[level] >= most)
        return false;
    attribution->budget->held[level]++;
    flat_map_insert(&attribution->pairs[level], evicted, incoming, pair->count);
    return true;
}

INLINED void add_pair(struct attribution *attribution, enum level level, struct pair pair)
{
    size_t limit = attribution->budget->limit;
    if (add_within(attribution, level, &pair, limit))
        return;
    attribution->pairs_folded |= limit > 0;
    pair.evicted.scope = pair.incoming.scope = NO_SCOPE;
    add_within(attribution, level, &pair, 2 * limit);
}

void attribution_add_pairs(struct attribution *attribution, enum level level,
                           const struct miss *misses, size_t count)
{
    for (size_t i = 0; i < count + PREFETCH_AHEAD; i++) {
        if (i < count)
            flat_map_prefetch(&attribution->pairs[level], context_key(misses[i].evicted),
                              context_key(misses[i].incoming));
        if (i < PREFETCH_AHEAD)
            continue;
        const struct miss *miss = &misses[i - PREFETCH_AHEAD];
        if (miss->evicted.site != NO_SITE)
            add_pair(attribution, level, (struct pair){miss->evicted, miss->incoming, 1});
    }
}

void attribution_count_pairs(struct attribution *attribution, enum level level,
                             const struct pair *pairs, size_t count)
{
    const struct flat_map *map = &attribution->pairs[level];
    bool folding = attribution->budget->held[level] >= attribution->budget->limit;
    for (size_t i = 0; i < count + PREFETCH_AHEAD; i++) {
        if (i < count) {
            struct context evicted = pairs[i].evicted, incoming = pairs[i].incoming;
            flat_map_prefetch_far(map, context_key(evicted), context_key(incoming));
            if (folding && incoming.scope != NO_SCOPE)
                flat_map_prefetch_far(map, context_key((struct context){NO_SCOPE, evicted.site}),
                                      context_key((struct context){NO_SCOPE, incoming.site}));
        }
        if (i >= PREFETCH_AHEAD)
            add_pair(attribution, level, pairs[i - PREFETCH_AHEAD]);
    }
}

static uint64_t ends_of(const struct edge *edge)
{
    return edge->from | (uint64_t)edge->to << 32;
}

void attribution_add_edge(struct attribution *attribution, const struct edge *edge)
{
    if (edge->kind == BLOCK_FALLS)
        return;
    uint64_t *known = flat_map_find(&attribution->edges, ends_of(edge), edge->kind);
    if (known)
        *known += edge->count;
    else if (attribution->edges.count < ATTRIBUTION_MAX_EDGES)
        flat_map_insert(&attribution->edges, ends_of(edge), edge->kind, edge->count);
}

void attribution_add_edges(struct attribution *attribution, const struct edge *edges, size_t count)
{
    for (size_t i = 0; i < count + PREFETCH_AHEAD; i++) {
        if (i < count)
            flat_map_prefetch(&attribution->edges, ends_of(&edges[i]), edges[i].kind);
        if (i >= PREFETCH_AHEAD)
            attribution_add_edge(attribution, &edges[i - PREFETCH_AHEAD]);
    }
}

static void merge_costs(struct attribution *whole, struct cost_array *into,
                        const struct cost_array *from)
{
    for (uint32_t chunk = 0; chunk < from->capacity; chunk++) {
        if (!from->chunks[chunk])
            continue;
        struct costs *sums = attribution_costs(whole, into, chunk * COSTS_PER_CHUNK);
        for (uint32_t i = 0; i < COSTS_PER_CHUNK; i++)
            costs_add(&sums[i], &from->chunks[chunk][i]);
    }
}

void attribution_merge(struct attribution *whole, struct attribution *part)
{
    /* Merge the smaller into the larger. For one process with no dumps, that moves nothing. */
    if (part->arena.bytes > whole->arena.bytes) {
        struct attribution larger = *part;
        *part = *whole;
        *whole = larger;
    }
    merge_costs(whole, &whole->sites, &part->sites);
    merge_costs(whole, &whole->scopes, &part->scopes);
    /* Pairs that are held already need no more of the budget, so none loses its chains here. */
    for (int level = 0; level < LEVELS; level++) {
        whole->budget->held[level] -= whole->pairs[level].count + part->pairs[level].count;
        flat_map_merge(&whole->pairs[level], &part->pairs[level], SIZE_MAX);
        whole->budget->held[level] += whole->pairs[level].count;
    }
    whole->pairs_folded |= part->pairs_folded;
    flat_map_merge(&whole->edges, &part->edges, ATTRIBUTION_MAX_EDGES);
    attribution_clear(part);
}

void attribution_clear(struct attribution *attribution)
{
    g_free(attribution->sites.chunks);
    g_free(attribution->scopes.chunks);
    arena_clear(&attribution->arena);
    for (int level = 0; level < LEVELS; level++) {
        attribution->budget->held[level] -= attribution->pairs[level].count;
        flat_map_clear(&attribution->pairs[level]);
    }
    for (int level = 0; level < CACHE_LEVELS; level++) {
        flat_map_clear(&attribution->series[level]);
        pair_filter_clear(&attribution->filters[level]);
    }
    flat_map_clear(&attribution->edges);
    *attribution = (struct attribution){.budget = attribution->budget};
}
