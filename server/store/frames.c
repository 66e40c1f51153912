#include "server/store/frames.h"

#include "common/util/log.h"
#include "server/store/objects.h"
#include "server/store/packed.h"
#include "server/store/pieces.h"
#include "server/store/room.h"
#include "server/store/segments.h"

static bool has_hash(GBytes *frame, const char *sha256)
{
    g_autoptr(GBytes) plain = frame ? packed_expand(frame, PIECE_MAX_BYTES, NULL) : NULL;
    g_autofree char *hash = plain ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, plain) : NULL;
    return g_strcmp0(hash, sha256) == 0;
}

static bool note_lost(const char *sha256, const char *object, GError **error)
{
    log_error("the object %s is missing or damaged, so the piece %s is lost until it is sent again",
              object, sha256);
    room_note_garbage();
    return db_run(error, "UPDATE pieces SET object = NULL WHERE sha256 = $1 AND object = $2",
                  db_text(sha256), db_text(object));
}

/* A proxy may answer in the store's place for a while, so one wrong answer loses nothing. */
static bool read_again(const char *sha256, const char *object, void **frame, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (void *)object);
    g_autoptr(GPtrArray) objects = objects_check(error) ? objects_read(names, error) : NULL;
    if (!objects)
        return false;
    if (!has_hash(objects->pdata[0], sha256))
        return note_lost(sha256, object, error);
    *frame = g_bytes_ref(objects->pdata[0]);
    return true;
}

/* `rows` and `frames` have an element for each piece. */
static bool read_objects(const PGresult *rows, GPtrArray *frames, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int row = 0; row < PQntuples(rows); row++)
        if (!frames->pdata[row] && db_get_text(rows, row, "object"))
            g_ptr_array_add(names, (void *)db_get_text(rows, row, "object"));
    if (names->len == 0)
        return true;
    g_autoptr(GPtrArray) objects = objects_read(names, error);
    if (!objects)
        return false;
    for (int row = 0, next = 0; row < PQntuples(rows); row++) {
        const char *sha256 = db_get_text(rows, row, "sha256");
        const char *object = db_get_text(rows, row, "object");
        if (frames->pdata[row] || !object)
            continue;
        GBytes *frame = objects->pdata[next++];
        if (has_hash(frame, sha256))
            frames->pdata[row] = g_bytes_ref(frame);
        else if (!read_again(sha256, object, &frames->pdata[row], error))
            return false;
    }
    return true;
}

/* Leaves out those that are not in a segment. One statement sees a piece and its bytes alike. */
static bool read_segments(const json_t *hashes, GPtrArray *frames, GError **error)
{
    for (guint i = 0; i < frames->len; i++) {
        if (frames->pdata[i])
            continue;
        g_autoptr(GBytes) frame =
            db_query_bytes(error,
                           "SELECT coalesce((SELECT segment_read(segment, sha256)"
                           "   FROM pieces WHERE sha256 = $1), '')",
                           db_text(json_string_value(json_array_get(hashes, i))));
        if (!frame)
            return false;
        if (g_bytes_get_size(frame))
            frames->pdata[i] = g_steal_pointer(&frame);
    }
    return true;
}

/* The second look at the segments finds a piece that was leaving the object store. */
GPtrArray *frames_read(const json_t *hashes, GError **error)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_set_size(frames, (int)json_array_size(hashes));
    if (!read_segments(hashes, frames, error))
        return NULL;
    if (!g_ptr_array_find(frames, NULL, NULL))
        return g_steal_pointer(&frames);
    g_autoptr(PGresult) rows =
        db_query(error,
                 "SELECT hash AS sha256, (SELECT object FROM pieces WHERE sha256 = hash)"
                 " FROM jsonb_array_elements_text($1) WITH ORDINALITY asked (hash, place)"
                 " ORDER BY place",
                 db_json(hashes));
    return rows && read_objects(rows, frames, error) && read_segments(hashes, frames, error)
               ? g_steal_pointer(&frames)
               : NULL;
}

db_transaction *frames_write(batch *frames, bool as_objects, GError **error)
{
    if (as_objects && !objects_write(frames, error))
        return NULL;
    g_autoptr(db_transaction) transaction = db_begin(error);
    return transaction && (as_objects || segment_write(frames, error))
               ? g_steal_pointer(&transaction)
               : NULL;
}

/* Everyone who waits for the locks on pieces takes them in the order of their hashes. */
static const char move_sql[] =
    "WITH moved AS MATERIALIZED (SELECT batch.* FROM " BATCH_ROWS " JOIN pieces USING (sha256)"
    "   ORDER BY sha256 FOR NO KEY UPDATE OF pieces)"
    " UPDATE pieces SET stored_bytes = moved.stored_bytes, segment = moved.segment,"
    "   object = moved.object FROM moved WHERE pieces.sha256 = moved.sha256";

bool frames_move(const json_t *hashes, bool as_objects, GError **error)
{
    g_autoptr(GPtrArray) read = frames_read(hashes, error);
    if (!read)
        return false;
    g_autoptr(batch) frames = batch_new();
    for (guint i = 0; i < read->len; i++) {
        const char *sha256 = json_string_value(json_array_get(hashes, i));
        if (read->pdata[i])
            batch_add(frames, sha256, 0, read->pdata[i]);
        else if (!segment_note_lost(sha256, error))
            return false;
    }
    if (frames->data->len == 0)
        return true;
    g_autoptr(db_transaction) transaction = frames_write(frames, as_objects, error);
    return transaction && db_run(error, move_sql, db_json(frames->rows)) &&
           db_commit(transaction, error);
}
