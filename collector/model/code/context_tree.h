/* The sites and the calling-context tree, which all images share. */
#pragma once

#include <glib.h>

#include "collector/model/base/flat_map.h"
#include "collector/model/base/records.h"

enum {
    CONTEXT_TREE_MAX_SITES = 1 << 26,
    CONTEXT_TREE_RECENT_BITS = 15,
};

struct recent_scope {
    uint64_t from; /* a context_key() */
    uint32_t function;
    uint32_t scope; /* NO_SCOPE in an unused slot */
};

struct context_tree {
    struct site *sites;
    uint32_t site_count;
    uint32_t site_capacity;
    struct flat_map
        stretches; /* a module's 64 bytes -> where their sites start in `site_at`, + 1 */
    uint32_t *site_at;
    uint32_t site_at_capacity;
    uint32_t *leaders; /* for each site, the first site of its function; other threads read it */
    uint32_t leader_capacity;
    struct flat_map leader_of_function;

    struct scope *scopes;
    uint32_t scope_count;
    uint32_t scope_capacity;
    uint32_t limit;        /* on scopes with chains, below 2^24; 0 keeps none */
    struct flat_map roots; /* function -> its scope with no caller */
    uint32_t *index;       /* of the other scopes: a byte of the hash, and below it the id */
    uint32_t index_size;   /* a power of two */
    uint32_t last_found;   /* code that runs again meets its scopes in the order of their ids */
    bool folded;
    struct recent_scope *recent; /* answers of context_tree_scope(), far denser than `index` */
};

void context_tree_init(struct context_tree *tree, uint32_t limit);
void context_tree_clear(struct context_tree *tree);

/* Whether the sites of a block can be added without moving `leaders`. */
static inline bool context_tree_has_room(const struct context_tree *tree)
{
    return tree->site_count + STREAM_MAX_BLOCK_INSTRUCTIONS <= tree->leader_capacity;
}

void context_tree_make_room(struct context_tree *tree);

/* NO_SITE when there are too many. The tree must have room. */
uint32_t context_tree_site(struct context_tree *tree, const struct instruction *instruction);

/*
 * The scope in which `site`, of `function`, runs next. `from` is the scope that the thread was last
 * in, with the site of the call if it has just made one, and else NO_SITE.
 */
uint32_t context_tree_scope(struct context_tree *tree, struct context from, uint32_t site,
                            uint32_t function);

/* Whether `site` is where the call at `call_site` returns to. */
bool context_tree_follows(const struct context_tree *tree, uint32_t call_site, uint32_t site);
