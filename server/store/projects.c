#include "server/store/projects.h"

#include <inttypes.h>

bool project_fail_unknown(const char *name, GError **error)
{
    return fail(error, "not_found", "there is no project \"%s\" that you may read", name);
}

bool project_fail_unknown_job(int64_t job_id, GError **error)
{
    return fail(error, "not_found", "there is no job %" PRId64 " that you may read", job_id);
}

/* False if there is no row. */
static bool read_project(struct project *project, const PGresult *rows)
{
    if (PQntuples(rows) == 0)
        return false;
    project->id = db_get_int(rows, 0, "id");
    g_strlcpy(project->name, db_get_text(rows, 0, "name"), sizeof project->name);
    g_strlcpy(project->main_branch, db_get_text(rows, 0, "main_branch"),
              sizeof project->main_branch);
    project->public = db_get_bool(rows, 0, "public");
    return true;
}

bool project_find(struct project *project, const char *name, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error, "SELECT * FROM projects WHERE name = $1", db_text(name));
    return rows && (read_project(project, rows) || project_fail_unknown(name, error));
}

bool project_of_job(struct project *project, int64_t job_id, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error, "SELECT * FROM projects WHERE id = (SELECT project_id FROM jobs WHERE id = $1)",
        db_int(job_id));
    return rows && (read_project(project, rows) || project_fail_unknown_job(job_id, error));
}

bool project_ensure(struct project *project, const char *name, GError **error)
{
    return db_run(error,
                  "INSERT INTO projects (name)"
                  " SELECT $1::text WHERE NOT EXISTS (SELECT FROM projects WHERE name = $1)"
                  " ON CONFLICT DO NOTHING",
                  db_text(name)) &&
           project_find(project, name, error);
}

bool project_update(struct project *project, const char *main_branch, const bool *public,
                    GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error,
        "UPDATE projects SET main_branch = coalesce($2, main_branch), public = coalesce($3, public)"
        " WHERE id = $1 RETURNING *",
        db_int(project->id), db_text(main_branch), public ? db_bool(*public) : db_text(NULL));
    return rows && (read_project(project, rows) || project_fail_unknown(project->name, error));
}

bool project_delete(const struct project *project, GError **error)
{
    return db_run(error, "DELETE FROM projects WHERE id = $1", db_int(project->id));
}

bool projects_any_public(bool *any, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error, "SELECT FROM projects WHERE public LIMIT 1");
    *any = rows && PQntuples(rows) > 0;
    return rows != NULL;
}
