#include "server/store/reclaim.h"

#include "server/runtime/shutdown.h"
#include "server/store/frames.h"
#include "server/store/objects.h"
#include "server/store/pieces.h"
#include "server/store/room.h"
#include "server/store/segments.h"

enum {
    WASTE_PERCENT = 25,
    SHORT_WASTE_PERCENT = 2,
};

/* Writes the conditions that no row refers to a piece. */
static const char unused_sql[] =
    "SELECT string_agg(format("
    "   ' AND NOT EXISTS (SELECT FROM %s keeper WHERE keeper.%I = pieces.sha256)',"
    "   conrelid::regclass, attname), '') AS unused"
    " FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]"
    " WHERE confrelid = 'pieces'::regclass AND confdeltype IN ('a', 'r')";

/* Whoever comes to refer to a piece locks it, so the second statement sees all who did. */
bool reclaim_pieces(GError **error)
{
    if (!db_run(error, "DELETE FROM holds WHERE renewed_at < now() - make_interval(secs => $1)",
                db_int(PIECE_HOLD_SECONDS)))
        return false;
    g_autoptr(PGresult) conditions = db_query(error, unused_sql);
    if (!conditions)
        return false;
    const char *unused = db_get_text(conditions, 0, "unused");
    g_autofree char *find = g_strdup_printf(
        "SELECT json_agg(sha256) AS hashes, max(sha256) AS last FROM (SELECT sha256 FROM pieces"
        " WHERE sha256 > $1 %s ORDER BY sha256 LIMIT 5000 FOR UPDATE SKIP LOCKED) found",
        unused);
    g_autofree char *remove = g_strdup_printf(
        "DELETE FROM pieces WHERE sha256 = ANY (ARRAY(SELECT json_array_elements_text($1))) %s",
        unused);
    for (char after[PIECE_HASH_SIZE] = ""; !shutdown_reached(SHUTDOWN_DRAINING);) {
        g_autoptr(db_transaction) transaction = db_begin(error);
        g_autoptr(PGresult) found = transaction ? db_query(error, find, db_text(after)) : NULL;
        if (!found || !db_get_text(found, 0, "last"))
            return found != NULL;
        if (!db_run(error, remove, db_text(db_get_text(found, 0, "hashes"))) ||
            !db_commit(transaction, error))
            return false;
        g_strlcpy(after, db_get_text(found, 0, "last"), sizeof after);
    }
    return true;
}

/* Another server may truncate and open the segment meanwhile. */
static bool move_out(int number, bool as_objects, GError **error)
{
    while (!shutdown_reached(SHUTDOWN_DRAINING)) {
        g_autoptr(json_t) hashes = db_query_json(
            error,
            FRAMES_TO_MOVE("segment = $1 AND (SELECT closed FROM segments WHERE number = $1)"),
            db_int(number));
        if (!json_array_size(hashes))
            return hashes != NULL;
        if (!frames_move(hashes, as_objects, error))
            return false;
    }
    return true;
}

bool reclaim_segments(bool room_is_short, int64_t deadline, bool *finished, GError **error)
{
    bool as_objects;
    if (!objects_are_wanted(&as_objects, error))
        return false;
    g_autoptr(PGresult) rows =
        segments_list_wasteful(room_is_short ? SHORT_WASTE_PERCENT : WASTE_PERCENT, error);
    for (int row = 0; rows && row < PQntuples(rows); row++) {
        int number = (int)db_get_int(rows, row, "number");
        int64_t live = db_get_int(rows, row, "live");
        bool done = g_get_monotonic_time() < deadline && !shutdown_reached(SHUTDOWN_DRAINING);
        if (done && !((live == 0 || as_objects || room_check_copy(live, error)) &&
                      segment_close(number, error) && move_out(number, as_objects, error) &&
                      segment_truncate(number, &done, error)))
            return false;
        if (!done) { /* copying another would only take more room */
            *finished = false;
            break;
        }
    }
    return rows != NULL;
}
