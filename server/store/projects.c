#include "server/store/projects.h"

#include <inttypes.h>

#include "server/store/room.h"

bool project_fail_unknown(const char *name, GError **error)
{
    return fail(error, "not_found", "there is no project \"%s\" that you may read", name);
}

bool project_fail_unknown_job(int64_t job_id, GError **error)
{
    return fail(error, "not_found", "there is no job %" PRId64 " that you may read", job_id);
}

static struct project project_at(const PGresult *rows, int row)
{
    struct project project = {
        .id = db_get_int(rows, row, "id"),
        .public = db_get_bool(rows, row, "public"),
        .quota = db_get_int(rows, row, "quota"),
        .rules_revision = db_get_int(rows, row, "rules_revision"),
    };
    g_strlcpy(project.name, db_get_text(rows, row, "name"), sizeof project.name);
    g_strlcpy(project.main_branch, db_get_text(rows, row, "main_branch"),
              sizeof project.main_branch);
    g_strlcpy(project.repository, db_get_text(rows, row, "repository"), sizeof project.repository);
    g_strlcpy(project.source_root, db_get_text(rows, row, "source_root"),
              sizeof project.source_root);
    return project;
}

/* False if there is no row. */
static bool read_project(struct project *project, const PGresult *rows)
{
    if (PQntuples(rows) > 0)
        *project = project_at(rows, 0);
    return PQntuples(rows) > 0;
}

bool project_load(struct project *project, int64_t id, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error, "SELECT * FROM projects WHERE id = $1", db_int(id));
    return rows && (read_project(project, rows) ||
                    fail(error, "not_found", "the project was deleted meanwhile"));
}

bool project_hold(struct project *project, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error, "SELECT * FROM projects WHERE id = $1 FOR NO KEY UPDATE", db_int(project->id));
    return rows && (read_project(project, rows) ||
                    fail(error, "not_found", "the project was deleted meanwhile"));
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

bool project_update(struct project *project, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error,
        "UPDATE projects SET main_branch = $2, public = $3, repository = $4, source_root = $5,"
        " quota = nullif($6::bigint, 0) WHERE id = $1 RETURNING *",
        db_int(project->id), db_text(project->main_branch), db_bool(project->public),
        db_text(project->repository), db_text(project->source_root), db_int(project->quota));
    return rows && (read_project(project, rows) || project_fail_unknown(project->name, error));
}

/* Whoever ends a job locks it before its project, so this must too, or they would deadlock. */
bool project_delete(const struct project *project, GError **error)
{
    allow_long_statements();
    g_autoptr(db_transaction) transaction = project_lock_judging(project->id, error);
    bool deleted = transaction &&
                   db_run(error,
                          "SELECT FROM jobs WHERE project_id = $1"
                          " AND (state = 'queued' OR state = 'running') FOR NO KEY UPDATE",
                          db_int(project->id)) &&
                   db_run(error, "DELETE FROM projects WHERE id = $1", db_int(project->id)) &&
                   db_commit(transaction, error);
    room_note_garbage();
    return deleted;
}

db_transaction *project_lock_judging(int64_t id, GError **error)
{
    g_autoptr(db_transaction) transaction = db_begin(error);
    bool locked =
        transaction && db_run(error,
                              "SELECT pg_advisory_xact_lock(hashtext('fetchline judging'),"
                              " hashint8($1))",
                              db_int(id));
    return locked ? g_steal_pointer(&transaction) : NULL;
}

GArray *projects_list(int64_t readable, GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error, "SELECT * FROM projects WHERE $1::bigint IN (0, id) OR public ORDER BY name",
        db_int(readable));
    if (!rows)
        return NULL;
    GArray *projects = g_array_new(FALSE, FALSE, sizeof(struct project));
    for (int row = 0; row < PQntuples(rows); row++) {
        struct project project = project_at(rows, row);
        g_array_append_val(projects, project);
    }
    return projects;
}

bool projects_any_public(bool *any, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error, "SELECT FROM projects WHERE public LIMIT 1");
    *any = rows && PQntuples(rows) > 0;
    return rows != NULL;
}
