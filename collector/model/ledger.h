/*
 * Who is to blame: costs by site and by scope, eviction pairs and edges. Each image keeps a ledger
 * of what CALLGRIND_ZERO_STATS may still take back, and pours it into the analysis's own.
 */
#pragma once

#include "collector/model/memory.h"
#include "collector/model/tree.h"

enum {
    COSTS_PER_CHUNK = 64,
    LEDGER_MAX_EDGES = 12 << 20,
};

/* Costs by id, in chunks that exist once used: a short-lived process runs few of the ids. */
struct cost_book {
    struct costs **chunks;
    uint32_t capacity;
};

/*
 * Shared by all the ledgers of an analysis. Once a level holds `limit` pairs, new ones lose their
 * chains, and at twice that they are left out.
 */
struct pair_budget {
    uint32_t limit;
    size_t held[LEVELS];
    bool folded;
};

struct ledger {
    struct pair_budget *budget;
    struct cost_book sites;
    struct cost_book scopes;
    struct arena arena;         /* of the books' chunks */
    struct table pairs[LEVELS]; /* evicted, incoming -> count */
    struct table edges;         /* from and to, kind -> count */
};

struct miss {
    uint64_t number; /* of a line, as in struct line */
    uint32_t unit;
    uint32_t kind; /* enum miss_kind, for the L1i; until that is known, the index of its access */
    struct context incoming;
    struct context evicted; /* NO_SITE if it displaced nothing */
};

struct costs *ledger_add_chunk(struct ledger *ledger, struct cost_book *book, uint32_t chunk);

/* `book` is the ledger's `sites` or `scopes`. */
static inline struct costs *ledger_costs(struct ledger *ledger, struct cost_book *book, uint32_t id)
{
    uint32_t chunk = id / COSTS_PER_CHUNK;
    bool exists = chunk < book->capacity && book->chunks[chunk];
    return (exists ? book->chunks[chunk] : ledger_add_chunk(ledger, book, chunk)) +
           id % COSTS_PER_CHUNK;
}

struct costs cost_book_read(const struct cost_book *book, uint32_t id);

/* Charges misses to their sites and scopes. */
void ledger_charge(struct ledger *ledger, enum level level, const struct miss *misses,
                   size_t count);

/* Adds the pairs of those misses that displaced something. */
void ledger_add_pairs(struct ledger *ledger, enum level level, const struct miss *misses,
                      size_t count);

void ledger_add_edge(struct ledger *ledger, const struct edge *edge);
void ledger_add_edges(struct ledger *ledger, const struct edge *edges, size_t count);

/* Moves everything in `part` to `whole`. */
void ledger_pour(struct ledger *whole, struct ledger *part);

/* Leaves it empty and usable. */
void ledger_clear(struct ledger *ledger);
