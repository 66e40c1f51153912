/*
 * The call paths behind each listed pair of functions.
 *
 * A pair of contexts is two instructions and their callers, and the evictions of two functions are
 * spread over many of those. So the pairs that have the same callers count as one path, and the
 * heaviest of them stands for it. Paths share most frames, and refer to them by index.
 */
#include "collector/profile/pair_paths.h"

#include "collector/model/base/flat_map.h"
#include "collector/profile/top_n.h"
#include "common/util/cleanup.h"
#include "common/util/sorting.h"

enum {
    PATHS_OF_A_PAIR = 3,
    MAX_PATH_FRAMES = 64,
};

struct path {
    const struct pair *heaviest;
    uint64_t along; /* the evictions of all pairs with these callers */
    uint32_t row;   /* of its functions, in `listed` */
};

static GArray *sum_paths(const GArray *pairs, const struct listed_pairs *listed,
                         struct builder *builder)
{
    struct flat_map rows = {0}, known = {0};
    for (uint32_t row = 0; row < listed->count; row++)
        flat_map_insert(&rows, listed->rows[row].evicted, listed->rows[row].incoming, row + 1);

    GArray *paths = g_array_new(FALSE, FALSE, sizeof(struct path));
    for (size_t i = 0; i < pairs->len; i++) {
        const struct pair *pair = &g_array_index(pairs, struct pair, i);
        if (!pair_has_contexts(pair))
            continue;
        const uint64_t *row = flat_map_find(&rows, listed->family_of_site[pair->evicted.site],
                                            listed->family_of_site[pair->incoming.site]);
        if (!row)
            continue;
        uint64_t scopes = (uint64_t)pair->evicted.scope << 32 | pair->incoming.scope;
        const uint64_t *number = flat_map_find(&known, scopes, *row);
        if (!number) {
            struct path path = {pair, pair->count, (uint32_t)*row - 1};
            flat_map_insert(&known, scopes, *row, g_array_append_val(paths, path)->len);
            continue;
        }
        struct path *path = &g_array_index(paths, struct path, *number - 1);
        path->along += pair->count;
        if (compare_context_pairs(pair, path->heaviest, builder) < 0)
            path->heaviest = pair;
    }
    flat_map_clear(&rows);
    flat_map_clear(&known);
    return paths;
}

static int compare_paths(const void *left, const void *right, void *builder)
{
    const struct path *a = left, *b = right;
    int order = ORDER(b->along, a->along);
    return order ? order : compare_context_pairs(a->heaviest, b->heaviest, builder);
}

/* For each row, an array of its heaviest paths. */
static GPtrArray *choose_paths(const GArray *paths, size_t rows, struct builder *builder)
{
    g_autofree struct top_n *heaviest = g_new0(struct top_n, rows);
    for (size_t row = 0; row < rows; row++)
        heaviest[row] = top_n_new(sizeof(struct path), PATHS_OF_A_PAIR, compare_paths, builder);
    for (size_t i = 0; i < paths->len; i++) {
        const struct path *path = &g_array_index(paths, struct path, i);
        top_n_offer(&heaviest[path->row], path);
    }
    GPtrArray *chosen = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t row = 0; row < rows; row++)
        g_ptr_array_add(chosen, top_n_finish(&heaviest[row]));
    return chosen;
}

struct path_table {
    struct builder *builder;
    json_t *frames, *paths;
    GHashTable *indexes; /* a site, to the indexes of its frames */
    size_t bytes;        /* that are left */
};

/* NULL if there is no room for the site's frames. */
static json_t *site_indexes(struct path_table *table, uint32_t site)
{
    json_t *indexes = g_hash_table_lookup(table->indexes, GUINT_TO_POINTER(site));
    if (indexes)
        return indexes;
    json_t *frames = site_frames(table->builder, site);
    size_t needed = json_bytes(frames), first = json_array_size(table->frames);
    if (needed > table->bytes)
        return NULL;
    table->bytes -= needed;
    json_array_extend(table->frames, frames);
    indexes = json_array();
    for (size_t i = first; i < json_array_size(table->frames); i++)
        json_array_append_new(indexes, json_integer((json_int_t)i));
    g_hash_table_insert(table->indexes, GUINT_TO_POINTER(site), indexes);
    return indexes;
}

static bool put_chain(struct path_table *table, json_t *row, const char *side,
                      struct context context)
{
    json_t *chain = json_array();
    json_object_set_new(row, side, chain);
    for (; context.site != NO_SITE && json_array_size(chain) < MAX_PATH_FRAMES;
         context = caller_of(table->builder, context)) {
        json_t *indexes = site_indexes(table, context.site);
        if (!indexes)
            return false;
        json_array_extend(chain, indexes);
    }
    if (context.site != NO_SITE)
        json_object_set_new(row, "truncated", json_true());
    return true;
}

static bool add_path(struct path_table *table, const struct path *path)
{
    g_autoptr(json_t) row = json_object();
    put_count(row, "pair", path->row);
    put_count(row, "along", path->along);
    put_count(row, "count", path->heaviest->count);
    return put_chain(table, row, "evicted", path->heaviest->evicted) &&
           put_chain(table, row, "incoming", path->heaviest->incoming) &&
           append_within(table->paths, g_steal_pointer(&row), &table->bytes);
}

json_t *build_pair_paths(struct builder *builder, enum level level,
                         const struct listed_pairs *listed, size_t bytes)
{
    g_autoptr(GArray) paths = sum_paths(builder->results->pairs[level], listed, builder);
    g_autoptr(GPtrArray) chosen = choose_paths(paths, listed->count, builder);
    g_autoptr(GHashTable) indexes = json_table_new();
    struct path_table table = {builder, json_array(), json_array(), indexes, bytes};

    /* Every pair gets its heaviest path before any gets a second. */
    bool has_room = true;
    for (size_t rank = 0; rank < PATHS_OF_A_PAIR; rank++) {
        for (size_t row = 0; has_room && row < chosen->len; row++) {
            const GArray *own = chosen->pdata[row];
            has_room = rank >= own->len || add_path(&table, &g_array_index(own, struct path, rank));
        }
    }
    return json_pack("{so so}", "frames", table.frames, "paths", table.paths);
}
