/* One image's blocks by id, and the units that those which have run lie in. */
#pragma once

#include "collector/model/code/units.h"

struct placed_block {
    struct block *block;
    const struct fetch *fetches; /* NULL until it first runs */
    uint64_t era; /* of the table, when the block was last stepped or put in a path */
};

struct block_table {
    struct placed_block *blocks;
    uint32_t count;
    uint32_t capacity;
    uint64_t era; /* ends when no path or count refers to any block */
    struct units units;
};

void block_table_init(struct block_table *table, uint32_t longest_atom);
void block_table_clear(struct block_table *table);

/* Gives an empty table the blocks of `parent`, as if none had run yet. */
void block_table_inherit(struct block_table *table, const struct block_table *parent);

/* Gives `id` a meaning, or a new one. Ids count up from 0. */
bool block_table_describe(struct block_table *table, struct context_tree *tree, uint32_t id,
                          const struct block_description *description, GError **error);

/* Gives the units of a block that has not run yet their ids. */
bool block_table_place(struct block_table *table, uint32_t id, GError **error);

/* NULL if `id` has not been described. */
static inline const struct block *block_table_find(const struct block_table *table, uint32_t id)
{
    return id < table->count ? table->blocks[id].block : NULL;
}

static inline bool block_table_is_placed(const struct block_table *table, uint32_t id)
{
    return id < table->count && table->blocks[id].fetches;
}
