#include "server/store/segments.h"

#include "server/runtime/shutdown.h"

enum {
    PAUSE_MILLISECONDS = 50,
    PAUSES = 40,
};

/*
 * Segments fill one after another, so that what arrived together, and will expire together, lies
 * together. A segment is full at 16 MiB, which doubles whenever 48 segments would not hold it all.
 */
#define CHOOSE_SQL(waiting)                                                                        \
    "UPDATE segments SET written = written + $1 WHERE number = ("                                  \
    "   SELECT number FROM segments WHERE NOT closed"                                              \
    "   ORDER BY written >= (SELECT 2 ^ ceil(log(2, greatest(sum(written) / 48, 16777216)))"       \
    "                        FROM segments), number"                                               \
    "   LIMIT 1 FOR UPDATE " waiting ") RETURNING number, written = $1 AS was_empty"

/* The segment's row stays locked, so that it is not closed while it is being written to. */
static int take_segment(size_t bytes, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error, CHOOSE_SQL("SKIP LOCKED"), db_int(bytes));
    if (rows && PQntuples(rows) == 0) {
        PQclear(rows);
        rows = db_query(error, CHOOSE_SQL(""), db_int(bytes));
    }
    if (!rows)
        return 0;
    if (PQntuples(rows) == 0)
        return fail(error, "unavailable", "the store of uploads is being compacted");
    int number = (int)db_get_int(rows, 0, "number");
    g_autofree char *create = g_strdup_printf(
        "CREATE TABLE IF NOT EXISTS segment_%d (LIKE segment_template INCLUDING ALL)", number);
    return !db_get_bool(rows, 0, "was_empty") || db_script(create, error) ? number : 0;
}

bool segment_write(batch *frames, GError **error)
{
    int number = take_segment(frames->data->len, error);
    if (!number)
        return false;
    for (size_t i = 0; i < json_array_size(frames->rows); i++)
        json_object_set_new(json_array_get(frames->rows, i), "segment", json_integer(number));
    g_autofree char *sql = g_strdup_printf(
        "INSERT INTO segment_%d SELECT sha256, substr($2, start + 1, stored_bytes)"
        " FROM " BATCH_ROWS " ON CONFLICT (sha256) DO UPDATE SET data = excluded.data",
        number);
    return db_run(error, sql, db_json(frames->rows),
                  db_bytes(frames->data->data, frames->data->len));
}

bool segment_note_lost(const char *sha256, GError **error)
{
    return db_run(error,
                  "UPDATE pieces SET segment = NULL WHERE sha256 = $1 AND segment IS NOT NULL"
                  " AND NOT EXISTS (SELECT FROM segment_read(segment, sha256))",
                  db_text(sha256));
}

#define SEGMENTS_WITH_LIVE_BYTES                                                                   \
    "segments, LATERAL (SELECT coalesce(sum(stored_bytes), 0) AS live FROM pieces"                 \
    "   WHERE segment = number) summed"

PGresult *segments_list_wasteful(int percent, GError **error)
{
    return db_query(error,
                    "SELECT number, live FROM " SEGMENTS_WITH_LIVE_BYTES
                    " WHERE written > 0 AND (closed OR (written - live) * 100 >= written * $1)"
                    " ORDER BY live",
                    db_int(percent));
}

bool segment_close(int number, GError **error)
{
    return db_run(error, "UPDATE segments SET closed = true WHERE number = $1 AND written > 0",
                  db_int(number));
}

/*
 * TRUNCATE takes rows away from older snapshots too. pg_dump takes its snapshot before its locks,
 * so one that saw pieces in the segment would save them without their bytes. A standby that gives
 * feedback has no database here, and autovacuum, which reads nothing, has no user.
 */
static const char older_snapshots_sql[] =
    "SELECT FROM pg_stat_activity WHERE age(backend_xmin) >= age($1::xid) AND usesysid IS NOT NULL"
    " AND coalesce(datname, current_database()) = current_database() AND pid <> pg_backend_pid()";

static bool await_snapshots(const char *xid, bool *gone, GError **error)
{
    for (int pause = 0; pause < PAUSES; pause++) {
        g_autoptr(PGresult) older = db_query(error, older_snapshots_sql, db_text(xid));
        if (!older)
            return false;
        if ((*gone = PQntuples(older) == 0) ||
            !shutdown_sleep(SHUTDOWN_DRAINING, PAUSE_MILLISECONDS))
            break;
    }
    return true;
}

/* Nobody reads an empty segment, so the only lock to wait for is a backup's or autovacuum's. */
static bool truncate_now(int number, int64_t truncations, bool *done, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error, "SELECT segment_truncate($1, $2) AS done",
                                        db_int(number), db_int(truncations));
    *done = rows && db_get_bool(rows, 0, "done");
    return rows != NULL;
}

bool segment_truncate(int number, bool *done, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error,
        "SELECT truncations, pg_current_xact_id()::xid AS xid FROM segments"
        " WHERE number = $1 AND closed AND NOT EXISTS (SELECT FROM pieces WHERE segment = $1)",
        db_int(number));
    if (!rows)
        return false;
    *done = true;
    return PQntuples(rows) == 0 || /* another server has truncated it */
           (await_snapshots(db_get_text(rows, 0, "xid"), done, error) &&
            (!*done || truncate_now(number, db_get_int(rows, 0, "truncations"), done, error)));
}

/* The lock keeps out a writer who is storing one of those pieces again. */
static bool scrub(int number, GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "DELETE FROM segment_%1$d WHERE sha256 = ANY (ARRAY(SELECT sha256 FROM segment_%1$d kept"
        "  WHERE NOT EXISTS (SELECT FROM pieces WHERE sha256 = kept.sha256 AND segment = %1$d)"
        "  LIMIT 100)) RETURNING 1",
        number);
    for (bool more = true; more && !shutdown_reached(SHUTDOWN_DRAINING);) {
        g_autoptr(db_transaction) transaction = db_begin(error);
        if (!transaction ||
            !db_run(error, "SELECT FROM segments WHERE number = $1 FOR UPDATE", db_int(number)))
            return false;
        g_autoptr(PGresult) deleted = db_query(error, sql);
        if (!deleted || !db_commit(transaction, error))
            return false;
        more = PQntuples(deleted) > 0;
    }
    return true;
}

bool segments_scrub(GError **error)
{
    g_autoptr(GArray) numbers = db_query_ids(error, "SELECT number FROM " SEGMENTS_WITH_LIVE_BYTES
                                                    " WHERE live < written AND NOT closed");
    for (guint i = 0; numbers && i < numbers->len; i++)
        if (!scrub((int)g_array_index(numbers, int64_t, i), error))
            return false;
    return numbers != NULL;
}
