#include "server/store/uploads.h"

#include "server/store/old_chunks.h"

#define COLUMNS "start, piece, plain, plain_bytes, base_1, base_2, base_3, base_spans"
#define STAGED "SELECT " COLUMNS " FROM jsonb_populate_recordset(NULL::upload_pieces, $2)"

/*
 * Rows that the upload has already may be outdated: an earlier release cut it otherwise, into
 * pieces that no client would ask about, or the store has lost one of them.
 */
static bool set_pieces(const char *sha256, const json_t *rows, GError **error)
{
    return db_run(error, "DELETE FROM upload_chunks WHERE sha256 = $1", db_text(sha256)) &&
           db_run(error,
                  "DELETE FROM upload_pieces WHERE upload = $1 AND start = ANY (ARRAY("
                  "  SELECT start FROM (SELECT " COLUMNS " FROM upload_pieces WHERE upload = $1"
                  "    EXCEPT " STAGED ") outdated))",
                  db_text(sha256), db_json(rows)) &&
           db_run(error,
                  "INSERT INTO upload_pieces (upload, " COLUMNS ") SELECT $1, * FROM (" STAGED
                  ") staged ON CONFLICT DO NOTHING",
                  db_text(sha256), db_json(rows));
}

bool upload_store(const staging *staged, const struct spool *spool, GError **error)
{
    const char *sha256 = spool_sha256(spool);
    return db_run(error,
                  "INSERT INTO uploads (sha256, bytes, stored) VALUES ($1, $2, true)"
                  " ON CONFLICT (sha256) DO UPDATE SET used_at = clock_timestamp(), stored = true",
                  db_text(sha256), db_int(spool->bytes)) &&
           (set_pieces(sha256, staging_rows(staged, spool), error) || pieces_fail_to_refer(error));
}

bool upload_reuse(const char *sha256, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error,
        "UPDATE uploads SET used_at = clock_timestamp() WHERE sha256 = $1 AND stored RETURNING 1",
        db_text(sha256));
    if (rows && PQntuples(rows) == 0)
        return fail(error, "upload_expired", "the job's upload has expired: submit it again");
    return rows != NULL;
}

GArray *upload_list_pieces(const char *sha256, int64_t offset, int most, GError **error)
{
    return recipes_from_rows(db_query(error,
                                      "SELECT " RECIPE_COLUMNS " FROM recipes"
                                      " WHERE upload = $1 AND start >= $2 ORDER BY start LIMIT $3",
                                      db_text(sha256), db_int(offset), db_int(most)));
}

static GArray *find_piece(const char *sha256, int64_t offset, GError **error)
{
    return recipes_from_rows(
        db_query(error,
                 "SELECT " RECIPE_COLUMNS " FROM recipes WHERE upload = $1 AND start = ("
                 "  SELECT start FROM upload_pieces WHERE upload = $1 AND start <= $2"
                 "  ORDER BY start DESC LIMIT 1)",
                 db_text(sha256), db_int(offset)));
}

GBytes *upload_read(const char *sha256, int64_t offset, GError **error)
{
    g_autoptr(GArray) found = find_piece(sha256, offset, error);
    if (found && found->len == 0) {
        g_autoptr(GError) cause = NULL;
        GBytes *chunk = old_chunks_read(sha256, offset, &cause);
        if (chunk)
            return chunk;
        g_array_unref(found);
        found = find_piece(sha256, offset, error);
        if (found && found->len == 0) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
    }
    const struct recipe *recipe = found ? &g_array_index(found, struct recipe, 0) : NULL;
    g_autoptr(GBytes) piece = recipe ? recipe_read(recipe, error) : NULL;
    if (!piece)
        return NULL;
    size_t skipped = offset - recipe->start;
    return g_bytes_new_from_bytes(piece, skipped,
                                  MIN(g_bytes_get_size(piece) - skipped, UPLOAD_CHUNK_BYTES));
}
