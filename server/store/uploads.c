#include "server/store/uploads.h"

#include <errno.h>

#include "common/util/log.h"
#include "server/runtime/shutdown.h"
#include "server/store/packed.h"

enum {
    /* Faster than PostgreSQL writes the bytes that it saves. */
    COMPRESSION_LEVEL = 1,
};

static bool store_chunks(const struct spool *spool, GError **error)
{
    g_autofree char *chunk = g_malloc(UPLOAD_CHUNK_BYTES);
    for (uint64_t offset = 0; offset < spool->bytes; offset += UPLOAD_CHUNK_BYTES) {
        ssize_t size = (ssize_t)MIN(spool->bytes - offset, UPLOAD_CHUNK_BYTES);
        if (pread(spool->fd, chunk, size, (off_t)offset) != size)
            return fail(error, "internal", "cannot read the upload back: %s", g_strerror(errno));
        g_autoptr(GBytes) packed = packed_compress(chunk, size, COMPRESSION_LEVEL);
        if (!db_run(error, "INSERT INTO upload_chunks VALUES ($1, $2, $3)",
                    db_text(spool_sha256(spool)), db_int(offset / UPLOAD_CHUNK_BYTES),
                    db_bytes(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed))))
            return false;
    }
    return true;
}

bool upload_store(const struct spool *spool, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error,
                 "INSERT INTO uploads (sha256, bytes, stored) VALUES ($1, $2, false)"
                 " ON CONFLICT (sha256) DO UPDATE SET used_at = clock_timestamp() RETURNING stored",
                 db_text(spool_sha256(spool)), db_int(spool->bytes));
    if (!rows)
        return false;
    return db_get_bool(rows, 0, "stored") ||
           (store_chunks(spool, error) &&
            db_run(error, "UPDATE uploads SET stored = true WHERE sha256 = $1",
                   db_text(spool_sha256(spool))));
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

GBytes *upload_read_chunk(const char *sha256, int64_t number, GError **error)
{
    g_autoptr(GBytes) packed =
        db_query_bytes(error, "SELECT data FROM upload_chunks WHERE sha256 = $1 AND number = $2",
                       db_text(sha256), db_int(number));
    return packed ? packed_expand(packed, UPLOAD_CHUNK_BYTES, error) : NULL;
}

bool upload_drop_if_unused(const char *sha256, GError **error)
{
    /* Two statements, so that the second sees the jobs of those whom the first waited for. */
    g_autoptr(db_transaction) transaction = db_begin(error);
    return transaction &&
           db_run(error, "SELECT FROM uploads WHERE sha256 = $1 FOR UPDATE", db_text(sha256)) &&
           db_run(error,
                  "DELETE FROM uploads WHERE sha256 = $1"
                  " AND NOT EXISTS (SELECT FROM jobs WHERE upload = $1 OR stdin = $1 OR root = $1)",
                  db_text(sha256)) &&
           db_commit(transaction, error);
}

bool uploads_drop_unused(GError **error)
{
    g_autoptr(PGresult) unused = db_query(
        error,
        "SELECT sha256 FROM uploads WHERE NOT EXISTS (SELECT FROM jobs WHERE upload = sha256)"
        " AND NOT EXISTS (SELECT FROM jobs WHERE stdin = sha256)"
        " AND NOT EXISTS (SELECT FROM jobs WHERE root = sha256)");
    for (int row = 0; unused && row < PQntuples(unused) && !shutdown_reached(SHUTDOWN_DRAINING);
         row++)
        if (!upload_drop_if_unused(db_get_text(unused, row, "sha256"), error))
            return false;
    return unused != NULL;
}

/*
 * Kept whatever their age: the uploads of jobs yet to end, of each benchmark's newest success on
 * its main branch, of pinned commits, and of the baselines of recent jobs. Each shard of a suite
 * counts as a benchmark, and its cases, which may be many times the rest of history, do not.
 */
static const char old_uploads_sql[] =
    "WITH successes AS NOT MATERIALIZED (SELECT own.*, upload, stdin, root"
    "   FROM job_history own JOIN jobs ON jobs.id = job_id WHERE own.state = 'succeeded'),"
    " kept AS ("
    "   SELECT upload, stdin, root FROM jobs WHERE state = 'queued' OR state = 'running'"
    "   UNION (SELECT DISTINCT ON (project_id, benchmark, selection) upload, stdin, root"
    "     FROM successes JOIN projects ON projects.id = project_id AND branch = main_branch"
    "     ORDER BY project_id, benchmark, selection, placed_at DESC, placed_id DESC, job_id DESC)"
    "   UNION SELECT upload, stdin, root FROM rules JOIN successes USING (project_id)"
    "     WHERE pin IS NOT NULL AND commit = ANY (commits_named(rules.project_id, pin))"
    "   UNION SELECT base.upload, base.stdin, base.root FROM jobs recent, LATERAL ("
    "       SELECT run.* FROM unnest(recent.ancestors) WITH ORDINALITY ancestor (name, distance),"
    "         unnest(commits_named(recent.project_id, name)) named (hash), LATERAL ("
    "           SELECT DISTINCT ON (selection) upload, stdin, root FROM successes"
    "           WHERE project_id = recent.project_id AND benchmark = recent.benchmark"
    "             AND commit = hash AND hash <> recent.commit"
    "           ORDER BY selection, job_id DESC) run"
    "       ORDER BY distance FETCH FIRST ROW WITH TIES) base"
    "     WHERE recent.kind = 'tracked' AND recent.created_at > now() - make_interval(days => $1))"
    " SELECT sha256, used_at FROM uploads"
    " WHERE stored AND used_at < now() - make_interval(days => $1)"
    "   AND NOT EXISTS (SELECT FROM kept WHERE upload = sha256)"
    "   AND NOT EXISTS (SELECT FROM kept WHERE stdin = sha256)"
    "   AND NOT EXISTS (SELECT FROM kept WHERE root = sha256)";

/* A submission since the list was made has changed `used_at`, or holds the row until it has. */
static const char expire_sql[] =
    "WITH expired AS ("
    "   UPDATE uploads SET stored = false WHERE sha256 = $1 AND stored AND used_at = $2"
    "   RETURNING sha256)"
    " DELETE FROM upload_chunks WHERE sha256 IN (TABLE expired)";

bool uploads_expire(int days, GError **error)
{
    g_autoptr(PGresult) old = db_query(error, old_uploads_sql, db_int(days));
    for (int row = 0; old && row < PQntuples(old) && !shutdown_reached(SHUTDOWN_DRAINING); row++) {
        const char *sha256 = db_get_text(old, row, "sha256");
        if (!db_run(error, expire_sql, db_text(sha256), db_text(db_get_text(old, row, "used_at"))))
            return false;
        log_info("upload %s expired", sha256);
    }
    return old != NULL;
}
