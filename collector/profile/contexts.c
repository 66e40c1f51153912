/*
 * The calling-context tree, with light subtrees folded into their callers.
 *
 * A subtree's weight is the sum of its shares of all instructions, L1i misses and iTLB misses, so a
 * caller never weighs less than its callee, and the subtrees above any weight form a tree.
 */
#include <string.h>

#include "collector/profile/builder.h"
#include "common/profile/stats.h"
#include "common/util/cleanup.h"
#include "common/util/sorting.h"

enum {
    MAX_NODES = 20000,
    USUAL_NODE_BYTES = 512,  /* with its frames */
    WEIGHT_CLASS_SHIFT = 15, /* a float's top bits: each class spans under 0.4% */
    WEIGHT_CLASSES = 1 << (31 - WEIGHT_CLASS_SHIFT),
};

/* What a scope and all below it cost. A merged scope is empty. */
struct subtree {
    uint64_t instructions, misses[LEVELS], code_misses;
    uint32_t nodes;
    uint32_t parent;
};

struct node {
    uint32_t scope, parent, call_site;
    const struct function *function;
};

struct pruned_tree {
    struct builder *builder;
    struct subtree *subtrees; /* by scope; that of NO_SCOPE is the whole */
    GHashTable *merged;       /* a scope, to the struct costs of the scopes merged into it */

    /* Of one attempt to write it. */
    GArray *kept; /* struct node, siblings together and in order */
    json_t *nodes, *frames;
    GHashTable *entries,
        *call_sites; /* a function or a call site, to its index or indexes in `frames` */
};

static struct node node_of(const struct pruned_tree *tree, uint32_t id)
{
    const struct scope *scope = &tree->builder->results->scopes[id];
    return (struct node){id, tree->subtrees[id].parent, scope->call_site,
                         function_of(tree->builder, scope->site)};
}

static guint hash_node(const void *key)
{
    const struct node *node = key;
    return (node->parent * 65599 + node->call_site) * 31 + node->function->index;
}

static gboolean equal_nodes(const void *left, const void *right)
{
    const struct node *a = left, *b = right;
    return a->parent == b->parent && a->call_site == b->call_site && a->function == b->function;
}

/* Each granule of run-time code was a scope of its own. Returns the one that stands for all. */
static uint32_t merge_run_time(struct pruned_tree *tree, GHashTable *firsts, uint32_t scope,
                               const struct costs *costs)
{
    struct node node = node_of(tree, scope);
    const struct node *first = g_hash_table_lookup(firsts, &node);
    if (!first) {
        g_hash_table_add(firsts, g_memdup2(&node, sizeof node));
        g_hash_table_insert(tree->merged, GUINT_TO_POINTER(scope), g_new0(struct costs, 1));
        return scope;
    }
    costs_add(g_hash_table_lookup(tree->merged, GUINT_TO_POINTER(first->scope)), costs);
    return first->scope;
}

static void subtree_add(struct subtree *sum, uint64_t instructions, const uint64_t misses[LEVELS],
                        uint64_t code_misses)
{
    sum->instructions += instructions;
    sum->code_misses += code_misses;
    for (int level = 0; level < LEVELS; level++)
        sum->misses[level] += misses[level];
}

static void sum_subtrees(struct pruned_tree *tree)
{
    const struct builder *builder = tree->builder;
    const struct results *results = builder->results;
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(hash_node, equal_nodes, g_free, NULL);
    g_autofree uint32_t *standing = g_new0(uint32_t, results->scope_count);
    for (uint32_t id = 0; id < results->scope_count; id++) {
        const struct scope *scope = &results->scopes[id];
        struct costs costs = results_scope_costs(builder->results, id);
        tree->subtrees[id].parent = standing[scope->caller];
        standing[id] = codemap_is_provisional(builder->codemap, scope->function) && id != NO_SCOPE
                           ? merge_run_time(tree, firsts, id, &costs)
                           : id;
        subtree_add(&tree->subtrees[standing[id]], costs.instructions, costs.misses,
                    costs.code_misses);
    }
    for (uint32_t id = results->scope_count; id-- > 1;) {
        struct subtree *subtree = &tree->subtrees[id], *parent = &tree->subtrees[subtree->parent];
        subtree->nodes += subtree->instructions > 0;
        subtree_add(parent, subtree->instructions, subtree->misses, subtree->code_misses);
        parent->nodes += subtree->nodes;
    }
}

static uint32_t weight_class(const struct pruned_tree *tree, uint32_t scope)
{
    const struct subtree *part = &tree->subtrees[scope], *whole = &tree->subtrees[NO_SCOPE];
    float weight = (float)part->instructions / (float)MAX(whole->instructions, 1) +
                   (float)part->misses[LEVEL_L1I] / (float)MAX(whole->misses[LEVEL_L1I], 1) +
                   (float)part->misses[LEVEL_ITLB] / (float)MAX(whole->misses[LEVEL_ITLB], 1);
    uint32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    return bits >> WEIGHT_CLASS_SHIFT;
}

/* The lowest class of weight that leaves at most `limit` nodes. Class 0 never counted. */
static uint32_t lowest_kept_class(const struct pruned_tree *tree, size_t limit)
{
    if (tree->subtrees[NO_SCOPE].nodes <= limit)
        return 1;
    g_autofree uint32_t *counts = g_new0(uint32_t, WEIGHT_CLASSES);
    for (uint32_t id = 1; id < tree->builder->results->scope_count; id++)
        counts[weight_class(tree, id)]++;
    uint32_t lowest = WEIGHT_CLASSES;
    for (size_t kept = 0; lowest > 1 && kept + counts[lowest - 1] <= limit;)
        kept += counts[--lowest];
    return lowest;
}

static int compare_nodes(const void *left, const void *right, void *builder)
{
    const struct node *a = left, *b = right;
    int order = ORDER(a->parent, b->parent);
    order = order ? order : compare_sites(builder, a->call_site, b->call_site);
    return order ? order : function_compare(a->function, b->function);
}

static GArray *choose_nodes(const struct pruned_tree *tree, size_t limit)
{
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(struct node));
    uint32_t lowest = lowest_kept_class(tree, limit);
    for (uint32_t id = 1; id < tree->builder->results->scope_count; id++) {
        if (weight_class(tree, id) >= lowest) {
            struct node node = node_of(tree, id);
            g_array_append_val(kept, node);
        }
    }
    g_array_sort_with_data(kept, compare_nodes, tree->builder);
    return kept;
}

/* A scope's kept children lie from here to the same place for the next scope. */
static size_t first_child(const struct pruned_tree *tree, uint32_t scope)
{
    return COUNT_BELOW(tree->kept, struct node, parent, scope);
}

static json_t *entry_index(struct pruned_tree *tree, const struct function *function)
{
    json_t *index = g_hash_table_lookup(tree->entries, function);
    if (!index) {
        struct source_frame frame = {function->name, function->file, function->line, false};
        index = json_integer((json_int_t)json_array_size(tree->frames));
        json_array_append_new(tree->frames, source_frame_to_json(tree->builder, function->module,
                                                                 function->offset, &frame));
        g_hash_table_insert(tree->entries, (void *)function, index);
    }
    return index;
}

static json_t *call_indexes(struct pruned_tree *tree, uint32_t site)
{
    json_t *indexes = g_hash_table_lookup(tree->call_sites, GUINT_TO_POINTER(site));
    if (!indexes) {
        indexes = json_array();
        size_t first = json_array_size(tree->frames);
        if (site != NO_SITE)
            json_array_extend(tree->frames, site_frames(tree->builder, site));
        for (size_t i = first; i < json_array_size(tree->frames); i++)
            json_array_append_new(indexes, json_integer((json_int_t)i));
        g_hash_table_insert(tree->call_sites, GUINT_TO_POINTER(site), indexes);
    }
    return indexes;
}

/* The scope's subtree without those of its kept children. Returns how many nodes that is. */
static uint32_t held_costs(const struct pruned_tree *tree, uint32_t scope, struct costs *costs)
{
    struct subtree held = tree->subtrees[scope];
    for (size_t i = first_child(tree, scope), end = first_child(tree, scope + 1); i < end; i++) {
        const struct subtree *child =
            &tree->subtrees[g_array_index(tree->kept, struct node, i).scope];
        held.instructions -= child->instructions;
        held.code_misses -= child->code_misses;
        for (int level = 0; level < LEVELS; level++)
            held.misses[level] -= child->misses[level];
        held.nodes -= child->nodes;
    }
    *costs = (struct costs){.instructions = held.instructions, .code_misses = held.code_misses};
    memcpy(costs->misses, held.misses, sizeof costs->misses);
    return held.nodes;
}

static void put_folded(const struct pruned_tree *tree, json_t *row, uint32_t scope, uint32_t nodes,
                       struct costs held)
{
    struct costs own = results_scope_costs(tree->builder->results, scope);
    const struct costs *merged = g_hash_table_lookup(tree->merged, GUINT_TO_POINTER(scope));
    if (merged)
        costs_add(&own, merged);
    held.instructions -= own.instructions;
    held.code_misses -= own.code_misses;
    for (int level = 0; level < LEVELS; level++)
        held.misses[level] -= own.misses[level];
    put_count(row, "folded", nodes);
    json_object_set_new_nocheck(row, "folded_stats", stats_costs_to_json(&held, false));
}

/* Returns the new node's id. */
static json_t *write_node(struct pruned_tree *tree, const struct node *node, json_t *parent)
{
    struct costs held;
    uint32_t folded = held_costs(tree, node->scope, &held) - (node->scope != NO_SCOPE);
    json_t *row = json_object(), *id = json_integer((json_int_t)json_array_size(tree->nodes));
    json_object_set_new_nocheck(row, "id", id);
    json_object_set_nocheck(row, "parent", parent);
    json_object_set_nocheck(row, "frame", entry_index(tree, node->function));
    json_object_set_nocheck(row, "call", call_indexes(tree, node->call_site));
    json_object_set_new_nocheck(row, "stats", stats_costs_to_json(&held, false));
    if (folded)
        put_folded(tree, row, node->scope, folded, held);
    json_array_append_new(tree->nodes, row);
    return id;
}

/* Depth first, with a stack of its own: a chain may be as long as the tree. */
static void write_nodes(struct pruned_tree *tree)
{
    struct siblings {
        size_t next, end;
        json_t *parent;
    } level = {0, first_child(tree, NO_SCOPE + 1), json_null()};
    g_autofree struct siblings *stack = g_new(struct siblings, tree->kept->len + 1);
    size_t depth = 0;
    while (level.next < level.end || depth > 0) {
        if (level.next == level.end) {
            level = stack[--depth];
            continue;
        }
        const struct node *node = &g_array_index(tree->kept, struct node, level.next++);
        stack[depth++] = level;
        level =
            (struct siblings){first_child(tree, node->scope), first_child(tree, node->scope + 1),
                              write_node(tree, node, level.parent)};
    }

    /* Light roots have no caller to be folded into. */
    static const struct module module = {.name = "[other]"};
    static const struct function other = {.module = &module, .name = "[other functions]"};
    struct costs rest;
    held_costs(tree, NO_SCOPE, &rest);
    if (rest.instructions)
        write_node(tree, &(struct node){.function = &other}, json_null());
}

static json_t *write_tree(struct pruned_tree *tree, size_t limit)
{
    tree->kept = choose_nodes(tree, limit);
    tree->entries = json_table_new();
    tree->call_sites = json_table_new();
    tree->nodes = json_array();
    tree->frames = json_array();
    write_nodes(tree);
    g_array_unref(tree->kept);
    g_hash_table_unref(tree->entries);
    g_hash_table_unref(tree->call_sites);
    return json_pack("{so so}", "frames", tree->frames, "nodes", tree->nodes);
}

json_t *build_contexts(struct builder *builder, size_t bytes)
{
    if (!builder->options->cct)
        return json_pack("{s[] s[]}", "frames", "nodes");
    g_autofree struct subtree *subtrees = g_new0(struct subtree, builder->results->scope_count);
    g_autoptr(GHashTable) merged = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct pruned_tree tree = {.builder = builder, .subtrees = subtrees, .merged = merged};
    sum_subtrees(&tree);
    for (size_t limit = MIN(MAX_NODES, bytes / USUAL_NODE_BYTES);; limit /= 2) {
        g_autoptr(json_t) contexts = write_tree(&tree, limit);
        if (limit == 0 || json_bytes(contexts) <= bytes)
            return g_steal_pointer(&contexts);
    }
}
