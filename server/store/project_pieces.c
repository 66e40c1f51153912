#include "server/store/project_pieces.h"

#include "server/runtime/settings.h"

enum {
    RECENT_JOBS = 1000,
    RECENT_GIB = 64, /* about 300,000 pieces */
};

/*
 * An older job's upload may be stored only because another project has used it since. A piece that
 * the store has lost must be sent again.
 */
static const char find_sql[] =
    "WITH own AS ("
    "   SELECT hash, max(id) AS last_job FROM ("
    "     SELECT id, created_at, upload, stdin, root FROM jobs WHERE project_id = $1"
    "     ORDER BY id DESC LIMIT $3) newest, unnest(ARRAY[upload, stdin, root]) hash"
    "   WHERE created_at > now() - make_interval(days => $5) GROUP BY hash),"
    " recent AS ("
    "   SELECT hash, sum(bytes) OVER (ORDER BY last_job DESC, hash) - bytes AS newer_bytes"
    "   FROM own JOIN uploads ON sha256 = hash),"
    " found AS ("
    "   SELECT piece FROM recent,"
    "     LATERAL (SELECT piece FROM upload_pieces WHERE upload = hash OFFSET 0) listed"
    "   WHERE newer_bytes < $4"
    "   INTERSECT SELECT jsonb_array_elements_text($2))"
    " SELECT coalesce(json_object_agg(piece, true), '{}') FROM found JOIN pieces ON sha256 = piece"
    " WHERE segment IS NOT NULL OR object IS NOT NULL";

json_t *project_pieces_find(int64_t project_id, const json_t *hashes, GError **error)
{
    return db_query_json(error, find_sql, db_int(project_id), db_json(hashes), db_int(RECENT_JOBS),
                         db_int((int64_t)RECENT_GIB << 30), db_int(settings()->keep_uploads));
}
