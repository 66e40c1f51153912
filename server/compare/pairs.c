#include "server/compare/pairs.h"

#include <string.h>

static int by_ids(const void *left_row, const void *right_row)
{
    const struct profile_function_pair *left = left_row, *right = right_row;
    int order = strcmp(left->evicted_id, right->evicted_id);
    return order ? order : strcmp(left->incoming_id, right->incoming_id);
}

static double rise_of(const struct pair_change *pair)
{
    return change_amount(pair->count);
}

static int by_rise(const void *left, const void *right)
{
    return largest_first(rise_of(left), rise_of(right));
}

/* The pairs that rose most. They have no paths yet, and their names are the head profile's. */
static GArray *risen_pairs(const struct profile_evictions *base,
                           const struct profile_evictions *head)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct pair_change));
    /* A base that kept no pairs, as with cct=0, would make every pair look new. */
    if (base->total > 0 && base->by_function_count == 0)
        return pairs;

    /* A profile lists only its heaviest pairs, so an unlisted one may be as heavy as the lightest.
     */
    uint64_t bound = base->by_function_other;
    g_autoptr(GTree) before = g_tree_new(by_ids);
    for (size_t i = 0; i < base->by_function_count; i++) {
        const struct profile_function_pair *row = &base->by_function[i];
        g_tree_insert(before, (void *)row, (void *)row);
        bound = MIN(bound, row->count);
    }
    for (size_t i = 0; i < head->by_function_count; i++) {
        const struct profile_function_pair *row = &head->by_function[i];
        const struct profile_function_pair *old = g_tree_lookup(before, row);
        struct pair_change pair = {
            row->evicted,
            row->incoming,
            row->evicted_id,
            row->incoming_id,
            .count = {(double)(old ? old->count : bound), (double)row->count},
            .is_new = !old};
        if (rise_of(&pair) > 0)
            g_array_append_val(pairs, pair);
    }
    g_array_sort(pairs, by_rise);
    return g_array_set_size(pairs, MIN(pairs->len, PAIRS_MAX));
}

/* Whether this is the machine-level function at the end of a call path. */
static bool runs_in(struct profile_chain path, const char *function)
{
    for (size_t i = 0; i < MIN(path.depth, PAIRS_MAX_FRAMES); i++)
        if (!path.frames[i].inlined)
            return g_str_equal(path.frames[i].function, function);
    return false;
}

/* Whether a name stands for only this function. */
static bool has_own_name(const struct profile *profile, const char *name, const char *id)
{
    for (size_t i = 0; i < profile->function_count; i++)
        if (g_str_equal(profile->functions[i].name, name) &&
            !g_str_equal(profile->functions[i].id, id))
            return false;
    return true;
}

/* For a profile that kept no paths by function: its heaviest pair of contexts there, or NULL. */
static const struct profile_context_pair *
heaviest_contexts(const struct profile *profile, enum level level, const struct pair_change *pair)
{
    const struct profile_evictions *evictions = &profile->evictions[level];
    for (size_t i = 0; i < evictions->by_context_count; i++)
        if (runs_in(evictions->by_context[i].evicted, pair->evicted) &&
            runs_in(evictions->by_context[i].incoming, pair->incoming))
            return has_own_name(profile, pair->evicted, pair->evicted_id) &&
                           has_own_name(profile, pair->incoming, pair->incoming_id)
                       ? &evictions->by_context[i]
                       : NULL;
    return NULL;
}

static struct profile_chain copy_path(struct profile_path path, struct arena *arena)
{
    return arena_chain(arena, path.frames, MIN(path.depth, PAIRS_MAX_FRAMES));
}

static struct profile_chain copy_chain(struct profile_chain chain, struct arena *arena)
{
    const struct profile_frame *frames[PAIRS_MAX_FRAMES];
    for (size_t i = 0; i < MIN(chain.depth, PAIRS_MAX_FRAMES); i++)
        frames[i] = &chain.frames[i];
    return copy_path((struct profile_path){frames, chain.depth}, arena);
}

/* Only paths along which the pair really evicted, or none. */
static void find_paths(struct pair_change *pair, const struct profile *head, enum level level,
                       struct arena *arena)
{
    const struct profile_evictions *evictions = &head->evictions[level];
    struct profile_function_pair key = {.evicted_id = pair->evicted_id,
                                        .incoming_id = pair->incoming_id};
    for (size_t i = 0; i < evictions->by_function_count; i++) {
        const struct profile_function_pair *row = &evictions->by_function[i];
        if (row->evicted_path.depth > 0 && by_ids(row, &key) == 0) {
            pair->evicted_path = copy_path(row->evicted_path, arena);
            pair->incoming_path = copy_path(row->incoming_path, arena);
            return;
        }
    }
    const struct profile_context_pair *listed = heaviest_contexts(head, level, pair);
    if (listed) {
        pair->evicted_path = copy_chain(listed->evicted, arena);
        pair->incoming_path = copy_chain(listed->incoming, arena);
    }
}

/* Gives the pairs their paths, and names of their own. */
static GArray *complete(GArray *pairs, const struct profile *head, enum level level,
                        struct arena *arena)
{
    for (guint i = 0; i < pairs->len; i++) {
        struct pair_change *pair = &g_array_index(pairs, struct pair_change, i);
        find_paths(pair, head, level, arena);
        pair->evicted = arena_name(arena, pair->evicted);
        pair->incoming = arena_name(arena, pair->incoming);
        pair->evicted_id = arena_text(arena, pair->evicted_id);
        pair->incoming_id = arena_text(arena, pair->incoming_id);
    }
    return pairs;
}

GArray *pairs_compare(const struct profile *base, const struct profile *head, enum level level,
                      struct arena *arena)
{
    return complete(risen_pairs(&base->evictions[level], &head->evictions[level]), head, level,
                    arena);
}

/* That a large function evicts itself says least, and that the culprit evicts another says most. */
static double blame_of(const struct pair_change *pair, const char *culprit_id)
{
    if (g_str_equal(pair->incoming_id, pair->evicted_id))
        return rise_of(pair);
    return rise_of(pair) * (g_str_equal(pair->incoming_id, culprit_id) ? 32 : 8);
}

static int by_blame(const void *left, const void *right, void *culprit_id)
{
    return largest_first(blame_of(left, culprit_id), blame_of(right, culprit_id));
}

GArray *pairs_to_blame(const struct profile *base, const struct profile *head, enum level level,
                       const char *culprit_id, struct arena *arena)
{
    GArray *pairs = risen_pairs(&base->evictions[level], &head->evictions[level]);
    g_array_sort_with_data(pairs, by_blame, (void *)culprit_id);
    return complete(g_array_set_size(pairs, MIN(pairs->len, PAIRS_MAX_BLAMED)), head, level, arena);
}
