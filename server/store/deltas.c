/*
 * Where the earlier upload has a delta, its bases are used again, so reading never follows a chain.
 * As the builds drift from those bases the deltas grow, until a piece is stored as it is and
 * becomes a base itself.
 */
#include "server/store/deltas.h"

#include "server/store/packed.h"

enum {
    LEAST_GAIN = 2, /* a delta must be this many times smaller than the compressed piece */
    PATIENCE = 8,   /* after so many that were not, only one piece in as many is tried */
};

struct delta_maker {
    GArray *earlier;
    GHashTable *by_hash; /* its recipes; NULL for one that it has more than once */
    int64_t shift;       /* the offset there less the offset here, at the last piece in common */
    unsigned misses;
};

delta_maker *delta_maker_new(GArray *earlier)
{
    delta_maker *maker = g_new(delta_maker, 1);
    *maker =
        (delta_maker){.earlier = earlier, .by_hash = g_hash_table_new(g_str_hash, g_str_equal)};
    for (guint i = 0; i < earlier->len; i++) {
        struct recipe *recipe = &g_array_index(earlier, struct recipe, i);
        bool is_repeated = g_hash_table_contains(maker->by_hash, recipe->sha256);
        g_hash_table_insert(maker->by_hash, recipe->sha256, is_repeated ? NULL : recipe);
    }
    return maker;
}

void delta_maker_free(delta_maker *maker)
{
    g_hash_table_unref(maker->by_hash);
    g_array_unref(maker->earlier);
    g_free(maker);
}

void delta_maker_pass(delta_maker *maker, const struct recipe *recipe)
{
    const struct recipe *same = g_hash_table_lookup(maker->by_hash, recipe->sha256);
    if (!same)
        return;
    maker->shift = same->start - recipe->start;
    maker->misses = 0;
}

static int64_t overlap(const struct recipe *recipe, const struct base *base)
{
    return MIN(recipe->bytes, base->offset + base->bytes) - MAX(0, base->offset);
}

/* Keeps those that overlap the piece most. */
static void consider(struct recipe *recipe, const struct base *base)
{
    if (overlap(recipe, base) <= 0)
        return;
    struct base *least = &recipe->bases[0];
    for (size_t i = 0; i < recipe->base_count; i++) {
        if (g_str_equal(recipe->bases[i].sha256, base->sha256))
            return;
        if (overlap(recipe, &recipe->bases[i]) < overlap(recipe, least))
            least = &recipe->bases[i];
    }
    if (recipe->base_count < RECIPE_MAX_BASES)
        recipe->bases[recipe->base_count++] = *base;
    else if (overlap(recipe, base) > overlap(recipe, least))
        *least = *base;
}

static void choose_bases(const delta_maker *maker, struct recipe *recipe)
{
    for (guint i = 0; i < maker->earlier->len; i++) {
        const struct recipe *old = &g_array_index(maker->earlier, struct recipe, i);
        int64_t offset = old->start - maker->shift - recipe->start;
        if (offset >= recipe->bytes || offset + old->bytes <= 0)
            continue;
        struct base base = {.offset = (int32_t)offset, .bytes = (int32_t)old->bytes};
        g_strlcpy(base.sha256, old->piece, sizeof base.sha256);
        if (old->base_count == 0)
            consider(recipe, &base);
        for (size_t j = 0; j < old->base_count; j++) {
            base = old->bases[j];
            base.offset += (int32_t)offset;
            consider(recipe, &base);
        }
    }
}

/* Leaves `delta` NULL if a base is gone or damaged, or the delta would not pay. */
static bool make_delta(piece_hold *hold, const struct recipe *recipe, const void *bytes,
                       GBytes **delta, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bases = recipe_read_bases(recipe, &cause);
    if (!bases &&
        (g_str_equal(error_code(cause), "not_found") || g_str_equal(error_code(cause), "internal")))
        return true;
    if (!bases) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    g_autoptr(GBytes) made = packed_make_delta(bytes, recipe->bytes, bases);
    g_autoptr(GBytes) alone = packed_compress(bytes, recipe->bytes, 1);
    if (g_bytes_get_size(made) * LEAST_GAIN > g_bytes_get_size(alone))
        return true;
    g_autoptr(json_t) hashes = recipe_list_bases(recipe);
    g_autoptr(json_t) held = pieces_hold(hold, hashes, error);
    if (json_object_size(held) == recipe->base_count)
        *delta = g_steal_pointer(&made);
    return held != NULL;
}

bool delta_maker_put(delta_maker *maker, piece_hold *hold, struct recipe *recipe, const void *bytes,
                     GError **error)
{
    if (maker->misses < PATIENCE || maker->misses % PATIENCE == 0)
        choose_bases(maker, recipe);
    g_autoptr(GBytes) delta = NULL;
    if (recipe->base_count > 0 && !make_delta(hold, recipe, bytes, &delta, error))
        return false;
    maker->misses = delta ? 0 : maker->misses + 1;
    if (delta)
        return piece_put(hold, g_bytes_get_data(delta, NULL), g_bytes_get_size(delta),
                         recipe->piece, error);
    recipe->base_count = 0;
    return piece_put(hold, bytes, recipe->bytes, recipe->piece, error);
}
