#include "collector/model/code/context_tree.h"

#include "collector/model/base/memory.h"
#include "collector/model/base/self_stats.h"

enum {
    STRETCH = 64,
    MAX_STRETCHES = 1 << 23,
    FIRST_INDEX_SIZE = 1024,
    ID_BITS = 24,
    SCOPES_AHEAD = 8,
    PREFETCH_AHEAD = 16,
};

void context_tree_init(struct context_tree *tree, uint32_t limit)
{
    *tree = (struct context_tree){.site_count = 1, .scope_count = 1, .limit = limit};
    tree->recent = g_new0(struct recent_scope, 1 << CONTEXT_TREE_RECENT_BITS);
    tree->index_size = FIRST_INDEX_SIZE;
    tree->index = g_new0(uint32_t, tree->index_size);
    RESERVE(tree->sites, tree->site_capacity, 1);
    RESERVE(tree->scopes, tree->scope_capacity, 1);
}

void context_tree_clear(struct context_tree *tree)
{
    g_free(tree->sites);
    g_free(tree->site_at);
    g_free(tree->scopes);
    g_free(tree->recent);
    flat_map_clear(&tree->stretches);
    g_free(tree->leaders);
    g_free(tree->index);
    flat_map_clear(&tree->leader_of_function);
    flat_map_clear(&tree->roots);
}

void context_tree_make_room(struct context_tree *tree)
{
    RESERVE(tree->leaders, tree->leader_capacity, tree->site_count + STREAM_MAX_BLOCK_INSTRUCTIONS);
}

static uint32_t leader_of(struct context_tree *tree, uint32_t site)
{
    uint32_t function = tree->sites[site].function;
    if (site > 1 && tree->sites[site - 1].function == function)
        return tree->leaders[site - 1];
    const uint64_t *known = flat_map_find(&tree->leader_of_function, function, 0);
    if (known)
        return *known;
    flat_map_insert(&tree->leader_of_function, function, 0, site);
    return site;
}

static uint32_t *site_slot(struct context_tree *tree, uint32_t module, uint64_t offset)
{
    const uint64_t *known = flat_map_find(&tree->stretches, module, offset / STRETCH);
    if (known)
        return &tree->site_at[*known - 1 + offset % STRETCH];
    if (tree->stretches.count == MAX_STRETCHES)
        return NULL;
    size_t start = tree->stretches.count * STRETCH;
    RESERVE(tree->site_at, tree->site_at_capacity, start + STRETCH);
    flat_map_insert(&tree->stretches, module, offset / STRETCH, start + 1);
    return &tree->site_at[start + offset % STRETCH];
}

uint32_t context_tree_site(struct context_tree *tree, const struct instruction *instruction)
{
    uint32_t *slot = site_slot(tree, instruction->module, instruction->offset);
    if (!slot)
        return NO_SITE;
    if (!*slot && tree->site_count < CONTEXT_TREE_MAX_SITES) {
        *slot = tree->site_count++;
        RESERVE(tree->sites, tree->site_capacity, tree->site_count);
        tree->sites[*slot] = (struct site){
            .offset = instruction->offset,
            .module = instruction->module,
            .function = instruction->function,
            .length = instruction->length,
        };
        tree->leaders[*slot] = leader_of(tree, *slot);
    }
    return *slot;
}

/* Where the chain of `call.scope` already has the same call, or else `call` itself. */
static struct context without_recursion(const struct context_tree *tree, struct context call)
{
    for (uint32_t id = call.scope; id != NO_SCOPE; id = tree->scopes[id].caller)
        if (tree->scopes[id].call_site == call.site)
            return (struct context){tree->scopes[id].caller, call.site};
    return call;
}

static uint32_t add_scope(struct context_tree *tree, struct scope scope)
{
    uint32_t id = tree->scope_count++;
    RESERVE(tree->scopes, tree->scope_capacity, tree->scope_count);
    tree->scopes[id] = scope;
    return id;
}

static uint32_t root_of(struct context_tree *tree, uint32_t site, uint32_t function)
{
    const uint64_t *known = flat_map_find(&tree->roots, function, 0);
    if (known)
        return *known;
    uint32_t id = add_scope(tree, (struct scope){NO_SCOPE, NO_SITE, function, site});
    flat_map_insert(&tree->roots, function, 0, id);
    return id;
}

static bool is_same(const struct scope *a, const struct scope *b)
{
    return a->caller == b->caller && a->call_site == b->call_site && a->function == b->function;
}

static uint32_t hash_of(const struct scope *scope)
{
    return flat_map_hash(context_key((struct context){scope->caller, scope->call_site}),
                         scope->function);
}

static uint32_t *home_of(const struct context_tree *tree, const struct scope *scope)
{
    return &tree->index[hash_of(scope) & (tree->index_size - 1)];
}

static uint32_t id_in(uint32_t entry)
{
    return entry % (1U << ID_BITS);
}

/* The scope's entry in the index, or the free one where it belongs. */
static uint32_t *entry_of(const struct context_tree *tree, const struct scope *scope)
{
    for (uint32_t hash = hash_of(scope), at = hash;; at++) {
        uint32_t *entry = &tree->index[at & (tree->index_size - 1)];
        if (!*entry ||
            (!((*entry ^ hash) >> ID_BITS) && is_same(&tree->scopes[id_in(*entry)], scope)))
            return entry;
    }
}

static void add_to_index(struct context_tree *tree, uint32_t id)
{
    *entry_of(tree, &tree->scopes[id]) = hash_of(&tree->scopes[id]) >> ID_BITS << ID_BITS | id;
}

static void grow_index(struct context_tree *tree)
{
    g_free(tree->index);
    while (tree->index_size / 2 < tree->scope_count)
        tree->index_size *= 2;
    tree->index = memory_scattered(tree->index_size * sizeof *tree->index);
    for (uint32_t id = 1; id < tree->scope_count; id++) {
        const struct scope *later = &tree->scopes[MIN(id + PREFETCH_AHEAD, tree->scope_count - 1)];
        __builtin_prefetch(home_of(tree, later));
        if (tree->scopes[id].call_site != NO_SITE)
            add_to_index(tree, id);
    }
}

static uint32_t add_call(struct context_tree *tree, struct scope scope)
{
    if (tree->scope_count > tree->limit) {
        tree->folded = true;
        return root_of(tree, scope.site, scope.function);
    }
    uint32_t id = add_scope(tree, scope);
    if (tree->scope_count > tree->index_size / 2)
        grow_index(tree);
    else
        add_to_index(tree, id);
    return id;
}

static uint32_t enter(struct context_tree *tree, struct context call, uint32_t site,
                      uint32_t function)
{
    if (call.site == NO_SITE || !tree->limit)
        return root_of(tree, site, function);
    struct scope scope = {call.scope, call.site, function, site};
    uint32_t id = id_in(*entry_of(tree, &scope));
    if (!id) {
        scope.caller = without_recursion(tree, call).scope;
        id = scope.caller == call.scope ? NO_SCOPE : id_in(*entry_of(tree, &scope));
    }
    return id ? id : add_call(tree, scope);
}

static uint32_t find_scope(struct context_tree *tree, struct context from, uint32_t site,
                           uint32_t function)
{
    if (from.site != NO_SITE)
        return enter(tree, from, site, function);
    const struct scope *scope = &tree->scopes[from.scope];
    if (from.scope != NO_SCOPE && scope->function == function)
        return from.scope;
    /* A tail call: another function under the same chain. */
    return enter(tree, (struct context){scope->caller, scope->call_site}, site, function);
}

uint32_t context_tree_scope(struct context_tree *tree, struct context from, uint32_t site,
                            uint32_t function)
{
    uint32_t guess = tree->last_found + 1;
    if (from.site != NO_SITE && guess < tree->scope_count &&
        is_same(&tree->scopes[guess], &(struct scope){from.scope, from.site, function, site})) {
        SELF_COUNT(scopes_guessed, 1);
        __builtin_prefetch(&tree->scopes[guess] + SCOPES_AHEAD);
        return tree->last_found = guess;
    }

    uint64_t key = context_key(from);
    uint64_t hash = (key + function * 0x85ebca6bU) * 0x9e3779b97f4a7c15U;
    struct recent_scope *recent = &tree->recent[hash >> (64 - CONTEXT_TREE_RECENT_BITS)];
    __builtin_prefetch(home_of(tree, &(struct scope){from.scope, from.site, function, site}));
    if (recent->from != key || recent->function != function || recent->scope == NO_SCOPE)
        *recent = (struct recent_scope){key, function, find_scope(tree, from, site, function)};
    else
        SELF_COUNT(scopes_found_in_recent, 1);
    if (from.site != NO_SITE)
        tree->last_found = recent->scope;
    return recent->scope;
}

bool context_tree_follows(const struct context_tree *tree, uint32_t call_site, uint32_t site)
{
    const struct site *call = &tree->sites[call_site];
    return call->module == tree->sites[site].module &&
           call->offset + call->length == tree->sites[site].offset;
}
