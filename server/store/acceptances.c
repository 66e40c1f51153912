#include "server/store/acceptances.h"

#include <inttypes.h>

#include "server/store/measurements.h"

/* clang-format off */
#define COLUMNS                                                                                    \
    "*, " DB_MICROSECONDS("placed_at") " AS placed, " DB_MICROSECONDS("created_at") " AS created," \
    " " DB_MICROSECONDS("revoked_at") " AS revoked,"                                               \
    " (SELECT " JOB_BUILD " FROM jobs WHERE id = acceptances.job_id) AS build,"                    \
    " (SELECT placement FROM measurements WHERE job_id = acceptances.job_id"                       \
    "  AND benchmark = acceptances.benchmark) AS placement"
/* clang-format on */

static acceptance *acceptance_at(const PGresult *rows, int row)
{
    g_autoptr(json_t) placement = db_get_json(rows, row, "placement");
    acceptance *self = g_rc_box_new(acceptance);
    *self = (acceptance){
        .id = db_get_int(rows, row, "id"),
        .judgement = db_get_int(rows, row, "judgement_id"),
        .job = db_get_int(rows, row, "job_id"),
        .benchmark = g_strdup(db_get_text(rows, row, "benchmark")),
        .suite = g_strdup(db_get_text(rows, row, "suite")),
        .branch = g_strdup(db_get_text(rows, row, "branch")),
        .commit = g_strdup(db_get_text(rows, row, "commit")),
        .pull_request = g_strdup(db_get_text(rows, row, "pull_request")),
        .place = {db_get_int(rows, row, "placed"), db_get_int(rows, row, "placed_id")},
        .work = db_get_work(rows, row, "work"),
        .build = g_strdup(db_get_text(rows, row, "build")),
        .placement = profile_read_placement(placement),
        .by = g_strdup(db_get_text(rows, row, "accepted_by")),
        .token = g_strdup(db_get_text(rows, row, "token")),
        .reason = g_strdup(db_get_text(rows, row, "reason")),
        .created_at = db_get_int(rows, row, "created"),
        .revoked_at = db_get_int(rows, row, "revoked"),
        .revoked_by = g_strdup(db_get_text(rows, row, "revoked_by")),
    };
    db_get_stats(rows, row, "stats", &self->stats);
    return self;
}

static GPtrArray *acceptances_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)acceptance_unref);
}

/* Takes over `result`, which may be NULL. */
static GPtrArray *acceptances_of(PGresult *result)
{
    g_autoptr(PGresult) rows = result;
    if (!rows)
        return NULL;
    GPtrArray *acceptances = acceptances_new();
    for (int row = 0; row < PQntuples(rows); row++)
        g_ptr_array_add(acceptances, acceptance_at(rows, row));
    return acceptances;
}

/* The level is that of the run that was judged, which may be a rerun. */
GPtrArray *acceptances_add(const GArray *judgement_ids,
                           const struct acceptance_signature *signature, GError **error)
{
    /* clang-format off */
    return acceptances_of(db_query(
        error,
        "INSERT INTO acceptances (judgement_id, project_id, benchmark, suite, branch, commit, job_id,"
        "  pull_request, placed_at, placed_id, work, stats, accepted_by, token, reason)"
        " SELECT judgements.id, own.project_id, own.benchmark, suite, own.branch, own.commit, job_id,"
        "  own.pull_requests[1], placed_at, placed_id,"
        "  " JOB_WORK ", " MEASUREMENT_STATS("coalesce(head_id, own.id)") ", $2, $3, $4"
        " FROM unnest($1::bigint[]) WITH ORDINALITY wanted (id, number) JOIN judgements USING (id)"
        "  JOIN history own ON own.id = measurement_id JOIN jobs ON jobs.id = job_id"
        " ORDER BY number RETURNING " COLUMNS,
        db_ids(judgement_ids), db_text(signature->by), db_text(signature->token),
        db_text(signature->reason)));
    /* clang-format on */
}

acceptance *acceptance_revoke(int64_t project_id, int64_t id, bool whole_suite, const char *token,
                              GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error,
                 "WITH revoked AS ("
                 " UPDATE acceptances SET revoked_at = coalesce(revoked_at, clock_timestamp()),"
                 "  revoked_by = coalesce(revoked_by, $3)"
                 " WHERE project_id = $1 AND (id = $2 OR $4 AND (suite, commit) ="
                 "  (SELECT suite, commit FROM acceptances WHERE project_id = $1 AND id = $2))"
                 " RETURNING *) SELECT " COLUMNS " FROM revoked acceptances WHERE id = $2",
                 db_int(project_id), db_int(id), db_text(token), db_bool(whole_suite));
    if (rows && PQntuples(rows) > 0)
        return acceptance_at(rows, 0);
    if (rows)
        error_set(error, "not_found", "This project has no acceptance %" PRId64 ".", id);
    return NULL;
}

GPtrArray *acceptances_revoke(int64_t project_id, const GArray *ids, const char *token,
                              GError **error)
{
    return acceptances_of(
        db_query(error,
                 "UPDATE acceptances SET revoked_at = coalesce(revoked_at, clock_timestamp()),"
                 "  revoked_by = coalesce(revoked_by, $3)"
                 " WHERE project_id = $1 AND id = ANY ($2) RETURNING " COLUMNS,
                 db_int(project_id), db_ids(ids), db_text(token)));
}

GPtrArray *acceptances_list(int64_t project_id, const struct acceptance_filter *filter,
                            GError **error)
{
    return acceptances_of(
        db_query(error,
                 "SELECT " COLUMNS " FROM acceptances"
                 " WHERE project_id = $1 AND ($2::text IS NULL OR $2 IN (benchmark, suite))"
                 "  AND ($3::text IS NULL OR branch = $3) AND id < $4 ORDER BY id DESC LIMIT $5",
                 db_int(project_id), db_text(filter->benchmark), db_text(filter->branch),
                 db_int(filter->before), db_int(filter->limit)));
}

GPtrArray *acceptances_load(const GArray *ids, GError **error)
{
    if (ids->len == 0)
        return acceptances_new();
    return acceptances_of(
        db_query(error, "SELECT " COLUMNS " FROM acceptances WHERE id = ANY ($1) ORDER BY id DESC",
                 db_ids(ids)));
}

GPtrArray *acceptances_in_force(const GArray *measurement_ids, GError **error)
{
    return acceptances_of(db_query(
        error,
        "SELECT " COLUMNS
        " FROM acceptances WHERE revoked_at IS NULL AND (project_id, benchmark) IN"
        " (SELECT project_id, benchmark FROM measurements WHERE id = ANY ($1)) ORDER BY id DESC",
        db_ids(measurement_ids)));
}

GPtrArray *acceptances_at_commits(int64_t project_id, const char *benchmark,
                                  const GPtrArray *commits, const GArray *ids, GError **error)
{
    g_autoptr(json_t) names = texts_to_json(commits);
    return acceptances_of(db_query(
        error,
        "SELECT " COLUMNS " FROM acceptances WHERE revoked_at IS NULL AND id = ANY ($4 || ARRAY("
        "  SELECT max(id) FROM acceptances WHERE project_id = $1 AND benchmark = $2"
        "   AND revoked_at IS NULL AND commit IN (SELECT jsonb_array_elements_text($3))"
        "  GROUP BY commit)) ORDER BY id DESC",
        db_int(project_id), db_text(benchmark), db_json(names), db_ids(ids)));
}

acceptance *acceptance_in(const GPtrArray *acceptances, int64_t id)
{
    for (guint i = 0; id && i < acceptances->len; i++)
        if (((acceptance *)acceptances->pdata[i])->id == id)
            return acceptances->pdata[i];
    return NULL;
}
