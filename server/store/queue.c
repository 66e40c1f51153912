#include "server/store/queue.h"

#include "common/util/log.h"
#include "server/runtime/settings.h"
#include "server/store/workers.h"

/* A standby that missed a claim gives the same attempt to another worker once it is promoted. */
#define OURS "id = $1 AND attempt || ' ' || worker = $2"
#define HELD OURS " AND state = 'running'"
#define LEASE(lease) db_int((lease).job_id), db_text((lease).holder)

/* Whether a worker that suits the row `jobs` is connected, or was within `wait` seconds. */
#define HAS_SUITED_WORKER(wait, outgrown)                                                          \
    "EXISTS (SELECT FROM worker_kinds WHERE suits(instruction_sets, options, " outgrown ")"        \
    " AND seen_at > now() - make_interval(secs => " wait "))"

/*
 * A job that no worker suits goes to any that has the level which it names. So workers without AVX2
 * run jobs where there are no others, and a job whose better worker has gone still gets a result.
 */
#define CLAIMABLE                                                                                  \
    "state = 'queued' AND (suits($3, options, outgrown)"                                           \
    " OR coalesce($3 ? (options ->> 'isa'), true)"                                                 \
    " AND NOT " HAS_SUITED_WORKER("$4", "outgrown") ")"

static const char claim_sql[] =
    "WITH turns AS ("
    "   SELECT id FROM projects"
    "   WHERE EXISTS (SELECT FROM jobs WHERE project_id = projects.id AND state = 'queued')"
    "   ORDER BY (SELECT count(*) FROM jobs WHERE project_id = projects.id AND state = 'running'),"
    "     (SELECT max(started_at) FROM jobs WHERE project_id = projects.id) NULLS FIRST, id),"
    " next AS MATERIALIZED ("
    "   SELECT oldest.id FROM turns, LATERAL ("
    "     SELECT id FROM jobs WHERE project_id = turns.id AND " CLAIMABLE
    "     ORDER BY id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) oldest LIMIT 1),"
    " cleared AS ("
    "   INSERT INTO job_output (job_id) TABLE next"
    "   ON CONFLICT (job_id) DO UPDATE SET log = '', progress = NULL)"
    " UPDATE jobs SET state = 'running', attempt = attempt + 1, worker = $1,"
    "   started_at = clock_timestamp(), lease_until = clock_timestamp() + make_interval(secs => $2)"
    " WHERE id = (TABLE next)"
    " RETURNING id, attempt, project_id, upload, stdin, root,"
    "   extract(epoch FROM started_at - created_at) AS waited,"
    "   jsonb_build_object('id', id,"
    "     'upload_bytes', (SELECT bytes FROM uploads WHERE sha256 = upload),"
    "     'stdin_bytes', coalesce((SELECT bytes FROM uploads WHERE sha256 = stdin), 0),"
    "     'command', command, 'setup', setup, 'inputs', inputs, 'args', args, 'env', env,"
    "     'options', options, 'repeat', repeat, 'timeout', timeout_seconds,"
    "     'memory', memory_bytes, 'disk', disk_bytes, 'order', function_order)"
    "   || jsonb_strip_nulls(jsonb_build_object('load', load, 'warmup', warmup, 'root', root_kind,"
    "     'root_bytes', (SELECT bytes FROM uploads WHERE sha256 = root))) AS job";

bool queue_claim(struct claim *claim, const char *worker, const json_t *instruction_sets,
                 GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error, claim_sql, db_text(worker), db_int(settings()->lease),
                 db_json(instruction_sets), db_int(settings()->worker_wait));
    if (rows && PQntuples(rows) == 1)
        *claim = (struct claim){
            .lease = {.job_id = db_get_int(rows, 0, "id"),
                      .attempt = db_get_int(rows, 0, "attempt")},
            .project_id = db_get_int(rows, 0, "project_id"),
            .order = db_get_json(rows, 0, "job"),
            .upload = g_strdup(db_get_text(rows, 0, "upload")),
            .stdin = g_strdup(db_get_text(rows, 0, "stdin")),
            .root = g_strdup(db_get_text(rows, 0, "root")),
            .queue_seconds = db_get_real(rows, 0, "waited"),
        };
    if (claim->order)
        g_snprintf(claim->lease.holder, sizeof claim->lease.holder, "%d %s",
                   (int)claim->lease.attempt, worker);
    return rows != NULL;
}

void claim_clear(struct claim *claim)
{
    json_decref(claim->order);
    g_free(claim->upload);
    g_free(claim->stdin);
    g_free(claim->root);
    *claim = (struct claim){0};
}

/* Takes over the result of a fenced statement, which has a row if the lease was held. */
static bool was_held(PGresult *result, GError **error)
{
    g_autoptr(PGresult) rows = result;
    if (rows && PQntuples(rows) == 0)
        return fail(error, "lease_lost",
                    "the job was canceled, deleted or given to another worker");
    return rows != NULL;
}

bool queue_renew(struct lease lease, GError **error)
{
    return was_held(
        db_query(error,
                 "UPDATE jobs SET lease_until = clock_timestamp() + make_interval(secs => $3)"
                 " WHERE " HELD " RETURNING 1",
                 LEASE(lease), db_int(settings()->lease)),
        error);
}

/* A canceled job still takes the end of its log. Writing at an offset makes a retry harmless. */
static const char output_sql[] =
    "WITH held AS ("
    "   SELECT id, project_id FROM jobs"
    "   WHERE " OURS " AND state IN ('running', 'canceled') FOR SHARE)"
    " UPDATE job_output SET progress = coalesce($5, progress),"
    "   log = CASE WHEN $4 = '' THEN log ELSE substr(log, 1, $3) || $4 END"
    " FROM held WHERE job_id = id"
    " RETURNING pg_notify('fetchline', concat_ws(' ', project_id, id, 'output'))";

bool queue_write_output(struct lease lease, size_t offset, const void *log, size_t size,
                        const json_t *progress, GError **error)
{
    return was_held(db_query(error, output_sql, LEASE(lease), db_int(offset), db_bytes(log, size),
                             db_json(progress)),
                    error);
}

static const char finish_sql[] =
    "WITH ended AS ("
    "   UPDATE jobs SET state = CASE WHEN $3::text IS NULL THEN 'succeeded' ELSE 'failed' END,"
    "     error_code = $3, error_detail = $4, inputs_hash = $5, seconds = $6,"
    "     lease_until = NULL, finished_at = clock_timestamp()"
    "   WHERE " HELD " RETURNING id),"
    " cleared AS (UPDATE job_output SET progress = NULL WHERE job_id = (TABLE ended))"
    " TABLE ended";

bool queue_finish(struct lease lease, const struct outcome *outcome, GError **error)
{
    const GError *failure = outcome->failure;
    g_autoptr(db_transaction) transaction = db_begin(error);
    return transaction &&
           was_held(db_query(error, finish_sql, LEASE(lease),
                             db_text(failure ? error_code(failure) : NULL),
                             db_text(failure ? failure->message : NULL),
                             db_text(outcome->inputs_hash), db_json(outcome->seconds)),
                    error) &&
           (failure || profile_store(lease.job_id, outcome->profile, error)) &&
           db_commit(transaction, error);
}

/* For the jobs in `lost (id, fault, spent, cause)`. */
#define RELEASE                                                                                    \
    " UPDATE jobs SET lease_until = NULL, faults = faults + fault::integer,"                       \
    "   state = CASE WHEN spent THEN 'failed' ELSE 'queued' END,"                                  \
    "   finished_at = CASE WHEN spent THEN clock_timestamp() END,"                                 \
    "   error_code = CASE WHEN spent THEN 'internal' END,"                                         \
    "   error_detail = CASE WHEN spent"                                                            \
    "     THEN format('gave up after %s attempts; in the last, %s', attempt, cause) END"           \
    " FROM lost WHERE jobs.id = lost.id RETURNING jobs.id, attempt, spent, cause"

/* Takes over `result`. */
static bool log_released(PGresult *result)
{
    g_autoptr(PGresult) rows = result;
    for (int row = 0; rows && row < PQntuples(rows); row++)
        log_job_warning(db_get_int(rows, row, "id"), "%s after attempt %s: %s",
                        db_get_bool(rows, row, "spent") ? "failed" : "queued again",
                        db_get_text(rows, row, "attempt"), db_get_text(rows, row, "cause"));
    return rows != NULL;
}

bool queue_release(struct lease lease, const char *fault, GError **error)
{
    return log_released(db_query(
        error,
        "WITH lost AS ("
        "   SELECT id, $3::text IS NOT NULL AS fault, $3 IS NOT NULL AND faults + 1 >= $4 AS spent,"
        "     coalesce($3, 'the server stopped it') AS cause"
        "   FROM jobs WHERE " HELD " FOR NO KEY UPDATE)" RELEASE,
        LEASE(lease), db_text(fault), db_int(QUEUE_MAX_FAULTS)));
}

bool queue_recover(const char *origin, GError **error)
{
    /* Alone, a statement sent to a frozen database would run at the thaw, ahead of any renewal. */
    g_autoptr(db_transaction) transaction = db_begin(error);
    return transaction &&
           log_released(
               db_query(error,
                        "WITH lost AS ("
                        "   SELECT id, false AS fault, attempt >= $2 AS spent, 'its server was "
                        "lost' AS cause"
                        "   FROM jobs WHERE state = 'running' AND (lease_until < clock_timestamp()"
                        "     OR worker IN (SELECT id FROM workers WHERE server = $1))"
                        "   FOR NO KEY UPDATE SKIP LOCKED)" RELEASE,
                        db_text(origin), db_int(QUEUE_MAX_ATTEMPTS))) &&
           db_commit(transaction, error);
}

/* clang-format off */
static const char pass_on_sql[] =
    "UPDATE jobs SET state = 'queued', lease_until = NULL,"
    "   outgrown = outgrown || jsonb_build_array($3::jsonb)"
    " WHERE " HELD " AND attempt < $5"
    "   AND " HAS_SUITED_WORKER("$4", "outgrown || jsonb_build_array($3::jsonb)")
    " RETURNING 1";

/*
 * After a start or an outage, workers connect in any order. So the wait counts from when the first
 * of today's workers came, and is short if no worker has ever had the level.
 */
static const char refuse_sql[] =
    "WITH stranded AS ("
    "   SELECT id FROM jobs WHERE state = 'queued' AND options ? 'isa'"
    "     AND NOT " HAS_SUITED_WORKER("$1", "'[]'")
    "     AND (SELECT min(since) FROM worker_kinds WHERE seen_at > now() - make_interval(secs => $2))"
    "       < now() - make_interval(secs => CASE WHEN EXISTS ("
    "         SELECT FROM worker_kinds WHERE suits(instruction_sets, options, '[]')) THEN $1 ELSE $3 END)"
    "   FOR NO KEY UPDATE SKIP LOCKED)"
    " UPDATE jobs SET state = 'failed', finished_at = clock_timestamp(),"
    "   error_code = 'unsupported_isa', error_detail = format('No worker can run isa=%s. Leave the"
    " option out, or ask the operator for a worker whose processor has AVX-512.', options ->> 'isa')"
    " FROM stranded WHERE jobs.id = stranded.id RETURNING jobs.id, error_detail";
/* clang-format on */

bool queue_pass_on(struct lease lease, const json_t *instruction_sets, bool *passed, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error, pass_on_sql, LEASE(lease), db_json(instruction_sets),
                 db_int(settings()->worker_wait), db_int(QUEUE_MAX_ATTEMPTS));
    *passed = rows && PQntuples(rows) > 0;
    return rows != NULL;
}

bool queue_refuse_stranded(GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error, refuse_sql, db_int(settings()->worker_wait), db_int(WORKERS_FRESH_SECONDS),
                 db_int(QUEUE_GATHERING_SECONDS));
    for (int row = 0; rows && row < PQntuples(rows); row++)
        log_job_warning(db_get_int(rows, row, "id"), "failed, unsupported_isa: %s",
                        db_get_text(rows, row, "error_detail"));
    return rows != NULL;
}
