#include "server/store/segments.h"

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

int segment_write(const batch *frames, GError **error)
{
    int number = take_segment(frames->data->len, error);
    if (!number)
        return 0;
    g_autofree char *sql = g_strdup_printf(
        "INSERT INTO segment_%d SELECT sha256, substr($2, start + 1, stored_bytes)"
        " FROM " BATCH_ROWS("$1") " ON CONFLICT (sha256) DO UPDATE SET data = excluded.data",
        number);
    return db_run(error, sql, db_json(frames->rows),
                  db_bytes(frames->data->data, frames->data->len))
               ? number
               : 0;
}
