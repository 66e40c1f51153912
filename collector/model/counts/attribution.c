#include "collector/model/counts/attribution.h"

enum {
    /* Edges come in batches, so that each one's cache misses overlap those of the next few. */
    PREFETCH_AHEAD = 12,
};

struct level_of {
    struct attribution *attribution;
    enum level level;
};

void pair_budget_init(struct pair_budget *budget, const struct context_tree *tree, uint32_t limit)
{
    budget->tree = tree;
    for (int level = 0; level < LEVELS; level++)
        for (int kind = 0; kind < PAIR_KINDS; kind++)
            budget->rooms[level][kind] = (struct pair_room){.limit = limit};
}

static void leave_unlisted(G_GNUC_UNUSED void *data, G_GNUC_UNUSED struct pair *pairs,
                           G_GNUC_UNUSED size_t count)
{
}

static const struct pair_sink unlisted = {leave_unlisted, NULL};

static void keep_functions(void *data, struct pair *pairs, size_t count)
{
    const struct level_of *of = data;
    struct pair_budget *budget = of->attribution->budget;
    struct level_pairs *own = &of->attribution->pairs[of->level];
    const uint32_t *leaders = budget->tree->leaders;
    for (struct pair *pair = pairs; pair < pairs + count; pair++) {
        pair->evicted = (struct context){NO_SCOPE, leaders[pair->evicted.site]};
        pair->incoming = (struct context){NO_SCOPE, leaders[pair->incoming.site]};
    }
    own->folded = true;
    pair_table_add(&own->tables[PAIRS_OF_FUNCTIONS], &budget->rooms[of->level][PAIRS_OF_FUNCTIONS],
                   pairs, count, &unlisted);
}

void attribution_add_pairs(struct attribution *attribution, enum level level,
                           const struct pair *pairs, size_t count)
{
    struct pair_room *room = &attribution->budget->rooms[level][PAIRS_OF_CONTEXTS];
    struct pair_sink sink = {keep_functions, &(struct level_of){attribution, level}};
    if (room->limit)
        pair_table_add(&attribution->pairs[level].tables[PAIRS_OF_CONTEXTS], room, pairs, count,
                       &sink);
}

void attribution_list_pairs(const struct attribution *attribution, enum level level, GArray *pairs)
{
    const struct pair_table *tables = attribution->pairs[level].tables;
    guint at = pairs->len;
    g_array_set_size(pairs,
                     at + tables[PAIRS_OF_CONTEXTS].count + tables[PAIRS_OF_FUNCTIONS].count);
    for (int kind = 0; kind < PAIR_KINDS; kind++) {
        struct pair pair;
        for (size_t cursor = 0; pair_table_next(&tables[kind], &cursor, 0, &pair);)
            g_array_index(pairs, struct pair, at++) = pair;
    }
}

static void clear_tables(struct attribution *attribution, enum level level)
{
    for (int kind = 0; kind < PAIR_KINDS; kind++)
        pair_table_clear(&attribution->pairs[level].tables[kind],
                         &attribution->budget->rooms[level][kind]);
}

void attribution_move_pairs(struct attribution *attribution, enum level level, GArray *pairs)
{
    attribution_list_pairs(attribution, level, pairs);
    clear_tables(attribution, level);
}

bool attribution_has_folded_pairs(const struct attribution *attribution)
{
    bool folded = false;
    for (int level = 0; level < LEVELS; level++)
        folded |= attribution->pairs[level].folded;
    return folded;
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

void attribution_merge(struct attribution *whole, struct attribution *part)
{
    cost_array_merge(&whole->sites, &part->sites);
    cost_array_merge(&whole->scopes, &part->scopes);
    for (int level = 0; level < LEVELS; level++) {
        struct level_pairs *sums = &whole->pairs[level], *own = &part->pairs[level];
        struct pair_room *rooms = whole->budget->rooms[level];
        struct pair_sink folding = {keep_functions, &(struct level_of){whole, level}};
        for (int kind = PAIR_KINDS; kind-- > 0;)
            pair_table_merge(&sums->tables[kind], &own->tables[kind], &rooms[kind],
                             kind == PAIRS_OF_CONTEXTS ? &folding : &unlisted);
        sums->folded |= own->folded;
    }
    flat_map_merge(&whole->edges, &part->edges, ATTRIBUTION_MAX_EDGES);
    attribution_clear(part);
}

void attribution_clear(struct attribution *attribution)
{
    cost_array_clear(&attribution->sites);
    cost_array_clear(&attribution->scopes);
    for (int level = 0; level < LEVELS; level++) {
        struct level_pairs *own = &attribution->pairs[level];
        clear_tables(attribution, level);
        flat_map_clear(&own->series);
        own->folded = false;
    }
    flat_map_clear(&attribution->edges);
}
