#include "server/store/moves.h"

#include "common/util/log.h"
#include "server/runtime/settings.h"
#include "server/runtime/shutdown.h"
#include "server/store/frames.h"
#include "server/store/objects.h"
#include "server/store/old_chunks.h"
#include "server/store/pieces.h"
#include "server/store/room.h"

/* It only saves work: a move is safe without it. */
static bool take_turn(bool *taken, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error,
                 "UPDATE storage SET mover = $1, mover_until = now() + interval '1 minute'"
                 " WHERE mover = $1 OR mover_until < now() RETURNING 1",
                 db_text(settings()->origin));
    *taken = rows && PQntuples(rows) > 0;
    return rows != NULL;
}

/* Going by segment gives their room back one after another. */
static json_t *find_misplaced(bool as_objects, GError **error)
{
    if (!settings()->object_store)
        return json_null();
    return db_query_json(error, as_objects ? FRAMES_TO_MOVE("segment IS NOT NULL ORDER BY segment")
                                           : FRAMES_TO_MOVE("object IS NOT NULL ORDER BY object"));
}

static bool move_pieces(bool as_objects, int64_t deadline, GError **error)
{
    do {
        g_autoptr(json_t) hashes = find_misplaced(as_objects, error);
        if (json_is_null(hashes))
            log_info("every piece is now in the %s", as_objects ? "object store" : "database");
        if (!json_array_size(hashes))
            return hashes != NULL;
        if (!(as_objects || room_check(2L * PIECE_MAX_BYTES, error)) ||
            !frames_move(hashes, as_objects, error))
            return false;
    } while (g_get_monotonic_time() < deadline && !shutdown_reached(SHUTDOWN_DRAINING));
    return true;
}

bool moves_advance(int64_t deadline, bool *finished, GError **error)
{
    bool has_chunks, as_objects, has_turn;
    if (!old_chunks_remain(&has_chunks, error) || !objects_are_wanted(&as_objects, error))
        return false;
    g_autoptr(json_t) misplaced = find_misplaced(as_objects, error);
    if (!misplaced || (!has_chunks && json_is_null(misplaced)))
        return misplaced != NULL;
    if (!take_turn(&has_turn, error))
        return false;
    if (!has_turn || !json_is_null(misplaced))
        *finished = false;
    return !has_turn || ((!has_chunks || old_chunks_drain(deadline, finished, error)) &&
                         (json_is_null(misplaced) || move_pieces(as_objects, deadline, error)));
}
