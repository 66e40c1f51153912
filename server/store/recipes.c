#include "server/store/recipes.h"

#include "server/store/frames.h"
#include "server/store/packed.h"

static void read_bases(struct recipe *recipe, const PGresult *rows, int row)
{
    g_autoptr(json_t) bases = db_get_json(rows, row, "bases");
    g_autoptr(json_t) spans = db_get_json(rows, row, "base_spans");
    recipe->base_count = json_array_size(bases);
    for (size_t i = 0; i < recipe->base_count; i++) {
        struct base *base = &recipe->bases[i];
        g_strlcpy(base->sha256, json_string_value(json_array_get(bases, i)), PIECE_HASH_SIZE);
        base->offset = (int32_t)json_integer_value(json_array_get(spans, 2 * i));
        base->bytes = (int32_t)json_integer_value(json_array_get(spans, 2 * i + 1));
    }
}

GArray *recipes_from_rows(PGresult *rows)
{
    g_autoptr(PGresult) owned = rows;
    GArray *recipes = owned ? g_array_new(false, false, sizeof(struct recipe)) : NULL;
    for (int row = 0; owned && row < PQntuples(owned); row++) {
        struct recipe recipe = {.start = db_get_int(owned, row, "start"),
                                .bytes = db_get_int(owned, row, "bytes")};
        g_strlcpy(recipe.sha256, db_get_text(owned, row, "sha256"), PIECE_HASH_SIZE);
        g_strlcpy(recipe.piece, db_get_text(owned, row, "piece"), PIECE_HASH_SIZE);
        read_bases(&recipe, owned, row);
        g_array_append_val(recipes, recipe);
    }
    return recipes;
}

json_t *recipe_to_row(const struct recipe *recipe)
{
    static const char *const columns[RECIPE_MAX_BASES] = {"base_1", "base_2", "base_3"};
    json_t *row =
        json_pack("{s:I, s:s}", "start", (json_int_t)recipe->start, "piece", recipe->piece);
    if (recipe->base_count == 0)
        return row;
    json_t *spans = json_array();
    for (size_t i = 0; i < MIN(recipe->base_count, RECIPE_MAX_BASES); i++) {
        json_object_set_new(row, columns[i], json_string(recipe->bases[i].sha256));
        json_array_append_new(spans, json_integer(recipe->bases[i].offset));
        json_array_append_new(spans, json_integer(recipe->bases[i].bytes));
    }
    json_object_set_new(row, "base_spans", spans);
    json_object_set_new(row, "plain", json_string(recipe->sha256));
    json_object_set_new(row, "plain_bytes", json_integer(recipe->bytes));
    return row;
}

json_t *recipe_list_bases(const struct recipe *recipe)
{
    json_t *hashes = json_array();
    for (size_t i = 0; i < recipe->base_count; i++)
        json_array_append_new(hashes, json_string(recipe->bases[i].sha256));
    return hashes;
}

void recipe_list_needs(const struct recipe *recipe, json_t *hashes)
{
    g_autoptr(json_t) bases = recipe_list_bases(recipe);
    json_array_extend(hashes, bases);
    json_array_append_new(hashes, json_string(recipe->piece));
}

/* Not by piece_read(), which would read ahead in the bases' upload and drop what it has of ours. */
GBytes *recipe_read_bases(const struct recipe *recipe, GError **error)
{
    g_autoptr(json_t) hashes = recipe_list_bases(recipe);
    g_autoptr(GPtrArray) frames = frames_read(hashes, error);
    if (!frames)
        return NULL;
    g_autoptr(GByteArray) joined = g_byte_array_new();
    for (guint i = 0; i < frames->len; i++) {
        if (!frames->pdata[i]) {
            error_set(error, "not_found", "the piece %s is not stored", recipe->bases[i].sha256);
            return NULL;
        }
        g_autoptr(GBytes) base = packed_expand(frames->pdata[i], PIECE_MAX_BYTES, error);
        if (!base)
            return NULL;
        g_byte_array_append(joined, g_bytes_get_data(base, NULL), g_bytes_get_size(base));
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&joined));
}

GBytes *recipe_read(const struct recipe *recipe, GError **error)
{
    g_autoptr(GBytes) piece = piece_read(recipe->piece, error);
    if (!piece || recipe->base_count == 0)
        return g_steal_pointer(&piece);
    g_autoptr(GBytes) bases = recipe_read_bases(recipe, error);
    return bases ? packed_apply_delta(piece, bases, recipe->bytes, error) : NULL;
}
