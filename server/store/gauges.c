#include "server/store/gauges.h"

#include <math.h>

#include "server/store/room.h"
#include "server/store/workers.h"

static bool load_storage(struct gauges *gauges, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error, "SELECT sum(stored_bytes) FILTER (WHERE segment IS NOT NULL) AS in_database,"
               " sum(stored_bytes) FILTER (WHERE object IS NOT NULL) AS in_objects,"
               " (SELECT sum(length(data)) FROM upload_chunks) AS old FROM pieces");
    struct room room;
    if (!rows || !room_measure(&room, error))
        return false;
    gauges->database_bytes = (double)room.used;
    gauges->left_bytes = room.left == ROOM_UNKNOWN ? INFINITY : (double)room.left;
    gauges->piece_bytes_in_database = db_get_real(rows, 0, "in_database");
    gauges->piece_bytes_in_objects = db_get_real(rows, 0, "in_objects");
    gauges->old_upload_bytes = db_get_real(rows, 0, "old");
    return true;
}

bool gauges_load(struct gauges *gauges, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error,
        "SELECT count(*) AS queued, extract(epoch FROM clock_timestamp() - min(created_at)) AS age,"
        " (SELECT count(*) FROM jobs WHERE state = 'running') AS running,"
        " (SELECT count(*) FROM workers WHERE seen_at > now() - make_interval(secs => $1))"
        "  AS workers,"
        " (SELECT sum(bytes) FROM uploads WHERE stored) AS uploaded"
        " FROM jobs WHERE state = 'queued'",
        db_int(WORKERS_FRESH_SECONDS));
    if (!rows)
        return false;
    gauges->jobs_queued = db_get_real(rows, 0, "queued");
    gauges->jobs_running = db_get_real(rows, 0, "running");
    gauges->queue_age_seconds = db_get_real(rows, 0, "age");
    gauges->workers = db_get_real(rows, 0, "workers");
    gauges->upload_bytes = db_get_real(rows, 0, "uploaded");
    return load_storage(gauges, error);
}
