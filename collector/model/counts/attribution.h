/*
 * Where the counts arose: costs by site and by scope, eviction pairs and edges. Each interval has
 * an attribution, which is merged into that of the totals when the interval ends.
 */
#pragma once

#include "collector/model/code/context_tree.h"
#include "collector/model/counts/cost_array.h"
#include "collector/model/counts/pair_table.h"

enum {
    ATTRIBUTION_MAX_EDGES = 12 << 20,
};

/* A pair that loses its place among those of contexts is still counted for its two functions. */
enum pair_kind {
    PAIRS_OF_CONTEXTS,
    PAIRS_OF_FUNCTIONS, /* each side has NO_SCOPE, and the leader of its function as its site */
    PAIR_KINDS,
};

/* Shared by all the attributions of an analysis. */
struct pair_budget {
    const struct context_tree *tree;
    struct pair_room rooms[LEVELS][PAIR_KINDS];
};

struct level_pairs {
    struct pair_table tables[PAIR_KINDS];
    struct flat_map series; /* for series.h: a series -> its sightings, which no table has yet */
    bool folded;            /* some pair has lost its place */
};

struct attribution {
    struct pair_budget *budget;
    struct cost_array sites;
    struct cost_array scopes;
    struct level_pairs pairs[LEVELS];
    struct flat_map edges; /* from and to, kind -> count */
};

/* Each table gets this `limit`. With 0, no pairs are kept. */
void pair_budget_init(struct pair_budget *budget, const struct context_tree *tree, uint32_t limit);

INLINED void attribution_prefetch(const struct attribution *attribution, enum counter counter,
                                  struct context incoming)
{
    column_prefetch(&attribution->sites.columns[counter], incoming.site);
    column_prefetch(&attribution->scopes.columns[counter], incoming.scope);
}

/* Charges a miss to its site and its scope. */
INLINED void attribution_charge(struct attribution *attribution, enum counter counter,
                                struct context incoming)
{
    column_add(&attribution->sites.columns[counter], incoming.site, 1);
    column_add(&attribution->scopes.columns[counter], incoming.scope, 1);
}

INLINED void attribution_add_instructions(struct cost_array *array, uint32_t id, uint64_t count)
{
    column_add(&array->columns[COUNTER_INSTRUCTIONS], id, count);
}

void attribution_add_pairs(struct attribution *attribution, enum level level,
                           const struct pair *pairs, size_t count);

/* Appends the level's pairs of both kinds to an array of struct pair. */
void attribution_list_pairs(const struct attribution *attribution, enum level level, GArray *pairs);

/* The same, and frees their tables. */
void attribution_move_pairs(struct attribution *attribution, enum level level, GArray *pairs);

bool attribution_has_folded_pairs(const struct attribution *attribution);

void attribution_add_edge(struct attribution *attribution, const struct edge *edge);
void attribution_add_edges(struct attribution *attribution, const struct edge *edges, size_t count);

/* Moves everything in `part` to `whole`. Its series must have been settled. */
void attribution_merge(struct attribution *whole, struct attribution *part);

/* Leaves it empty and usable. */
void attribution_clear(struct attribution *attribution);
