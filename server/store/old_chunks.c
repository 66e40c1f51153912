#include "server/store/old_chunks.h"

#include "common/util/log.h"
#include "server/runtime/shutdown.h"
#include "server/store/objects.h"
#include "server/store/packed.h"
#include "server/store/pieces.h"
#include "server/store/room.h"

enum {
    EMPTY_TABLE_BYTES = 64 << 10,
    LEAST_WASTE_BYTES = 8 << 20,
};

GBytes *old_chunks_read(const char *upload, int64_t offset, GError **error)
{
    g_autoptr(GBytes) packed =
        db_query_bytes(error, "SELECT data FROM upload_chunks WHERE sha256 = $1 AND number = $2",
                       db_text(upload), db_int(offset / OLD_CHUNK_BYTES));
    g_autoptr(GBytes) chunk = packed ? packed_expand(packed, OLD_CHUNK_BYTES, error) : NULL;
    if (!chunk)
        return NULL;
    size_t skipped = offset % OLD_CHUNK_BYTES;
    return g_bytes_new_from_bytes(chunk, skipped, g_bytes_get_size(chunk) - skipped);
}

/* The row's lock keeps out expiry, and another server that is converting the same upload. */
static bool replace_chunks(const char *upload, const json_t *list, GError **error)
{
    g_autoptr(db_transaction) transaction = db_begin(error);
    return transaction &&
           db_run(error, "SELECT FROM uploads WHERE sha256 = $1 FOR NO KEY UPDATE",
                  db_text(upload)) &&
           db_run(error,
                  "WITH old AS (DELETE FROM upload_chunks WHERE sha256 = $1 RETURNING 1)"
                  " INSERT INTO upload_pieces (upload, start, piece) SELECT $1, start, piece"
                  " FROM jsonb_to_recordset($2) AS list (start bigint, piece text)"
                  " WHERE EXISTS (TABLE old)",
                  db_text(upload), db_json(list)) &&
           db_commit(transaction, error);
}

static bool convert(const char *upload, int64_t bytes, GError **error)
{
    g_autoptr(piece_hold) hold = piece_hold_new_for_copy();
    g_autoptr(json_t) list = json_array();
    for (int64_t start = 0; start < bytes; start += OLD_CHUNK_BYTES) {
        if (shutdown_reached(SHUTDOWN_DRAINING))
            return true;
        g_autoptr(GBytes) chunk = old_chunks_read(upload, start, error);
        char piece[PIECE_HASH_SIZE];
        if (!chunk ||
            !piece_put(hold, g_bytes_get_data(chunk, NULL), g_bytes_get_size(chunk), piece, error))
            return false;
        json_array_append_new(list,
                              json_pack("{s:I, s:s}", "start", (json_int_t)start, "piece", piece));
    }
    return pieces_flush(hold, error) && replace_chunks(upload, list, error);
}

/* An upload that cannot be read must not hold up the others. */
static bool convert_until(int64_t deadline, bool *finished, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error, "SELECT sha256, bytes FROM uploads"
               " WHERE sha256 IN (SELECT sha256 FROM upload_chunks) ORDER BY used_at DESC");
    for (int row = 0; rows && row < PQntuples(rows); row++) {
        if (g_get_monotonic_time() > deadline || shutdown_reached(SHUTDOWN_DRAINING)) {
            *finished = false;
            break;
        }
        const char *upload = db_get_text(rows, row, "sha256");
        g_autoptr(GError) cause = NULL;
        if (convert(upload, db_get_int(rows, row, "bytes"), &cause)) {
            *finished = false; /* the next call vacuums */
        } else if (g_str_equal(error_code(cause), "internal") ||
                   g_str_equal(error_code(cause), "not_found")) {
            log_warning("cannot turn upload %s into pieces: %s", upload, cause->message);
        } else {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
    }
    return rows != NULL;
}

/*
 * Needs no room. After VACUUM, a row that is written again goes into the first hole in the file,
 * and VACUUM cuts off the file's end once that is empty. The table grows only while something such
 * as a backup keeps VACUUM from making holes, and then this gives up.
 */
static bool squeeze(int64_t size, int64_t live, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error, "SELECT sha256, number FROM upload_chunks");
    int64_t step = MAX((size - live) / 8 / OLD_CHUNK_BYTES, 1);
    for (int row = 0; rows && row < PQntuples(rows) && !shutdown_reached(SHUTDOWN_DRAINING);
         row++) {
        g_autoptr(PGresult) moved = db_query(
            error,
            "UPDATE upload_chunks SET data = data || '' WHERE sha256 = $1 AND number = $2"
            " RETURNING pg_total_relation_size('upload_chunks') AS size",
            db_text(db_get_text(rows, row, "sha256")), db_int(db_get_int(rows, row, "number")));
        if (!moved)
            return false;
        if (PQntuples(moved) && db_get_int(moved, 0, "size") > size + size / 50 + OLD_CHUNK_BYTES)
            break;
        if ((row + 1) % step == 0 && !db_script("VACUUM upload_chunks", error))
            return false;
    }
    return rows && db_script("VACUUM upload_chunks", error);
}

static bool measure(int64_t *size, int64_t *live, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error, "SELECT pg_total_relation_size('upload_chunks') AS size,"
                        " sum(length(data)) AS live FROM upload_chunks");
    *size = rows ? db_get_int(rows, 0, "size") : 0;
    *live = rows ? db_get_int(rows, 0, "live") : 0;
    return rows != NULL;
}

static bool is_wasteful(int64_t size, int64_t live)
{
    return size - live > live / 8 + LEAST_WASTE_BYTES;
}

bool old_chunks_remain(bool *remain, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error,
                                        "SELECT WHERE EXISTS (SELECT FROM upload_chunks)"
                                        " OR pg_total_relation_size('upload_chunks') > $1",
                                        db_int(EMPTY_TABLE_BYTES));
    *remain = rows && PQntuples(rows) > 0;
    return rows != NULL;
}

/*
 * Unlike TRUNCATE, VACUUM keeps whatever a snapshot can still see, so it may take several tries.
 * VACUUM FULL shrinks the indexes too, and holds its lock only for a moment once no row is left.
 */
static bool give_back(bool *finished, GError **error)
{
    g_autoptr(PGresult) empty =
        db_script("VACUUM upload_chunks", error)
            ? db_query(error, "SELECT WHERE pg_relation_size('upload_chunks') = 0")
            : NULL;
    int64_t size, live;
    if (!empty ||
        (PQntuples(empty) > 0 && !db_script("VACUUM (FULL, SKIP_LOCKED) upload_chunks", error)) ||
        !measure(&size, &live, error))
        return false;
    if (size > EMPTY_TABLE_BYTES)
        *finished = false;
    return true;
}

bool old_chunks_drain(int64_t deadline, bool *finished, GError **error)
{
    int64_t size, live;
    bool as_objects;
    if (!measure(&size, &live, error) || !objects_are_wanted(&as_objects, error))
        return false;
    if (live == 0)
        return give_back(finished, error);
    if (as_objects || room_check_copy(live, NULL))
        return convert_until(deadline, finished, error);
    return !is_wasteful(size, live) ||
           (db_script("VACUUM upload_chunks", error) && measure(&size, &live, error) &&
            (!is_wasteful(size, live) || squeeze(size, live, error)));
}
