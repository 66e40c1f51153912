#include "server/store/old_chunks.h"

#include "server/store/packed.h"

GBytes *old_chunks_read(const char *upload, int64_t offset, GError **error)
{
    g_autoptr(GBytes) packed =
        db_query_bytes(error, "SELECT data FROM upload_chunks WHERE sha256 = $1 AND number = $2",
                       db_text(upload), db_int(offset / OLD_CHUNK_BYTES));
    g_autoptr(GBytes) chunk = packed ? packed_expand(packed, OLD_CHUNK_BYTES, error) : NULL;
    if (!chunk)
        return NULL;
    size_t skipped = offset % OLD_CHUNK_BYTES;
    return g_bytes_new_from_bytes(chunk, skipped, g_bytes_get_size(chunk) - skipped);
}
