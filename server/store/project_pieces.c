#include "server/store/project_pieces.h"

enum {
    RECENT_JOBS = 1000,
    RECENT_UPLOADS = 3000,
    RECENT_GIB = 32, /* about 150,000 pieces */
};

/*
 * A charge lasts as long as the project's upload would if no other project had sent the same file.
 * Many builds share a piece, and `places` keeps one of them without sorting them all.
 */
static const char find_sql[] =
    "WITH recent AS ("
    "   SELECT upload, sum(bytes) OVER (ORDER BY used_at DESC, upload) - bytes AS newer_bytes"
    "   FROM charges WHERE project_id = $1 ORDER BY used_at DESC, upload LIMIT $3),"
    " places AS ("
    "   SELECT min(upload || start) AS place FROM recent, LATERAL ("
    "     SELECT start, coalesce(plain, piece) AS hash FROM upload_pieces"
    "     WHERE upload = recent.upload OFFSET 0) listed"
    "   WHERE newer_bytes < $4"
    "     AND (SELECT jsonb_object_agg(wanted, true) FROM jsonb_array_elements_text($2) wanted)"
    "       ? hash GROUP BY hash)"
    " SELECT " RECIPE_COLUMNS " FROM places, LATERAL (SELECT * FROM recipes"
    "   WHERE upload = left(place, 64) AND start = substr(place, 65)::bigint OFFSET 0) found"
    " WHERE NOT EXISTS (SELECT FROM pieces WHERE pieces.sha256 = ANY (bases || piece)"
    "   AND segment IS NULL AND object IS NULL)";

GHashTable *project_pieces_find(int64_t project_id, const json_t *hashes, GError **error)
{
    g_autoptr(GArray) recipes =
        recipes_from_rows(db_query(error, find_sql, db_int(project_id), db_json(hashes),
                                   db_int(RECENT_UPLOADS), db_int((int64_t)RECENT_GIB << 30)));
    if (!recipes)
        return NULL;
    GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < recipes->len; i++) {
        struct recipe *recipe =
            g_memdup2(&g_array_index(recipes, struct recipe, i), sizeof *recipe);
        g_hash_table_replace(found, recipe->sha256, recipe);
    }
    return found;
}

static const char last_job_sql[] =
    "SELECT " RECIPE_COLUMNS " FROM recipes WHERE upload = ("
    "  SELECT file FROM ("
    "    SELECT id, benchmark,"
    "      CASE $3 WHEN 'upload' THEN upload WHEN 'stdin' THEN stdin ELSE root END AS file"
    "    FROM jobs WHERE project_id = $1 ORDER BY id DESC LIMIT $4) newest"
    "  WHERE EXISTS (SELECT FROM charges WHERE project_id = $1 AND upload = file)"
    "  ORDER BY benchmark = $2 DESC, id DESC LIMIT 1) ORDER BY start";

GArray *project_pieces_of_last_job(int64_t project_id, const char *benchmark, const char *column,
                                   GError **error)
{
    return recipes_from_rows(db_query(error, last_job_sql, db_int(project_id), db_text(benchmark),
                                      db_text(column), db_int(RECENT_JOBS)));
}
