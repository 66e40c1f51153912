#include "server/store/retention.h"

#include <inttypes.h>

#include "common/util/log.h"
#include "server/runtime/settings.h"
#include "server/runtime/shutdown.h"

enum {
    BATCH = 20, /* jobs in a statement */
    MIN_SPARE_BYTES = 1 << 20,
    PAUSE_MILLISECONDS = 100,
    PAUSES = 300,
    MAX_MOVES = 2, /* of each row. A connection may still write where it last did, at the end. */
};

/* clang-format off */
#define DAYS_AGO(days) "now() - make_interval(days => " days ")"
#define WITH_DETAIL "jobs WHERE project_id = $1 AND detail_expired_at IS NULL"
#define MAIN "(SELECT main_branch FROM projects WHERE id = $1)"

#define IS_OLD(job) job ".finished_at < " DAYS_AGO("$2")

/* Nothing tells the service of a merge, and a squash leaves no trace. So it goes by silence. */
#define IS_OF_IDLE_BRANCH(job)                                                                     \
    "(" job ".branch < " MAIN " OR " job ".branch > " MAIN ")" /* an index has no <> */            \
    " AND " job ".finished_at < " DAYS_AGO("$3")                                                   \
    " AND (SELECT coalesce(finished_at, 'infinity') FROM " WITH_DETAIL                             \
    "  AND branch = " job ".branch ORDER BY finished_at DESC LIMIT 1) < " DAYS_AGO("$3")

/* The gate compares a rerun of its own in place of the job that it reran. */
#define STANDS_FOR "CASE kind WHEN 'baseline' THEN rerun_of ELSE id END AS original"

#define HAS_LATER(view)                                                                            \
    "EXISTS (SELECT FROM " view " WHERE project_id = $1 AND benchmark = own.benchmark"             \
    " AND branch = own.branch AND selection = own.selection AND state = 'succeeded'"               \
    " AND merged_into = '' AND (placed_at, placed_id, job_id)"                                     \
    "  > (own.placed_at, own.placed_id, own.job_id) OFFSET 0)"

/*
 * Kept whatever their age: the baseline of a job that is not due, each benchmark's newest success
 * on the main branch and pinned commits, and the gate's reruns of those two. Each shard of a suite
 * counts as a benchmark.
 */
static const char due_sql[] =
    "SELECT id FROM ("
    "  SELECT id, " STANDS_FOR " FROM jobs old WHERE project_id = $1 AND detail_expired_at IS NULL"
    "   AND " IS_OLD("old") " UNION"
    "  SELECT id, " STANDS_FOR " FROM jobs old WHERE project_id = $1 AND detail_expired_at IS NULL"
    "   AND " IS_OF_IDLE_BRANCH("old") ") due"
    " WHERE NOT EXISTS (SELECT FROM judgements, LATERAL ("
    "   SELECT * FROM jobs WHERE id = head_job OFFSET 0) head"
    "  WHERE base_job = due.id AND detail_expired_at IS NULL"
    "   AND (" IS_OLD("head") " OR " IS_OF_IDLE_BRANCH("head") ") IS NOT TRUE OFFSET 0)"
    " AND NOT EXISTS (SELECT FROM job_history own WHERE job_id = original AND state = 'succeeded'"
    "  AND merged_into = '' AND (commit = ANY (ARRAY("
    "    SELECT unnest(commits_named($1, pin)) FROM rules WHERE project_id = $1 AND pin IS NOT NULL))"
    "   OR branch = " MAIN " AND NOT CASE WHEN is_sum THEN " HAS_LATER("suite_history")
    "    ELSE " HAS_LATER("benchmark_history") " END) OFFSET 0)"
    " ORDER BY id";

/* `own` has the measurements of the jobs in `chosen`. */
#define OWN "own AS (SELECT id FROM measurements WHERE job_id = ANY (ARRAY(TABLE chosen))"         \
    " AND case_name IS NULL)"
#define DELETE_OWN(table) "DELETE FROM " table " WHERE measurement_id = ANY (ARRAY(TABLE own))"
#define DELETE_LOGS "DELETE FROM job_output WHERE job_id = ANY (ARRAY(TABLE chosen))"
#define LOCK_JOBS                                                                                  \
    "SELECT id FROM jobs WHERE id = ANY ($1) AND detail_expired_at IS NULL"                        \
    " FOR NO KEY UPDATE SKIP LOCKED"

static const char expire_sql[] =
    "WITH chosen AS (UPDATE jobs SET detail_expired_at = clock_timestamp()"
    "   WHERE id = ANY (ARRAY(" LOCK_JOBS ")) RETURNING id), " OWN ","
    " profiles AS (" DELETE_OWN("measurement_profiles") "),"
    " pairs AS (" DELETE_OWN("measurement_pairs") ") " DELETE_LOGS;

/* An UPDATE would leave a row on its page if there is room, and a large value where it is. */
static const char move_sql[] =
    "WITH chosen AS (" LOCK_JOBS "), " OWN ","
    " profiles AS (" DELETE_OWN("measurement_profiles") " RETURNING *),"
    " pairs AS (" DELETE_OWN("measurement_pairs") " RETURNING *),"
    " logs AS (" DELETE_LOGS " RETURNING *),"
    " new_profiles AS (INSERT INTO measurement_profiles TABLE profiles),"
    " new_pairs AS (INSERT INTO measurement_pairs TABLE pairs)"
    " INSERT INTO job_output TABLE logs";
/* clang-format on */

static bool run_batch(const char *sql, const GArray *jobs, guint start, GError **error)
{
    g_autoptr(GArray) batch = g_array_append_vals(ids_new(), &g_array_index(jobs, int64_t, start),
                                                  MIN(BATCH, jobs->len - start));
    return db_run(error, sql, db_ids(batch));
}

static bool has_more(const GArray *jobs, guint start)
{
    return start < jobs->len && !shutdown_reached(SHUTDOWN_DRAINING);
}

/* Null compares with nothing, so nothing is older than that. */
static struct db_param days_or_null(int days)
{
    return days == KEEP_FOREVER ? db_text(NULL) : db_int(days);
}

static bool expire_in(int64_t project_id, GError **error)
{
    g_autoptr(GArray) due =
        db_query_ids(error, due_sql, db_int(project_id), days_or_null(settings()->keep_profiles),
                     days_or_null(settings()->keep_branch_profiles));
    guint start = 0;
    for (; due && has_more(due, start); start += BATCH)
        if (!run_batch(expire_sql, due, start, error))
            return false;
    if (start > 0)
        log_info("the profiles and logs of %u jobs expired", MIN(start, due->len));
    return due != NULL;
}

bool retention_expire(GError **error)
{
    if (settings()->keep_profiles == KEEP_FOREVER &&
        settings()->keep_branch_profiles == KEEP_FOREVER)
        return true;
    g_autoptr(GArray) projects = db_query_ids(error, "SELECT id FROM projects");
    for (guint i = 0; projects && has_more(projects, i); i++)
        if (!expire_in(g_array_index(projects, int64_t, i), error))
            return false;
    return projects != NULL;
}

/* The profiles are most of the detail, so they stand for all of it. */
static bool measure_files(int64_t *bytes, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error, "SELECT pg_table_size('measurement_profiles') AS bytes");
    *bytes = rows ? db_get_int(rows, 0, "bytes") : 0;
    return rows != NULL;
}

/* A transaction in any database holds back every new snapshot, and so VACUUM. */
static const char held_back_sql[] =
    "SELECT FROM pg_stat_activity WHERE age(backend_xmin) >= age($1::xid) AND usesysid IS NOT NULL"
    " AND coalesce(datname, current_database()) = current_database()";

/* VACUUM keeps what a snapshot can still see. If one lasts, this does nothing and sets `put_off`.
 */
static bool vacuum(int64_t *bytes, bool *put_off, GError **error)
{
    g_autoptr(PGresult) now = db_query(error, "SELECT pg_current_xact_id()::xid AS xid");
    for (int pause = 0; now && pause < PAUSES; pause++) {
        g_autoptr(PGresult) older =
            db_query(error, held_back_sql, db_text(db_get_text(now, 0, "xid")));
        if (!older)
            return false;
        if (PQntuples(older) == 0)
            return db_script("VACUUM measurement_profiles, measurement_pairs, job_output", error) &&
                   measure_files(bytes, error);
        if (!shutdown_sleep(SHUTDOWN_DRAINING, PAUSE_MILLISECONDS))
            break;
    }
    *put_off = true;
    return now != NULL;
}

/* It stops if the files grow past `bytes`: a backup or a standby still reads what was deleted. */
static bool move_forward(int64_t bytes, GError **error)
{
    g_autoptr(GArray) jobs =
        db_query_ids(error, "SELECT id FROM jobs WHERE detail_expired_at IS NULL"
                            " AND finished_at IS NOT NULL ORDER BY finished_at DESC");
    int64_t now = bytes;
    for (guint start = 0; jobs && has_more(jobs, start) && now <= bytes; start += BATCH)
        if (!run_batch(move_sql, jobs, start, error) || !measure_files(&now, error))
            return false;
    return jobs != NULL;
}

/*
 * VACUUM cuts off a file's empty end and holds up nobody, but what expires lies at the start. So
 * the rest is written again, into the first holes. That costs less than the room that it frees.
 */
bool retention_return_room(GError **error)
{
    static int64_t stuck_at; /* the size at which that was last no help */
    g_autoptr(PGresult) rows = db_query(
        error, "SELECT 2 * sum(octet_length(data) + 100) AS most FROM measurement_profiles");
    int64_t before;
    if (!rows || !measure_files(&before, error))
        return false;
    int64_t most = db_get_int(rows, 0, "most") + MIN_SPARE_BYTES, bytes = before;
    bool put_off = false;
    if (bytes > most && !vacuum(&bytes, &put_off, error))
        return false;
    for (int moves = 0; moves < MAX_MOVES && !put_off && bytes > most && bytes != stuck_at; moves++)
        if (!move_forward(bytes, error) || !vacuum(&bytes, &put_off, error))
            return false;
    stuck_at = bytes > most && !put_off ? bytes : 0;
    if (bytes < before)
        log_info("the stored profiles shrank from %" PRId64 " to %" PRId64 " bytes", before, bytes);
    return true;
}

bool retention_check(int64_t job_id, const char *part, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error,
                 "SELECT detail_expired_at::date AS day,"
                 "  NOT EXISTS (SELECT FROM uploads WHERE sha256 IN (upload, stdin, root)"
                 "   AND NOT stored) AS can_rerun"
                 " FROM jobs WHERE id = $1 AND detail_expired_at IS NOT NULL",
                 db_int(job_id));
    if (!rows || PQntuples(rows) == 0)
        return rows != NULL;
    return fail(error, "detail_expired",
                "The %s of job %" PRId64 " expired on %s. Its statistics and verdicts are kept. "
                "For a new %s, %s.",
                part, job_id, db_get_text(rows, 0, "day"), part,
                db_get_bool(rows, 0, "can_rerun") ? "rerun the job" : "submit its build again");
}
