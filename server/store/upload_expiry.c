#include "server/store/upload_expiry.h"

#include "common/util/log.h"
#include "server/runtime/shutdown.h"

bool upload_drop_if_unused(const char *sha256, GError **error)
{
    /* The lock is a statement of its own, so that the others see the jobs of whom it waited for. */
    g_autoptr(db_transaction) transaction = db_begin(error);
    return transaction &&
           db_run(error, "SELECT FROM uploads WHERE sha256 = $1 FOR UPDATE", db_text(sha256)) &&
           db_run(error,
                  "DELETE FROM charges WHERE upload = $1 AND NOT EXISTS (SELECT FROM jobs"
                  "  WHERE project_id = charges.project_id"
                  "    AND (upload = $1 OR stdin = $1 OR root = $1))",
                  db_text(sha256)) &&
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
 * The same statement ends each project's charges, by that project's own use.
 */
static const char old_uploads_sql[] =
    "WITH successes AS NOT MATERIALIZED (SELECT own.*, upload, stdin, root"
    "   FROM job_history own JOIN jobs ON jobs.id = job_id WHERE own.state = 'succeeded'),"
    " kept AS ("
    "   SELECT project_id, upload, stdin, root FROM jobs"
    "     WHERE state = 'queued' OR state = 'running'"
    "   UNION (SELECT DISTINCT ON (project_id, benchmark, selection)"
    "       project_id, upload, stdin, root"
    "     FROM successes JOIN projects ON projects.id = project_id AND branch = main_branch"
    "     ORDER BY project_id, benchmark, selection, placed_at DESC, placed_id DESC, job_id DESC)"
    "   UNION SELECT project_id, upload, stdin, root FROM rules JOIN successes USING (project_id)"
    "     WHERE pin IS NOT NULL AND commit = ANY (commits_named(rules.project_id, pin))"
    "   UNION SELECT recent.project_id, base.upload, base.stdin, base.root"
    "     FROM jobs recent, LATERAL ("
    "       SELECT run.* FROM unnest(recent.ancestors) WITH ORDINALITY ancestor (name, distance),"
    "         unnest(commits_named(recent.project_id, name)) named (hash), LATERAL ("
    "           SELECT DISTINCT ON (selection) upload, stdin, root FROM successes"
    "           WHERE project_id = recent.project_id AND benchmark = recent.benchmark"
    "             AND commit = hash AND hash <> recent.commit"
    "           ORDER BY selection, job_id DESC) run"
    "       ORDER BY distance FETCH FIRST ROW WITH TIES) base"
    "     WHERE recent.kind = 'tracked' AND recent.created_at > now() - make_interval(days => $1)),"
    " needed AS (SELECT project_id, hash FROM kept, unnest(ARRAY[upload, stdin, root]) hash),"
    " uncharged AS (DELETE FROM charges WHERE (project_id, upload) IN ("
    "   SELECT project_id, upload FROM charges WHERE used_at < now() - make_interval(days => $1)"
    "     AND NOT EXISTS (SELECT FROM needed"
    "       WHERE project_id = charges.project_id AND hash = upload)"
    "   FOR UPDATE SKIP LOCKED))"
    " SELECT sha256, used_at FROM uploads"
    " WHERE stored AND used_at < now() - make_interval(days => $1)"
    "   AND NOT EXISTS (SELECT FROM needed WHERE hash = sha256)";

/* A submission since the list was made has changed `used_at`, or holds the row until it has. */
static const char expire_sql[] =
    "WITH expired AS ("
    "   UPDATE uploads SET stored = false WHERE sha256 = $1 AND stored AND used_at = $2"
    "   RETURNING sha256),"
    " uncharged AS (DELETE FROM charges WHERE upload IN (TABLE expired)),"
    " old AS (DELETE FROM upload_chunks WHERE sha256 IN (TABLE expired))"
    " DELETE FROM upload_pieces WHERE upload IN (TABLE expired)";

static bool expire(const PGresult *rows, const char *why, GError **error)
{
    for (int row = 0; row < PQntuples(rows) && !shutdown_reached(SHUTDOWN_DRAINING); row++) {
        const char *sha256 = db_get_text(rows, row, "sha256");
        if (!db_run(error, expire_sql, db_text(sha256), db_text(db_get_text(rows, row, "used_at"))))
            return false;
        log_info("upload %s %s", sha256, why);
    }
    return true;
}

bool uploads_expire(int days, GError **error)
{
    g_autoptr(PGresult) old = db_query(error, old_uploads_sql, db_int(days));
    return old && expire(old, "expired", error);
}

bool uploads_expire_broken(GError **error)
{
    g_autoptr(PGresult) broken =
        db_query(error, "SELECT sha256, used_at FROM uploads WHERE sha256 IN ("
                        "  SELECT upload FROM pieces JOIN upload_pieces ON piece = sha256"
                        "    OR base_1 = sha256 OR base_2 = sha256 OR base_3 = sha256"
                        "  WHERE segment IS NULL AND object IS NULL)");
    return broken && expire(broken, "has lost a piece, and counts as expired", error);
}
