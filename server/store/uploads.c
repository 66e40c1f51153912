#include "server/store/uploads.h"

#include <errno.h>

#include "server/core/cutting.h"
#include "server/store/old_chunks.h"

struct staging {
    piece_hold *hold;
    json_t *lists; /* for each upload's hash, an array of its pieces' starts and hashes */
};

staging *staging_new(void)
{
    staging *staged = g_new(staging, 1);
    *staged = (staging){.hold = piece_hold_new(), .lists = json_object()};
    return staged;
}

void staging_free(staging *staged)
{
    piece_hold_free(staged->hold);
    json_decref(staged->lists);
    g_free(staged);
}

bool upload_stage(staging *staged, const struct spool *spool, GError **error)
{
    if (!spool)
        return true;
    json_t *list = json_array();
    json_object_set_new(staged->lists, spool_sha256(spool), list);
    g_autofree uint8_t *buffer = g_malloc0(CUT_CONTEXT_BYTES + CUT_MAX_BYTES);
    uint8_t *ahead = buffer + CUT_CONTEXT_BYTES;
    for (uint64_t offset = 0; offset < spool->bytes;) {
        size_t size = MIN(spool->bytes - offset, CUT_MAX_BYTES);
        if (pread(spool->fd, ahead, size, (off_t)offset) != (ssize_t)size)
            return fail(error, "internal", "cannot read the upload back: %s", g_strerror(errno));
        size = cut_piece(ahead, size);
        char piece[PIECE_HASH_SIZE];
        if (!piece_put(staged->hold, ahead, size, piece, error))
            return false;
        json_array_append_new(list,
                              json_pack("{s:I, s:s}", "start", (json_int_t)offset, "piece", piece));
        memmove(buffer, buffer + size, CUT_CONTEXT_BYTES);
        offset += size;
    }
    return pieces_flush(staged->hold, error);
}

#define LISTED "SELECT start, piece FROM jsonb_to_recordset($2) AS list (start bigint, piece text)"

/* An upload of an earlier release was cut otherwise, into pieces that no client would ask about. */
static bool set_pieces(const char *sha256, const json_t *list, GError **error)
{
    return db_run(error, "DELETE FROM upload_chunks WHERE sha256 = $1", db_text(sha256)) &&
           db_run(error,
                  "DELETE FROM upload_pieces WHERE upload = $1 AND start IN ("
                  "  SELECT start FROM (SELECT start, piece FROM upload_pieces WHERE upload = $1"
                  "    EXCEPT " LISTED ") outdated)",
                  db_text(sha256), db_json(list)) &&
           db_run(error,
                  "INSERT INTO upload_pieces (upload, start, piece) SELECT $1, * FROM (" LISTED
                  ") listed ON CONFLICT DO NOTHING",
                  db_text(sha256), db_json(list));
}

bool upload_store(const staging *staged, const struct spool *spool, GError **error)
{
    const char *sha256 = spool_sha256(spool);
    return db_run(error,
                  "INSERT INTO uploads (sha256, bytes, stored) VALUES ($1, $2, true)"
                  " ON CONFLICT (sha256) DO UPDATE SET used_at = clock_timestamp(), stored = true",
                  db_text(sha256), db_int(spool->bytes)) &&
           (set_pieces(sha256, json_object_get(staged->lists, sha256), error) ||
            pieces_fail_to_refer(error));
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

bool upload_list_pieces(const char *sha256, int64_t offset, struct upload_piece *pieces,
                        size_t *count, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error,
                 "SELECT piece, start, bytes FROM upload_pieces JOIN pieces ON sha256 = piece"
                 " WHERE upload = $1 AND start >= $2 ORDER BY start LIMIT $3",
                 db_text(sha256), db_int(offset), db_int(*count));
    if (!rows)
        return false;
    *count = PQntuples(rows);
    for (int row = 0; row < PQntuples(rows); row++) {
        g_strlcpy(pieces[row].sha256, db_get_text(rows, row, "piece"), PIECE_HASH_SIZE);
        pieces[row].start = db_get_int(rows, row, "start");
        pieces[row].bytes = db_get_int(rows, row, "bytes");
    }
    return true;
}

static PGresult *find_piece(const char *sha256, int64_t offset, GError **error)
{
    return db_query(error,
                    "SELECT piece, start FROM upload_pieces WHERE upload = $1 AND start <= $2"
                    " ORDER BY start DESC LIMIT 1",
                    db_text(sha256), db_int(offset));
}

GBytes *upload_read(const char *sha256, int64_t offset, GError **error)
{
    g_autoptr(PGresult) rows = find_piece(sha256, offset, error);
    if (rows && PQntuples(rows) == 0) {
        g_autoptr(GError) cause = NULL;
        GBytes *chunk = old_chunks_read(sha256, offset, &cause);
        if (chunk)
            return chunk;
        PQclear(rows);
        rows = find_piece(sha256, offset, error);
        if (rows && PQntuples(rows) == 0) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
    }
    g_autoptr(GBytes) piece = rows ? piece_read(db_get_text(rows, 0, "piece"), error) : NULL;
    if (!piece)
        return NULL;
    size_t skipped = offset - db_get_int(rows, 0, "start");
    return g_bytes_new_from_bytes(piece, skipped,
                                  MIN(g_bytes_get_size(piece) - skipped, UPLOAD_CHUNK_BYTES));
}
