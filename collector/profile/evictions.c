/* The heaviest eviction pairs of a level, by context and by function. */
#include "collector/profile/pair_paths.h"
#include "collector/profile/top_n.h"
#include "common/profile/stats.h"
#include "common/util/cleanup.h"
#include "common/util/sorting.h"

/* A pair among those of its two functions that have the same count. */
struct tied_pair {
    struct pair pair;
    uint64_t functions;
    size_t turn; /* how many of them come before it */
};

static int compare_groups(const void *left, const void *right)
{
    const struct tied_pair *a = left, *b = right;
    int order = ORDER(a->functions, b->functions);
    return order ? order : ORDER(a->pair.count, b->pair.count);
}

static int compare_turns(const void *left, const void *right, void *builder)
{
    const struct tied_pair *a = left, *b = right;
    int order = ORDER(b->pair.count, a->pair.count);
    order = order ? order : ORDER(a->turn, b->turn);
    return order ? order : compare_context_pairs(&a->pair, &b->pair, builder);
}

/* Those with a count of at least `least`, sorted so that each group of ties lies together. */
static GArray *group_ties(const struct builder *builder, const GArray *pairs, uint64_t least)
{
    const struct site *sites = builder->results->sites;
    GArray *tied = g_array_new(false, false, sizeof(struct tied_pair));
    for (size_t i = 0; i < pairs->len; i++) {
        struct tied_pair next = {.pair = g_array_index(pairs, struct pair, i)};
        if (next.pair.count < least || !pair_has_contexts(&next.pair))
            continue;
        next.functions = (uint64_t)sites[next.pair.incoming.site].function << 32 |
                         sites[next.pair.evicted.site].function;
        g_array_append_val(tied, next);
    }
    g_array_sort(tied, compare_groups);
    return tied;
}

/*
 * In the capacity model, each instruction of a loop has a pair with the same count, so by address
 * one function would fill the list. This chooses again, with the pairs of functions taking turns.
 */
static void share_ties(struct builder *builder, const GArray *pairs, GArray *chosen)
{
    g_autoptr(GArray) tied =
        group_ties(builder, pairs, g_array_index(chosen, struct pair, chosen->len - 1).count);
    const struct tied_pair *all = (void *)tied->data;
    struct top_n shared = top_n_new(sizeof *all, chosen->len, compare_turns, builder);
    for (size_t first = 0, end = 0; first < tied->len; first = end) {
        struct top_n group = top_n_new(sizeof *all, chosen->len, compare_turns, builder);
        for (; end < tied->len && compare_groups(&all[first], &all[end]) == 0; end++)
            top_n_offer(&group, &all[end]);
        g_autoptr(GArray) in_turn = top_n_finish(&group);
        for (size_t turn = 0; turn < in_turn->len; turn++) {
            g_array_index(in_turn, struct tied_pair, turn).turn = turn;
            top_n_offer(&shared, &g_array_index(in_turn, struct tied_pair, turn));
        }
    }
    g_autoptr(GArray) best = top_n_finish(&shared);
    for (size_t i = 0; i < best->len; i++)
        g_array_index(chosen, struct pair, i) = g_array_index(best, struct tied_pair, i).pair;
}

/* Leaves out the outer call sites that do not fit in `bytes`, and then sets `cut`. */
static json_t *chain_to_json(struct builder *builder, struct context context, size_t bytes,
                             bool *cut)
{
    json_t *chain = json_array();
    size_t used = 0;
    do {
        json_t *frames = site_frames(builder, context.site);
        used += json_bytes(frames);
        if (used > bytes && json_array_size(chain) > 0) {
            *cut = true;
            break;
        }
        json_array_extend(chain, frames);
        context = caller_of(builder, context);
    } while (context.site != NO_SITE);
    return chain;
}

static json_t *pair_to_json(struct builder *builder, const struct pair *pair, size_t bytes)
{
    enum {
        MEMBER_BYTES = 100,
    };
    size_t chain_bytes = (bytes - MIN(bytes, MEMBER_BYTES)) / 2;
    bool cut = false;
    json_t *row = json_object();
    put_count(row, "count", pair->count);
    json_object_set_new(row, "evicted", chain_to_json(builder, pair->evicted, chain_bytes, &cut));
    json_object_set_new(row, "incoming", chain_to_json(builder, pair->incoming, chain_bytes, &cut));
    if (cut)
        json_object_set_new(row, "truncated", json_true());
    return row;
}

/* As many pairs as fit in `bytes`. With `ration`, chains are cut so that each gets its share. */
static json_t *list_pairs(struct builder *builder, const GArray *pairs, size_t bytes, bool ration)
{
    json_t *listed = json_array();
    for (size_t i = 0; i < pairs->len; i++) {
        size_t allowed = ration ? bytes / (pairs->len - i) : SIZE_MAX;
        if (!append_within(listed,
                           pair_to_json(builder, &g_array_index(pairs, struct pair, i), allowed),
                           &bytes))
            break;
    }
    return listed;
}

static uint64_t evictions_of(const struct results *results, enum level level)
{
    uint64_t total = results->unlisted[level];
    for (size_t i = 0; i < results->pairs[level]->len; i++)
        total += g_array_index(results->pairs[level], struct pair, i).count;
    return total;
}

json_t *build_context_pairs(struct builder *builder, enum level level, size_t top, size_t bytes)
{
    const GArray *pairs = builder->results->pairs[level];
    uint64_t total = evictions_of(builder->results, level);
    struct top_n heaviest = top_n_new(sizeof(struct pair), top, compare_context_pairs, builder);
    for (size_t i = 0; i < pairs->len; i++)
        if (pair_has_contexts(&g_array_index(pairs, struct pair, i)))
            top_n_offer(&heaviest, &g_array_index(pairs, struct pair, i));

    g_autoptr(GArray) chosen = top_n_finish(&heaviest);
    if (builder->options->capacity_pairs && chosen->len)
        share_ties(builder, pairs, chosen);
    json_t *listed = list_pairs(builder, chosen, bytes, false);
    if (json_array_size(listed) < chosen->len) {
        json_decref(listed);
        listed = list_pairs(builder, chosen, bytes, true);
    }
    uint64_t other = total;
    for (size_t i = 0; i < json_array_size(listed); i++)
        other -= g_array_index(chosen, struct pair, i).count;
    return json_pack("{sI sI so}", "total", (json_int_t)total, "other", (json_int_t)other, "pairs",
                     listed);
}

/* Flat tables, because each of millions of pairs is looked up in them at random. */
struct families {
    size_t count;
    uint32_t *of_site;
    /* Members share a name, except where the code has none; the lowest one represents them. */
    const struct function **representatives;
};

static struct families find_families(const struct builder *builder)
{
    struct families families = {.count = codemap_function_count(builder->codemap)};
    families.of_site = g_new(uint32_t, builder->results->site_count);
    families.representatives = g_new0(const struct function *, families.count);
    for (uint32_t site = 0; site < builder->results->site_count; site++) {
        const struct function *function = function_of(builder, site);
        const struct function **representative = &families.representatives[function->family];
        if (!*representative ||
            (*representative != function && function_compare(function, *representative) < 0))
            *representative = function;
        families.of_site[site] = function->family;
    }
    return families;
}

static int compare_function_pairs(const void *left, const void *right, void *data)
{
    const struct function_pair *a = left, *b = right;
    const struct function *const *representatives = data;
    int order = ORDER(b->count, a->count);
    order = order ? order
                  : function_compare(representatives[a->incoming], representatives[b->incoming]);
    return order ? order
                 : function_compare(representatives[a->evicted], representatives[b->evicted]);
}

/* Each pair by its families, counting-sorted so that those of one incoming family lie together. */
static struct function_pair *group_by_incoming(const GArray *pairs, const struct families *families)
{
    g_autofree uint32_t *next = g_new0(uint32_t, families->count + 1);
    for (size_t i = 0; i < pairs->len; i++)
        next[families->of_site[g_array_index(pairs, struct pair, i).incoming.site] + 1]++;
    for (size_t family = 0; family < families->count; family++)
        next[family + 1] += next[family];
    struct function_pair *grouped = g_new0(struct function_pair, pairs->len);
    for (size_t i = 0; i < pairs->len; i++) {
        const struct pair *pair = &g_array_index(pairs, struct pair, i);
        uint32_t incoming = families->of_site[pair->incoming.site];
        grouped[next[incoming]++] =
            (struct function_pair){families->of_site[pair->evicted.site], incoming, pair->count};
    }
    return grouped;
}

static GArray *heaviest_function_pairs(const GArray *pairs, const struct families *families,
                                       size_t top)
{
    g_autofree struct function_pair *grouped = group_by_incoming(pairs, families);
    g_autofree uint64_t *sums = g_new0(uint64_t, families->count);
    struct top_n heaviest = top_n_new(sizeof(struct function_pair), top, compare_function_pairs,
                                      families->representatives);
    for (size_t first = 0, end = 0; first < pairs->len; first = end) {
        for (; end < pairs->len && grouped[end].incoming == grouped[first].incoming; end++)
            sums[grouped[end].evicted] += grouped[end].count;
        for (size_t i = first; i < end; i++) {
            struct function_pair sum = grouped[i];
            sum.count = sums[sum.evicted];
            sums[sum.evicted] = 0;
            if (sum.count)
                top_n_offer(&heaviest, &sum);
        }
    }
    return top_n_finish(&heaviest);
}

static void put_function_pairs(struct builder *builder, const struct families *families,
                               enum level level, size_t bytes, size_t path_bytes, json_t *table)
{
    g_autoptr(GArray) chosen =
        heaviest_function_pairs(builder->results->pairs[level], families, builder->options->topn);
    json_t *listed = json_array();
    uint64_t other = evictions_of(builder->results, level);
    for (size_t i = 0; i < chosen->len; i++) {
        const struct function_pair *pair = &g_array_index(chosen, struct function_pair, i);
        const struct function *evicted = families->representatives[pair->evicted];
        const struct function *incoming = families->representatives[pair->incoming];
        json_t *row = json_object();
        put_count(row, "count", pair->count);
        put_text(builder, row, "evicted", evicted->name);
        put_text(builder, row, "incoming", incoming->name);
        put_text(builder, row, "evicted_id", evicted->id);
        put_text(builder, row, "incoming_id", incoming->id);
        if (!append_within(listed, row, &bytes))
            break;
        other -= pair->count;
    }
    json_object_set_new(table, "by_function", listed);
    put_count(table, "by_function_other", other);
    struct listed_pairs rows = {(const struct function_pair *)chosen->data, json_array_size(listed),
                                families->of_site};
    json_object_set_new(table, "by_function_paths",
                        build_pair_paths(builder, level, &rows, path_bytes));
}

json_t *build_evictions(struct builder *builder, size_t bytes)
{
    /* Cases have little room, and seldom evict from the other levels. */
    size_t shares[LEVELS], all_shares = 0;
    for (int level = 0; level < LEVELS; level++)
        all_shares += shares[level] =
            !builder->options->suite || builder->results->pairs[level]->len > 0;
    struct families families = find_families(builder);
    json_t *evictions = json_object();
    for (int level = 0; level < LEVELS; level++) {
        /* Names take little room. The pairs of contexts get what their paths leave. */
        size_t own = bytes * shares[level] / MAX(all_shares, 1);
        g_autoptr(json_t) by_function = json_object();
        put_function_pairs(builder, &families, level, own / 5, own / 2, by_function);
        json_t *table = build_context_pairs(builder, level, builder->options->topn,
                                            own - MIN(own, json_bytes(by_function)));
        json_object_update(table, by_function);
        json_object_set_new(evictions, level_names[level], table);
    }
    g_free(families.of_site);
    g_free(families.representatives);
    return evictions;
}
