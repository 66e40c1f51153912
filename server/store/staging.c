#include "server/store/staging.h"

#include "server/core/cutting.h"
#include "server/store/deltas.h"
#include "server/store/project_pieces.h"
#include "server/store/room.h"

enum {
    ROW_BYTES = 512 /* of upload_pieces, with its indexes */
};

struct staging {
    int64_t project_id;
    const char *benchmark;
    piece_hold *hold;
    json_t *rows; /* an array for each upload's hash */
};

staging *staging_new(int64_t project_id, const char *benchmark)
{
    staging *staged = g_new(staging, 1);
    *staged = (staging){project_id, benchmark, piece_hold_new(), json_object()};
    return staged;
}

void staging_free(staging *staged)
{
    piece_hold_free(staged->hold);
    pieces_let_go();
    json_decref(staged->rows);
    g_free(staged);
}

/* Recipes with no more than a start, a size and a hash. */
static GArray *cut(const struct spool *spool, GError **error)
{
    g_autoptr(GArray) recipes = g_array_new(false, false, sizeof(struct recipe));
    g_autofree uint8_t *buffer = g_malloc0(CUT_CONTEXT_BYTES + CUT_MAX_BYTES);
    uint8_t *ahead = buffer + CUT_CONTEXT_BYTES;
    for (uint64_t start = 0; start < spool->bytes;) {
        size_t size = MIN(spool->bytes - start, CUT_MAX_BYTES);
        if (!spool_read(spool, ahead, size, start, error))
            return NULL;
        size = cut_piece(ahead, size);
        struct recipe recipe = {.start = (int64_t)start, .bytes = (int64_t)size};
        g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, ahead, size);
        g_strlcpy(recipe.sha256, hash, sizeof recipe.sha256);
        g_array_append_val(recipes, recipe);
        memmove(buffer, buffer + size, CUT_CONTEXT_BYTES);
        start += size;
    }
    return g_steal_pointer(&recipes);
}

static gboolean lacks_a_piece(void *hash G_GNUC_UNUSED, void *recipe, void *held)
{
    g_autoptr(json_t) needs = json_array();
    recipe_list_needs(recipe, needs);
    for (size_t i = 0; i < json_array_size(needs); i++)
        if (!json_object_get(held, json_string_value(json_array_get(needs, i))))
            return true;
    return false;
}

static void list_needs(void *hash G_GNUC_UNUSED, void *recipe, void *hashes)
{
    recipe_list_needs(recipe, hashes);
}

/* The project's recipes for those of these pieces that it has, with all that they need held. */
static GHashTable *hold_known(const staging *staged, const GArray *recipes, GError **error)
{
    g_autoptr(json_t) hashes = json_array();
    for (guint i = 0; i < recipes->len; i++)
        json_array_append_new(hashes, json_string(g_array_index(recipes, struct recipe, i).sha256));
    g_autoptr(GHashTable) known = project_pieces_find(staged->project_id, hashes, error);
    if (!known)
        return NULL;
    json_array_clear(hashes);
    g_hash_table_foreach(known, list_needs, hashes);
    g_autoptr(json_t) held = pieces_hold(staged->hold, hashes, error);
    if (!held)
        return NULL;
    g_hash_table_foreach_remove(known, lacks_a_piece, held);
    return g_steal_pointer(&known);
}

static bool put_pieces(const staging *staged, const struct spool *spool, GArray *recipes,
                       GHashTable *known, delta_maker *maker, GError **error)
{
    g_autofree void *bytes = g_malloc(CUT_MAX_BYTES);
    for (guint i = 0; i < recipes->len; i++) {
        struct recipe *recipe = &g_array_index(recipes, struct recipe, i);
        const struct recipe *same = g_hash_table_lookup(known, recipe->sha256);
        int64_t start = recipe->start;
        if (same) {
            *recipe = *same;
            recipe->start = start;
            delta_maker_pass(maker, recipe);
            continue;
        }
        if (!spool_read(spool, bytes, recipe->bytes, start, error) ||
            !delta_maker_put(maker, staged->hold, recipe, bytes, error))
            return false;
        struct recipe *copy = g_memdup2(recipe, sizeof *recipe);
        g_hash_table_replace(known, copy->sha256, copy);
    }
    return pieces_flush(staged->hold, error);
}

bool staging_add(staging *staged, const char *column, const struct spool *spool, GError **error)
{
    if (!spool)
        return true;
    g_autoptr(GArray) recipes = cut(spool, error);
    if (!recipes || !room_check((int64_t)recipes->len * ROW_BYTES, error))
        return false;
    g_autoptr(GHashTable) known = hold_known(staged, recipes, error);
    GArray *earlier =
        known ? project_pieces_of_last_job(staged->project_id, staged->benchmark, column, error)
              : NULL;
    g_autoptr(delta_maker) maker = earlier ? delta_maker_new(earlier) : NULL;
    if (!maker || !put_pieces(staged, spool, recipes, known, maker, error))
        return false;
    json_t *rows = json_array();
    for (guint i = 0; i < recipes->len; i++)
        json_array_append_new(rows, recipe_to_row(&g_array_index(recipes, struct recipe, i)));
    json_object_set_new(staged->rows, spool_sha256(spool), rows);
    return true;
}

const json_t *staging_rows(const staging *staged, const struct spool *spool)
{
    return json_object_get(staged->rows, spool_sha256(spool));
}
