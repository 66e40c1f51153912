#include "server/store/jobs.h"
#include "server/store/layout_reruns.h"

#include <inttypes.h>

#include "common/profile/options.h"
#include "common/util/log.h"
#include "server/runtime/locks.h"
#include "server/runtime/settings.h"
#include "server/store/measurements.h"
#include "server/store/quotas.h"
#include "server/store/room.h"
#include "server/store/upload_expiry.h"
#include "server/store/uploads.h"

#define ROOT_JSON(kind)                                                                            \
    "(SELECT json_build_object('sha256', sha256, 'bytes', bytes) FROM uploads"                     \
    " WHERE sha256 = coalesce(root, upload) AND root_kind = '" kind "')"

/* SQL for the hashes of the uploads of the row `jobs`, in order. */
#define UPLOADS_JSON                                                                               \
    "to_json(ARRAY(SELECT hash FROM unnest(ARRAY[upload, stdin, root]) hash"                       \
    " WHERE hash IS NOT NULL ORDER BY 1))"

/* The job in the row `jobs`, as the API shows it. */
#define JOB_JSON                                                                                   \
    "json_build_object('id', jobs.id, 'state', state,"                                             \
    " 'project', (SELECT name FROM projects WHERE projects.id = project_id),"                      \
    " 'benchmark', benchmark, 'kind', kind, 'rerun_of', rerun_of,"                                 \
    " 'commit', commit, 'branch', branch, 'commit_time', replace(iso_time(commit_time), '.000', "  \
    "''),"                                                                                         \
    " 'message', message, 'labels', labels, 'ancestors', ancestors,"                               \
    " 'merged_into', merged_into, 'pull_requests', coalesce(pull_requests, '{}'),"                 \
    " 'upload', (SELECT json_build_object('name', upload_name, 'sha256', sha256, 'bytes', bytes,"  \
    "              'expired', NOT stored) FROM uploads WHERE sha256 = upload),"                    \
    " 'stdin', (SELECT json_build_object('sha256', sha256, 'bytes', bytes)"                        \
    "           FROM uploads WHERE sha256 = stdin),"                                               \
    " 'runtime', " ROOT_JSON("runtime") ", 'image', " ROOT_JSON(                                   \
        "image") ","                                                                               \
                 " 'command', command, 'setup', setup, 'inputs', inputs, 'args', args, 'env', "    \
                 "env,"                                                                            \
                 " 'load', load, 'warmup', warmup, 'options', options, 'repeat', repeat,"          \
                 " 'timeout', timeout_seconds, 'memory', memory_bytes, 'disk', disk_bytes,"        \
                 " 'attempt', attempt, 'worker', worker, 'created_at', iso_time(jobs.created_at)," \
                 " 'started_at', iso_time(started_at), 'finished_at', iso_time(finished_at),"      \
                 " 'seconds', seconds, 'spread', " OWN_MEASUREMENT(                                \
                     "jobs.id",                                                                    \
                     "spread") ","                                                                 \
                               " 'error', CASE WHEN state = 'failed'"                              \
                               "          THEN json_build_object('code', error_code, 'detail', "   \
                               "error_detail) "                                                    \
                               "END,"                                                              \
                               " 'stats', (SELECT json_object_agg(name, value ORDER BY name)"      \
                               "           FROM measurement_stats WHERE measurement_id "           \
                               "= " OWN_MEASUREMENT(                                               \
                                   "jobs.id",                                                      \
                                   "id") "),"                                                      \
                                         " 'suite', (SELECT json_build_object('harness', "         \
                                         "harness, "                                               \
                                         "'cases', succeeded + failed + skipped,"                  \
                                         "             'succeeded', succeeded, 'failed', failed, " \
                                         "'skipped', skipped)"                                     \
                                         "           FROM suites WHERE job_id = jobs.id),"         \
                                         " 'looks_like_suite', looks_like_suite,"                  \
                                         " 'detail_expired_at', iso_time(detail_expired_at))"

/* What a submission says, and a rerun copies. */
#define GIVEN_COLUMNS                                                                              \
    "benchmark, commit, commit_time, message, labels, ancestors, upload_name, command, setup,"     \
    " merged_into, pull_requests, load, warmup,"                                                   \
    " inputs, args, env, repeat, timeout_seconds, memory_bytes, disk_bytes"

/* Takes NULL. */
static json_t *add_hint(json_t *job)
{
    const char *harness = json_string_value(json_object_get(job, "looks_like_suite"));
    json_object_set_new(job, "hint",
                        harness ? json_string(phrase_suite_hint(harness).text) : json_null());
    return job;
}

json_t *job_load(int64_t id, GError **error)
{
    json_t *job = db_query_json(error, "SELECT " JOB_JSON " FROM jobs WHERE id = $1", db_int(id));
    if (!json_is_null(job))
        return add_hint(job);
    project_fail_unknown_job(id, error);
    return NULL;
}

bool job_has_ended(const json_t *job)
{
    return json_is_string(json_object_get(job, "finished_at"));
}

json_t *jobs_list(const struct job_filter *filter, GError **error)
{
    json_t *jobs = db_query_json(
        error,
        "SELECT coalesce(json_agg(" JOB_JSON " ORDER BY id DESC), '[]') FROM ("
        "  SELECT * FROM jobs"
        "  WHERE ($1::bigint = 0 OR project_id IN (SELECT id FROM projects WHERE id = $1 OR "
        "public))"
        "    AND ($2::text IS NULL OR project_id = (SELECT id FROM projects WHERE name = $2))"
        "    AND ($3::text IS NULL OR benchmark = $3 OR options ? 'harness' AND EXISTS ("
        "         SELECT FROM measurements WHERE job_id = jobs.id AND benchmark = $3 OFFSET 0))"
        "    AND ($4::text IS NULL OR branch = $4)"
        "    AND ($5::text IS NULL OR starts_with(commit, $5) OR starts_with(commit, lower($5)))"
        "    AND ($6::text IS NULL OR state = ANY (string_to_array($6, ',')))"
        /* This says nothing new, and lets the queue be read from its own indexes. */
        "    AND ($6 IS NULL OR NOT string_to_array($6, ',') <@ '{queued,running}'"
        "         OR state = 'queued' OR state = 'running')"
        "    AND ($7::text IS NULL OR kind = ANY (string_to_array($7, ',')))"
        "    AND ($8::jsonb IS NULL OR NOT EXISTS (SELECT FROM jsonb_each_text($8)"
        "         WHERE NOT (labels ? key AND value IN ('', labels ->> key))))"
        "    AND ($9::bigint = 0 OR id < $9)"
        "  ORDER BY id DESC LIMIT $10) jobs",
        db_int(filter->readable), db_text(filter->project), db_text(filter->benchmark),
        db_text(filter->branch), db_text(filter->commit), db_text(filter->state),
        db_text(filter->kind), db_json(filter->labels), db_int(filter->before),
        db_int(filter->limit));
    for (size_t i = 0; i < json_array_size(jobs); i++)
        add_hint(json_array_get(jobs, i));
    return jobs;
}

GBytes *job_load_log(int64_t id, GError **error)
{
    return db_query_bytes(
        error, "SELECT coalesce((SELECT log FROM job_output WHERE job_id = $1), '')", db_int(id));
}

json_t *job_load_progress(int64_t id, GError **error)
{
    return db_query_json(
        error,
        "SELECT CASE state"
        " WHEN 'running' THEN (SELECT progress::json FROM job_output WHERE job_id = id)"
        " WHEN 'succeeded' THEN json_build_object('stage', 'done', 'run', repeat,"
        "   'stats', (SELECT json_object_agg(name, value) FROM job_stats WHERE job_id = id),"
        "   'reuse', (SELECT json_object_agg(grain, json_build_object('bins', bins, 'cold', cold))"
        "             FROM job_histograms WHERE job_id = id),"
        "   'evictions', (SELECT coalesce(json_object_agg(level, pairs), '{}') FROM ("
        "      SELECT level, json_build_object('by_function', json_agg(json_build_object("
        "        'count', count, 'evicted', evicted, 'incoming', incoming) ORDER BY rank)) AS pairs"
        "      FROM job_pairs WHERE job_id = id AND rank <= 10 GROUP BY level) levels))"
        " END FROM jobs WHERE id = $1",
        db_int(id));
}

/* Sets `id` to the job that was added under `key`, or leaves it 0 if there is room for a new one.
 */
static bool find_place(int64_t project_id, const char *key, const char *request_hash, int64_t *id,
                       GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error,
        "SELECT id, request_hash,"
        "  (SELECT count(*) FROM jobs WHERE project_id = $1 AND state = 'queued') AS queued"
        " FROM (SELECT) one LEFT JOIN jobs ON project_id = $1 AND idempotency_key = $2",
        db_int(project_id), db_text(key));
    if (!rows)
        return false;
    *id = db_get_int(rows, 0, "id");
    if (*id && g_strcmp0(request_hash, db_get_text(rows, 0, "request_hash")) != 0)
        return fail(error, "key_reused",
                    "this Idempotency-Key made job %" PRId64 " from other fields: use a new key",
                    *id);
    if (!*id && db_get_int(rows, 0, "queued") >= settings()->max_queued)
        return fail(error, "queue_full",
                    "the project has %d queued jobs, which is the limit: try again when some ran",
                    settings()->max_queued);
    return true;
}

/* The same, with other submissions to the project held off until the transaction ends. */
static bool hold_place(int64_t project_id, const char *key, const char *request_hash, int64_t *id,
                       GError **error)
{
    return db_run(error, "SELECT FROM projects WHERE id = $1 FOR NO KEY UPDATE",
                  db_int(project_id)) &&
           find_place(project_id, key, request_hash, id, error);
}

/* Commits the job that `inserted` returned, and takes over `inserted`. */
static int64_t commit_job(db_transaction *transaction, PGresult *inserted, GError **error)
{
    g_autoptr(PGresult) rows = inserted;
    if (!rows)
        return 0;
    if (PQntuples(rows) == 0) {
        error_set(error, "not_found", "the job was deleted meanwhile");
        return 0;
    }
    int64_t id = db_get_int(rows, 0, "id");
    if (!quota_charge(id, error) || !db_commit(transaction, error))
        return 0;
    log_job_info(id, "queued, benchmark %s", db_get_text(rows, 0, "benchmark"));
    return id;
}

static int by_hash(const void *a, const void *b)
{
    return strcmp(spool_sha256(*(const struct spool *const *)a),
                  spool_sha256(*(const struct spool *const *)b));
}

/* Everyone locks uploads in the order of their hashes, and before the project: no deadlock. */
static bool store_uploads(const staging *staged, const struct submission *submission,
                          GError **error)
{
    const struct spool *spools[3] = {submission->upload};
    size_t count = 1;
    if (submission->stdin)
        spools[count++] = submission->stdin;
    if (submission->root)
        spools[count++] = submission->root;
    qsort(spools, count, sizeof(const struct spool *), by_hash);
    for (size_t i = 0; i < count; i++)
        if (!upload_store(staged, spools[i], error))
            return false;
    return true;
}

/* The one that is `fresh`, if any, is stored. */
static bool reuse_uploads(const staging *staged, const GPtrArray *sorted_hashes,
                          const struct spool *fresh, GError **error)
{
    for (guint i = 0; i < sorted_hashes->len; i++) {
        const char *hash = sorted_hashes->pdata[i];
        if (!(fresh && g_str_equal(hash, spool_sha256(fresh)) ? upload_store(staged, fresh, error)
                                                              : upload_reuse(hash, error)))
            return false;
    }
    return true;
}

static bool check_quota(int64_t project_id, const struct submission *submission, GError **error)
{
    const struct spool *spools[] = {submission->upload, submission->stdin, submission->root};
    g_autoptr(json_t) sizes = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(spools); i++)
        if (spools[i])
            json_object_set_new(sizes, spool_sha256(spools[i]),
                                json_integer((json_int_t)spools[i]->bytes));
    return quota_check(project_id, sizes, error);
}

static char *hash_request(const json_t *fields, const char *subject, const char *stdin_hash)
{
    g_autofree char *json = json_dumps(fields, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *text = g_strconcat(json, subject, stdin_hash, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

static uint64_t size_of(const struct spool *spool)
{
    return spool ? spool->bytes : 0;
}

/* Storing a large upload takes a connection and many MB for seconds, and others need some too. */
static turnstile *turnstile_for(uint64_t bytes)
{
    static struct turnstile storing = {.places = 4};
    return bytes > UPLOAD_CHUNK_BYTES ? &storing : NULL;
}

int64_t job_submit(const struct submission *submission, GError **error)
{
    const char *upload = spool_sha256(submission->upload);
    const char *stdin_hash = submission->stdin ? spool_sha256(submission->stdin) : NULL;
    const char *root = submission->root ? spool_sha256(submission->root) : NULL;
    g_autofree char *subject = g_strconcat(upload, root, NULL);
    g_autofree char *hash =
        submission->key ? hash_request(submission->columns, subject, stdin_hash) : NULL;
    struct project project;
    int64_t id = 0;

    /* A first look, so that neither a refusal nor a retry waits for the upload to be stored. */
    bool exists = project_find(&project, submission->project, NULL);
    if (exists && !find_place(project.id, submission->key, hash, &id, error))
        return 0;
    if (id)
        return id;
    if (exists && !check_quota(project.id, submission, error))
        return 0;

    pass_turnstile(turnstile_for(size_of(submission->upload) + size_of(submission->stdin) +
                                 size_of(submission->root)));
    g_autoptr(staging) staged =
        staging_new(exists ? project.id : 0,
                    json_string_value(json_object_get(submission->columns, "benchmark")));
    if (!staging_add(staged, "upload", submission->upload, error) ||
        !staging_add(staged, "stdin", submission->stdin, error) ||
        !staging_add(staged, "root", submission->root, error))
        return 0;
    g_autoptr(db_transaction) transaction = db_begin(error);
    if (!transaction || !store_uploads(staged, submission, error) ||
        !(exists || project_ensure(&project, submission->project, error)) ||
        !hold_place(project.id, submission->key, hash, &id, error))
        return 0;
    if (id)
        return id;
    PGresult *inserted = db_query(
        error,
        "INSERT INTO jobs (project_id, upload, stdin, idempotency_key, request_hash, branch,"
        "                  root, root_kind, options, " GIVEN_COLUMNS ")"
        " SELECT $1, $2, $3, $4, $5, coalesce(branch, $6), $8, root_kind, options, " GIVEN_COLUMNS
        " FROM jsonb_populate_record(NULL::jobs, $7) RETURNING id, benchmark",
        db_int(project.id), db_text(upload), db_text(stdin_hash), db_text(submission->key),
        db_text(hash), db_text(project.main_branch), db_json(submission->columns), db_text(root));
    return commit_job(transaction, inserted, error);
}

/* The job's options with `changes`, in canonical form. */
static json_t *change_options(const json_t *own, const json_t *changes, GError **error)
{
    struct options options;
    if (!options_parse(&options, own, error) || !options_apply(&options, changes, error))
        return NULL;
    if (!options.suite &&
        (json_object_get(changes, "iterations") || json_object_get(changes, "cases"))) {
        error_set(error, "bad_option",
                  "iterations and cases are for a benchmark suite, so they need harness=auto.");
        return NULL;
    }
    /* A job that becomes a suite gets the clock that a suite has by default. */
    if (options.suite && !json_object_get(own, "harness") && !json_object_get(changes, "clock"))
        options.virtual_clock = true;
    return options_to_json(&options);
}

static enum job_kind kind_of_rerun(enum job_kind wanted, const PGresult *old, bool same_options)
{
    bool was_tracked = db_get_choice(old, 0, "kind", job_kind_names) == JOB_TRACKED;
    bool same = same_options && db_get_bool(old, 0, "same_input");
    return wanted == JOB_TRACKED && !(was_tracked && same) ? JOB_EXPERIMENT : wanted;
}

/* The job $1, with the root of $2, the arguments $3 and, if $4, the standard input $5. */
static const char rerun_source_sql[] =
    "SELECT project_id, kind, options, root, root_kind, stdin, args, same_input,"
    "  " UPLOADS_JSON " AS uploads"
    " FROM (SELECT project_id, kind, options, upload, given.*,"
    "   (given.args, given.stdin) IS NOT DISTINCT FROM (jobs.args, jobs.stdin) AS "
    "same_input"
    "  FROM jobs, LATERAL (SELECT coalesce($3, args) AS args,"
    "   CASE WHEN $4 THEN $5 ELSE stdin END AS stdin) given WHERE id = $1) own,"
    "  (SELECT root, root_kind FROM jobs WHERE id = $2) lender";

/*
 * It makes at least `runs` runs, and its timeout, which is for all of them, grows to match. It
 * takes its runtime or image from `root_job`.
 */
static int64_t add_rerun(int64_t id, enum job_kind kind, const struct rerun_changes *changes,
                         const char *key, int runs, int64_t root_job, GError **error)
{
    const struct spool *input = changes->stdin && changes->stdin->bytes ? changes->stdin : NULL;
    g_autoptr(PGresult) old =
        db_query(error, rerun_source_sql, db_int(id), db_int(root_job), db_json(changes->args),
                 db_bool(changes->stdin), db_text(input ? spool_sha256(input) : NULL));
    if (!old || (PQntuples(old) == 0 && !project_fail_unknown_job(id, error)))
        return 0;
    g_autoptr(json_t) own = db_get_json(old, 0, "options");
    g_autoptr(json_t) unchanged = change_options(own, NULL, NULL);
    if (kind == JOB_BASELINE) { /* it takes all of another job's options, and these may be unset */
        json_object_del(own, "instr_at_start");
        json_object_del(own, "isa");
    }
    g_autoptr(json_t) changed = change_options(own, changes->options, error);
    g_autoptr(json_t) order =
        changed ? reruns_layout_plan(id, changed, &changes->sources, error) : NULL;
    if (!order)
        return 0;

    const char *args = db_get_text(old, 0, "args"), *stdin_hash = db_get_text(old, 0, "stdin");
    g_autofree char *subject =
        db_get_bool(old, 0, "same_input")
            ? g_strdup_printf("%" PRId64, id)
            : g_strdup_printf("%" PRId64 "%s%s", id, args, stdin_hash ? stdin_hash : "");
    g_autofree char *plan =
        reruns_has_sources(&changes->sources) ? json_dumps(order, JSON_SORT_KEYS) : NULL;
    g_autofree char *hash = key ? hash_request(changed, subject, plan) : NULL;
    int64_t earlier = 0;
    g_autoptr(GPtrArray) uploads = db_get_texts(old, 0, "uploads");
    pass_turnstile(turnstile_for(size_of(input)));
    g_autoptr(staging) staged = staging_new(db_get_int(old, 0, "project_id"), NULL);
    g_autoptr(db_transaction) transaction =
        staging_add(staged, "stdin", input, error) ? db_begin(error) : NULL;
    if (!transaction || !reuse_uploads(staged, uploads, input, error) ||
        !hold_place(db_get_int(old, 0, "project_id"), key, hash, &earlier, error))
        return 0;
    if (earlier)
        return db_commit(transaction, error) ? earlier : 0;
    PGresult *inserted = db_query(
        error,
        "INSERT INTO jobs (root, root_kind, rerun_of, kind, options, idempotency_key, request_hash,"
        "   function_order, project_id, upload, stdin, branch, outgrown, " GIVEN_COLUMNS ")"
        " SELECT $9, $10, id, $2, $3, $4, $5, $6, project_id, upload, stdin, branch, "
        "outgrown, " GIVEN_COLUMNS " FROM (SELECT (jsonb_populate_record(jobs, jsonb_build_object("
        "   'args', $11::jsonb, 'stdin', $12::text, 'repeat', greatest(repeat, $7), "
        "'timeout_seconds',"
        "   greatest(timeout_seconds, least(timeout_seconds::bigint * $7 / repeat, $8))))).*"
        "  FROM jobs WHERE id = $1) changed RETURNING id, benchmark",
        db_int(id),
        db_text(job_kind_names[kind_of_rerun(kind, old, json_equal(unchanged, changed))]),
        db_json(changed), db_text(key), db_text(hash), db_json(json_is_null(order) ? NULL : order),
        db_int(runs), db_int(settings()->max_timeout), db_text(db_get_text(old, 0, "root")),
        db_text(db_get_text(old, 0, "root_kind")), db_text(args), db_text(stdin_hash));
    return commit_job(transaction, inserted, error);
}

int64_t job_rerun(int64_t id, const struct rerun_changes *changes, const char *key, GError **error)
{
    return add_rerun(id, reruns_has_sources(&changes->sources) ? JOB_EXPERIMENT : JOB_TRACKED,
                     changes, key, 0, id, error);
}

/* A shard keeps its own cases. */
bool job_rerun_for_gate(const struct rerun *rerun, GError **error)
{
    g_autoptr(json_t) options = db_query_json(
        error, "SELECT options - 'cases' FROM jobs WHERE id = $1", db_int(rerun->options_job));
    if (json_is_null(options))
        return project_fail_unknown_job(rerun->options_job, error);
    return options && add_rerun(rerun->job, JOB_BASELINE,
                                &(struct rerun_changes){.options = options}, rerun->key,
                                rerun->runs, rerun->root_job ? rerun->root_job : rerun->job, error);
}

bool job_check_waiting(int64_t id, bool *waiting, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error, "SELECT FROM jobs WHERE id = $1 AND finished_at IS NULL", db_int(id));
    *waiting = rows && PQntuples(rows) > 0;
    return rows != NULL;
}

bool job_cancel(int64_t id, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error,
                 "UPDATE jobs SET state = 'canceled', lease_until = NULL,"
                 "  finished_at = coalesce(finished_at, clock_timestamp())"
                 " WHERE id = $1 AND state IN ('queued', 'running', 'canceled') RETURNING 1",
                 db_int(id));
    if (!rows)
        return false;
    if (PQntuples(rows) == 0)
        return fail(error, "job_ended", "job %" PRId64 " has already ended", id);
    log_job_info(id, "canceled");
    return true;
}

bool job_delete(int64_t id, GError **error)
{
    struct project project;
    g_autoptr(db_transaction) transaction =
        project_of_job(&project, id, error) ? project_lock_judging(project.id, error) : NULL;
    if (!transaction)
        return false;
    g_autoptr(PGresult) rows = db_query(
        error, "DELETE FROM jobs WHERE id = $1 RETURNING " UPLOADS_JSON " AS uploads", db_int(id));
    if (!rows || !db_commit(transaction, error))
        return false;
    if (PQntuples(rows) == 0)
        return project_fail_unknown_job(id, error);
    log_job_info(id, "deleted");
    g_autoptr(GPtrArray) uploads = db_get_texts(rows, 0, "uploads");
    bool dropped = true;
    for (guint i = 0; dropped && i < uploads->len; i++)
        dropped = upload_drop_if_unused(uploads->pdata[i], error);
    room_note_garbage();
    return dropped;
}
