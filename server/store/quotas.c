#include "server/store/quotas.h"

bool quota_used(int64_t project_id, int64_t *bytes, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error, "SELECT sum(bytes) AS used FROM charges WHERE project_id = $1", db_int(project_id));
    *bytes = rows ? db_get_int(rows, 0, "used") : 0;
    return rows != NULL;
}

static char *spell(const PGresult *rows, const char *column)
{
    return g_format_size_full(db_get_int(rows, 0, column), G_FORMAT_SIZE_IEC_UNITS);
}

bool quota_check(int64_t project_id, const json_t *sizes, GError **error)
{
    g_autoptr(PGresult) over =
        db_query(error,
                 "SELECT * FROM (SELECT quota,"
                 "   (SELECT coalesce(sum(bytes), 0) FROM charges WHERE project_id = $1) AS used,"
                 "   (SELECT sum(value::bigint) FROM jsonb_each_text($2) WHERE NOT EXISTS ("
                 "     SELECT FROM charges WHERE project_id = $1 AND upload = key)) AS added"
                 "  FROM projects WHERE id = $1 AND quota IS NOT NULL OFFSET 0) sums"
                 " WHERE used + added > quota",
                 db_int(project_id), db_json(sizes));
    if (!over || PQntuples(over) == 0)
        return over != NULL;
    g_autofree char *quota = spell(over, "quota"), *used = spell(over, "used"),
                    *added = spell(over, "added");
    return fail(error, "quota_exceeded",
                "the project's uploads take %s of its quota of %s, and this one needs %s: delete "
                "old jobs, or ask the operator for a larger quota",
                used, quota, added);
}

bool quota_charge(int64_t job_id, GError **error)
{
    g_autoptr(PGresult) job = db_query(error,
                                       "SELECT project_id, kind = 'baseline' AS is_exempt,"
                                       "  (SELECT json_object_agg(sha256, bytes) FROM uploads"
                                       "   WHERE sha256 IN (upload, stdin, root)) AS sizes"
                                       " FROM jobs WHERE id = $1",
                                       db_int(job_id));
    if (!job)
        return false;
    int64_t project_id = db_get_int(job, 0, "project_id");
    g_autoptr(json_t) sizes = db_get_json(job, 0, "sizes");
    return (db_get_bool(job, 0, "is_exempt") || quota_check(project_id, sizes, error)) &&
           db_run(error,
                  "INSERT INTO charges SELECT $1, key, value::bigint FROM jsonb_each_text($2)"
                  " ON CONFLICT (project_id, upload) DO UPDATE SET used_at = excluded.used_at",
                  db_int(project_id), db_json(sizes));
}
