#include "server/store/pieces.h"

#include "server/store/frames.h"
#include "server/store/objects.h"
#include "server/store/packed.h"
#include "server/store/read_ahead.h"
#include "server/store/room.h"
#include "server/store/s3.h"

enum {
    /* Faster than PostgreSQL writes the bytes that it saves. */
    COMPRESSION_LEVEL = 1,
    BATCH_BYTES = 4 << 20,
    BATCH_PIECES = 1024,
    ROW_BYTES = 1024, /* what a piece takes in the database apart from its frame */
};

struct piece_hold {
    char *id;            /* NULL until it has a row */
    GHashTable *waiting; /* the plain GBytes of the next batch, by hash */
    size_t waiting_bytes;
    bool is_for_copy;
};

piece_hold *piece_hold_new(void)
{
    piece_hold *hold = g_new0(piece_hold, 1);
    hold->waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return hold;
}

piece_hold *piece_hold_new_for_copy(void)
{
    piece_hold *hold = piece_hold_new();
    hold->is_for_copy = true;
    return hold;
}

/* If this fails, the hold runs out. */
static void release(const piece_hold *hold)
{
    g_autoptr(PGresult) unused =
        db_query(NULL,
                 "WITH released AS (DELETE FROM holds WHERE id = $1)"
                 " SELECT FROM held_pieces held WHERE hold = $1"
                 "   AND NOT EXISTS (SELECT FROM upload_pieces WHERE piece = held.piece)"
                 "   AND NOT EXISTS (SELECT FROM upload_pieces WHERE base_1 = held.piece)"
                 "   AND NOT EXISTS (SELECT FROM upload_pieces WHERE base_2 = held.piece)"
                 "   AND NOT EXISTS (SELECT FROM upload_pieces WHERE base_3 = held.piece) LIMIT 1",
                 db_text(hold->id));
    if (!unused || PQntuples(unused) > 0)
        room_note_garbage();
}

void piece_hold_free(piece_hold *hold)
{
    if (hold->id)
        release(hold);
    g_hash_table_unref(hold->waiting);
    g_free(hold->id);
    g_free(hold);
}

bool pieces_fail_to_refer(GError **error)
{
    if (!error || !g_str_equal(error_code(*error), "not_found"))
        return false;
    g_clear_error(error);
    return fail(error, "unavailable", "the database lost pieces of the upload: send it again");
}

static bool renew(piece_hold *hold, GError **error)
{
    if (!hold->id) {
        hold->id = g_uuid_string_random();
        return db_run(error, "INSERT INTO holds (id) VALUES ($1)", db_text(hold->id));
    }
    g_autoptr(PGresult) rows =
        db_query(error, "UPDATE holds SET renewed_at = clock_timestamp() WHERE id = $1 RETURNING 1",
                 db_text(hold->id));
    return rows && (PQntuples(rows) > 0 ||
                    fail(error, "unavailable", "storing the upload stalled: send it again"));
}

/* The lock waits for a removal that is under way, and then leaves that piece out. */
static const char hold_sql[] =
    "WITH found AS (SELECT sha256, bytes FROM pieces"
    "   WHERE sha256 = ANY (ARRAY(SELECT jsonb_array_elements_text($2)))"
    "     AND (segment IS NOT NULL OR object IS NOT NULL) FOR KEY SHARE),"
    " held AS (INSERT INTO held_pieces SELECT $1, sha256 FROM found ON CONFLICT DO NOTHING)"
    " SELECT coalesce(json_object_agg(sha256, bytes), '{}') FROM found";

/* The commit of the job that needs these rows will flush them to disk. */
static bool commit_lazily(db_transaction *transaction, GError **error)
{
    return db_script("SET LOCAL synchronous_commit = off", error) && db_commit(transaction, error);
}

json_t *pieces_hold(piece_hold *hold, const json_t *hashes, GError **error)
{
    g_autoptr(db_transaction) transaction = db_begin(error);
    g_autoptr(json_t) found =
        transaction && renew(hold, error)
            ? db_query_json(error, hold_sql, db_text(hold->id), db_json(hashes))
            : NULL;
    return found && commit_lazily(transaction, error) ? g_steal_pointer(&found) : NULL;
}

static json_t *waiting_hashes(const piece_hold *hold)
{
    json_t *hashes = json_array();
    GHashTableIter each;
    g_hash_table_iter_init(&each, hold->waiting);
    for (void *hash; g_hash_table_iter_next(&each, &hash, NULL);)
        json_array_append_new(hashes, json_string(hash));
    return hashes;
}

/* The lock on a row that someone else has added meanwhile keeps it until it is held. */
static const char add_sql[] =
    "INSERT INTO pieces (sha256, bytes, stored_bytes, segment, object)"
    " SELECT sha256, bytes, stored_bytes, segment, object FROM " BATCH_ROWS " ORDER BY sha256"
    " ON CONFLICT (sha256) DO UPDATE SET stored_bytes = excluded.stored_bytes,"
    "   segment = excluded.segment, object = excluded.object"
    "   WHERE pieces.segment IS NULL AND pieces.object IS NULL";

static bool store(piece_hold *hold, batch *frames, bool as_objects, const json_t *hashes,
                  GError **error)
{
    g_autoptr(db_transaction) transaction = frames_write(frames, as_objects, error);
    return transaction && db_run(error, add_sql, db_json(frames->rows)) &&
           (db_run(error, hold_sql, db_text(hold->id), db_json(hashes)) ||
            pieces_fail_to_refer(error)) &&
           commit_lazily(transaction, error);
}

/* It counts pieces that are stored already, or a refusal would tell what other projects have. */
static bool check_room(const piece_hold *hold, bool as_objects, GError **error)
{
    int64_t bytes = (int64_t)g_hash_table_size(hold->waiting) * ROW_BYTES +
                    (as_objects ? 0 : (int64_t)hold->waiting_bytes);
    return bytes == 0 ||
           (hold->is_for_copy ? room_check_copy(bytes, error) : room_check(bytes, error));
}

bool pieces_flush(piece_hold *hold, GError **error)
{
    bool as_objects;
    if (!objects_are_wanted(&as_objects, error) || !check_room(hold, as_objects, error))
        return false;
    g_autoptr(json_t) hashes = waiting_hashes(hold), found = pieces_hold(hold, hashes, error);
    if (!found)
        return false;
    g_autoptr(batch) missing = batch_new();
    for (size_t i = 0; i < json_array_size(hashes); i++) {
        const char *hash = json_string_value(json_array_get(hashes, i));
        if (json_object_get(found, hash))
            continue;
        size_t size;
        const void *bytes = g_bytes_get_data(g_hash_table_lookup(hold->waiting, hash), &size);
        g_autoptr(GBytes) packed = packed_compress(bytes, size, COMPRESSION_LEVEL);
        batch_add(missing, hash, size, packed);
    }
    g_hash_table_remove_all(hold->waiting);
    hold->waiting_bytes = 0;
    return missing->data->len == 0 || store(hold, missing, as_objects, hashes, error);
}

bool piece_put(piece_hold *hold, const void *bytes, size_t size, char sha256[PIECE_HASH_SIZE],
               GError **error)
{
    g_assert(size > 0 && size <= PIECE_MAX_BYTES);
    char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, size);
    g_strlcpy(sha256, hash, PIECE_HASH_SIZE);
    g_hash_table_insert(hold->waiting, hash, g_bytes_new(bytes, size));
    hold->waiting_bytes += size;
    return (hold->waiting_bytes < BATCH_BYTES && g_hash_table_size(hold->waiting) < BATCH_PIECES) ||
           pieces_flush(hold, error);
}

GBytes *piece_read(const char *sha256, GError **error)
{
    g_autoptr(GBytes) frame = read_ahead_frame(sha256, error);
    return frame ? packed_expand(frame, PIECE_MAX_BYTES, error) : NULL;
}

void pieces_let_go(void)
{
    read_ahead_forget();
    s3_disconnect();
}
