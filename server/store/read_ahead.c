#include "server/store/read_ahead.h"

#include "server/runtime/settings.h"
#include "server/store/frames.h"
#include "server/store/s3.h"

static GPrivate thread_frames = G_PRIVATE_INIT((GDestroyNotify)g_hash_table_unref);

/* The piece, and the next ones of the upload that used it last, if they are objects. */
static const char following_sql[] =
    "SELECT jsonb_build_array($1::text) || coalesce(jsonb_agg(piece), '[]') FROM ("
    "   SELECT upload, start FROM upload_pieces JOIN uploads ON sha256 = upload WHERE piece = $1"
    "   ORDER BY used_at DESC, start LIMIT 1) found,"
    " LATERAL (SELECT piece FROM upload_pieces WHERE upload = found.upload AND start > found.start"
    "   ORDER BY start LIMIT $2) next"
    " WHERE (SELECT object IS NOT NULL FROM pieces WHERE sha256 = piece)";

static GBytes *take_kept(const char *sha256)
{
    GHashTable *kept = g_private_get(&thread_frames);
    g_autofree void *key = NULL;
    void *frame = NULL;
    if (kept)
        g_hash_table_steal_extended(kept, sha256, &key, &frame);
    return frame;
}

static void keep(const json_t *hashes, const GPtrArray *frames)
{
    GHashTable *kept =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < frames->len; i++)
        if (frames->pdata[i])
            g_hash_table_insert(kept, g_strdup(json_string_value(json_array_get(hashes, i))),
                                g_bytes_ref(frames->pdata[i]));
    g_private_replace(&thread_frames, kept);
}

GBytes *read_ahead_frame(const char *sha256, GError **error)
{
    GBytes *frame = take_kept(sha256);
    if (frame)
        return frame;
    g_autoptr(json_t) hashes =
        settings()->object_store
            ? db_query_json(error, following_sql, db_text(sha256), db_int(S3_AT_ONCE - 1))
            : json_pack("[s]", sha256);
    g_autoptr(GPtrArray) frames = hashes ? frames_read(hashes, error) : NULL;
    if (!frames)
        return NULL;
    keep(hashes, frames);
    if (!(frame = take_kept(sha256)))
        error_set(error, "not_found", "the piece %s is not stored", sha256);
    return frame;
}
