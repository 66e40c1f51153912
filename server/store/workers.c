#include "server/store/workers.h"

#include "server/runtime/settings.h"

bool worker_announce(const char *id, const json_t *hello, GError **error)
{
    return db_run(error,
                  "WITH kind AS ("
                  "   INSERT INTO worker_kinds AS old VALUES ($3::jsonb -> 'instruction_sets')"
                  "   ON CONFLICT (instruction_sets) DO UPDATE SET seen_at = clock_timestamp(),"
                  "     since = CASE WHEN old.seen_at > now() - make_interval(secs => $4)"
                  "       THEN old.since ELSE clock_timestamp() END)"
                  " INSERT INTO workers (id, server, name, version, limits, instruction_sets)"
                  " VALUES ($1, $2, coalesce($3::jsonb ->> 'name', ''),"
                  "   coalesce($3 ->> 'version', ''), coalesce($3 -> 'limits', '[]'),"
                  "   $3 -> 'instruction_sets')"
                  " ON CONFLICT (id) DO UPDATE SET seen_at = clock_timestamp()",
                  db_text(id), db_text(settings()->origin), db_json(hello),
                  db_int(WORKERS_FRESH_SECONDS));
}

bool worker_withdraw(const char *id, GError **error)
{
    return db_run(error, "DELETE FROM workers WHERE id = $1", db_text(id));
}

bool workers_prune(const char *origin, GError **error)
{
    return db_run(error,
                  "DELETE FROM workers WHERE server = $1 OR seen_at < now() - interval '1 hour'",
                  db_text(origin));
}

json_t *workers_list(int64_t readable, bool with_hosts, GError **error)
{
    return db_query_json(
        error,
        "SELECT coalesce(json_agg(json_build_object('id', workers.id,"
        "   'name', CASE WHEN $3 THEN workers.name ELSE 'worker ' || left(workers.id::text, 8) END,"
        "   'host', CASE WHEN $3 THEN split_part(server, ':', 1) ELSE '' END,"
        "   'version', version, 'limits', limits,"
        "   'instruction_sets', instruction_sets,"
        "   'connected_at', iso_time(connected_at), 'busy', jobs.id IS NOT NULL,"
        "   'job', CASE WHEN $1::bigint IN (0, projects.id) OR public THEN jobs.id END)"
        "   ORDER BY server, workers.name, workers.id), '[]')"
        " FROM workers LEFT JOIN jobs ON jobs.worker = workers.id AND state = 'running'"
        "   LEFT JOIN projects ON projects.id = project_id"
        " WHERE seen_at > now() - make_interval(secs => $2)",
        db_int(readable), db_int(WORKERS_FRESH_SECONDS), db_bool(with_hosts));
}
