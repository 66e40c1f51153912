#include "server/store/read_ahead.h"

#include "server/runtime/settings.h"
#include "server/store/frames.h"
#include "server/store/s3.h"

enum {
    KEPT_BYTES = 12 << 20
};

/* The frames that a thread has read lately. A hash names its bytes for good, so none goes stale. */
struct recent {
    GHashTable *frames;
    GQueue hashes; /* the table's keys, the oldest first */
    size_t bytes;
};

static void recent_free(void *data)
{
    struct recent *recent = data;
    g_queue_clear(&recent->hashes);
    g_hash_table_unref(recent->frames);
    g_free(recent);
}

static GPrivate thread_recent = G_PRIVATE_INIT(recent_free);

static struct recent *get_recent(void)
{
    struct recent *recent = g_private_get(&thread_recent);
    if (!recent) {
        recent = g_new0(struct recent, 1);
        recent->frames =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
        g_private_set(&thread_recent, recent);
    }
    return recent;
}

static void keep(struct recent *recent, const char *sha256, GBytes *frame)
{
    if (g_hash_table_contains(recent->frames, sha256))
        return;
    char *key = g_strdup(sha256);
    g_hash_table_insert(recent->frames, key, g_bytes_ref(frame));
    g_queue_push_tail(&recent->hashes, key);
    recent->bytes += g_bytes_get_size(frame);
    while (recent->bytes > KEPT_BYTES) {
        const char *oldest = g_queue_pop_head(&recent->hashes);
        recent->bytes -= g_bytes_get_size(g_hash_table_lookup(recent->frames, oldest));
        g_hash_table_remove(recent->frames, oldest);
    }
}

/* The piece, and the next ones of the upload that used it last, if they are objects. */
static const char following_sql[] =
    "SELECT jsonb_build_array($1::text) || coalesce(jsonb_agg(piece), '[]') FROM ("
    "   SELECT upload, start FROM upload_pieces JOIN uploads ON sha256 = upload WHERE piece = $1"
    "   ORDER BY used_at DESC, start LIMIT 1) found,"
    " LATERAL (SELECT piece FROM upload_pieces WHERE upload = found.upload AND start > found.start"
    "   ORDER BY start LIMIT $2) next"
    " WHERE (SELECT object IS NOT NULL FROM pieces WHERE sha256 = piece)";

static json_t *choose_hashes(const struct recent *recent, const char *sha256, GError **error)
{
    if (!recent)
        return json_pack("[s]", sha256);
    json_t *hashes = db_query_json(error, following_sql, db_text(sha256), db_int(S3_AT_ONCE - 1));
    for (size_t i = json_array_size(hashes); i-- > 1;)
        if (g_hash_table_contains(recent->frames, json_string_value(json_array_get(hashes, i))))
            json_array_remove(hashes, i);
    return hashes;
}

GBytes *read_ahead_frame(const char *sha256, GError **error)
{
    struct recent *recent = settings()->object_store ? get_recent() : NULL;
    GBytes *kept = recent ? g_hash_table_lookup(recent->frames, sha256) : NULL;
    if (kept)
        return g_bytes_ref(kept);
    g_autoptr(json_t) hashes = choose_hashes(recent, sha256, error);
    g_autoptr(GPtrArray) frames = hashes ? frames_read(hashes, error) : NULL;
    if (!frames)
        return NULL;
    for (guint i = 0; recent && i < frames->len; i++)
        if (frames->pdata[i])
            keep(recent, json_string_value(json_array_get(hashes, i)), frames->pdata[i]);
    if (!frames->pdata[0])
        error_set(error, "not_found", "the piece %s is not stored", sha256);
    return g_steal_pointer(&frames->pdata[0]);
}

void read_ahead_forget(void)
{
    g_private_replace(&thread_recent, NULL);
}
