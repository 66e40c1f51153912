#include "collector/model/ledger.h"

#include <string.h>

enum {
    /* Misses come in batches, so that each one's cache misses overlap those of the next few. */
    PREFETCH_AHEAD = 12,
};

struct costs *ledger_add_chunk(struct ledger *ledger, struct cost_book *book, uint32_t chunk)
{
    size_t size = COSTS_PER_CHUNK * sizeof(struct costs);
    RESERVE(book->chunks, book->capacity, chunk + 1);
    book->chunks[chunk] = memset(arena_take(&ledger->arena, size), 0, size);
    return book->chunks[chunk];
}

struct costs cost_book_read(const struct cost_book *book, uint32_t id)
{
    uint32_t chunk = id / COSTS_PER_CHUNK;
    if (chunk >= book->capacity || !book->chunks[chunk])
        return (struct costs){0};
    return book->chunks[chunk][id % COSTS_PER_CHUNK];
}

void ledger_charge(struct ledger *ledger, enum level level, const struct miss *misses, size_t count)
{
    for (const struct miss *miss = misses; miss < misses + count; miss++) {
        struct costs *site = ledger_costs(ledger, &ledger->sites, miss->incoming.site);
        struct costs *scope = ledger_costs(ledger, &ledger->scopes, miss->incoming.scope);
        site->misses[level]++;
        scope->misses[level]++;
        if (level == LEVEL_L1I) {
            site->l1i_misses[miss->kind]++;
            scope->l1i_misses[miss->kind]++;
        }
    }
}

/* Adds to a pair, which may be new only while the level holds fewer than `most`. */
static bool add_within(struct ledger *ledger, enum level level, const struct pair *pair,
                       size_t most)
{
    uint64_t evicted = context_key(pair->evicted);
    uint64_t incoming = context_key(pair->incoming);
    uint64_t *count = table_find(&ledger->pairs[level], evicted, incoming);
    if (count) {
        *count += pair->count;
        return true;
    }
    if (ledger->budget->held[level] >= most)
        return false;
    ledger->budget->held[level]++;
    table_insert(&ledger->pairs[level], evicted, incoming, pair->count);
    return true;
}

static void add_pair(struct ledger *ledger, enum level level, struct pair pair)
{
    size_t limit = ledger->budget->limit;
    if (add_within(ledger, level, &pair, limit))
        return;
    ledger->budget->folded |= limit > 0;
    pair.evicted.scope = pair.incoming.scope = NO_SCOPE;
    add_within(ledger, level, &pair, 2 * limit);
}

void ledger_add_pairs(struct ledger *ledger, enum level level, const struct miss *misses,
                      size_t count)
{
    for (size_t i = 0; i < count + PREFETCH_AHEAD; i++) {
        if (i < count)
            table_prefetch(&ledger->pairs[level], context_key(misses[i].evicted),
                           context_key(misses[i].incoming));
        if (i < PREFETCH_AHEAD)
            continue;
        const struct miss *miss = &misses[i - PREFETCH_AHEAD];
        if (miss->evicted.site != NO_SITE)
            add_pair(ledger, level, (struct pair){miss->evicted, miss->incoming, 1});
    }
}

static void add_edge(struct ledger *ledger, uint64_t ends, uint64_t kind, uint64_t count)
{
    uint64_t *known = table_find(&ledger->edges, ends, kind);
    if (known)
        *known += count;
    else if (ledger->edges.count < LEDGER_MAX_EDGES)
        table_insert(&ledger->edges, ends, kind, count);
}

static uint64_t ends_of(const struct edge *edge)
{
    return edge->from | (uint64_t)edge->to << 32;
}

void ledger_add_edge(struct ledger *ledger, const struct edge *edge)
{
    if (edge->kind != BLOCK_FALLS)
        add_edge(ledger, ends_of(edge), edge->kind, edge->count);
}

void ledger_add_edges(struct ledger *ledger, const struct edge *edges, size_t count)
{
    for (size_t i = 0; i < count + PREFETCH_AHEAD; i++) {
        if (i < count)
            table_prefetch(&ledger->edges, ends_of(&edges[i]), edges[i].kind);
        if (i >= PREFETCH_AHEAD)
            ledger_add_edge(ledger, &edges[i - PREFETCH_AHEAD]);
    }
}

static void pour_book(struct ledger *whole, struct cost_book *into, const struct cost_book *from)
{
    for (uint32_t chunk = 0; chunk < from->capacity; chunk++) {
        if (!from->chunks[chunk])
            continue;
        struct costs *sums = ledger_costs(whole, into, chunk * COSTS_PER_CHUNK);
        for (uint32_t i = 0; i < COSTS_PER_CHUNK; i++)
            costs_add(&sums[i], &from->chunks[chunk][i]);
    }
}

static void pour_pairs(struct ledger *whole, struct ledger *part, enum level level)
{
    struct table *pairs = &part->pairs[level];
    whole->budget->held[level] -= pairs->count;
    for (const struct table_entry *entry = NULL; (entry = table_next(pairs, entry));)
        add_pair(whole, level,
                 (struct pair){context_of_key(entry->first), context_of_key(entry->second),
                               entry->value});
    table_clear(pairs);
}

void ledger_pour(struct ledger *whole, struct ledger *part)
{
    /* Pour the smaller into the larger. For one process with no dumps, that moves nothing. */
    if (part->arena.bytes > whole->arena.bytes) {
        struct ledger larger = *part;
        *part = *whole;
        *whole = larger;
    }
    pour_book(whole, &whole->sites, &part->sites);
    pour_book(whole, &whole->scopes, &part->scopes);
    for (int level = 0; level < LEVELS; level++)
        pour_pairs(whole, part, level);
    for (const struct table_entry *entry = NULL; (entry = table_next(&part->edges, entry));)
        add_edge(whole, entry->first, entry->second, entry->value);
    ledger_clear(part);
}

void ledger_clear(struct ledger *ledger)
{
    g_free(ledger->sites.chunks);
    g_free(ledger->scopes.chunks);
    arena_clear(&ledger->arena);
    for (int level = 0; level < LEVELS; level++) {
        ledger->budget->held[level] -= ledger->pairs[level].count;
        table_clear(&ledger->pairs[level]);
    }
    table_clear(&ledger->edges);
    *ledger = (struct ledger){.budget = ledger->budget};
}
