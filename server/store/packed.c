#include "server/store/packed.h"

#include <zstd.h>

#include "common/util/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_CCtx, ZSTD_freeCCtx)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_DCtx, ZSTD_freeDCtx)

enum {
    DELTA_LEVEL = 3, /* level 6 takes three times as long, and gains under 1% */
    DELTA_WINDOW_LOG = 24,
};

GBytes *packed_compress(const void *bytes, size_t size, int level)
{
    size_t room = ZSTD_compressBound(size);
    void *packed = g_malloc(room);
    size_t used = ZSTD_compress(packed, room, bytes, size, level);
    if (ZSTD_isError(used)) /* only for want of memory */
        g_error("zstd: %s", ZSTD_getErrorName(used));
    return g_bytes_new_take(packed, used);
}

GBytes *packed_expand(GBytes *packed, size_t max_size, GError **error)
{
    size_t packed_size;
    const void *frame = g_bytes_get_data(packed, &packed_size);
    unsigned long long size = ZSTD_getFrameContentSize(frame, packed_size);
    g_autofree void *bytes = size <= max_size ? g_malloc(size) : NULL;
    if (bytes && ZSTD_decompress(bytes, size, frame, packed_size) == size)
        return g_bytes_new_take(g_steal_pointer(&bytes), size);
    error_set(error, "internal", "a stored value is damaged");
    return NULL;
}

GBytes *packed_make_delta(const void *bytes, size_t size, GBytes *base)
{
    g_autoptr(ZSTD_CCtx) context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, DELTA_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, DELTA_WINDOW_LOG);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_refPrefix(context, g_bytes_get_data(base, NULL), g_bytes_get_size(base));
    size_t room = ZSTD_compressBound(size);
    void *delta = g_malloc(room);
    size_t used = ZSTD_compress2(context, delta, room, bytes, size);
    if (ZSTD_isError(used))
        g_error("zstd: %s", ZSTD_getErrorName(used));
    return g_bytes_new_take(delta, used);
}

GBytes *packed_apply_delta(GBytes *delta, GBytes *base, size_t size, GError **error)
{
    g_autoptr(ZSTD_DCtx) context = ZSTD_createDCtx();
    ZSTD_DCtx_refPrefix(context, g_bytes_get_data(base, NULL), g_bytes_get_size(base));
    g_autofree void *bytes = g_malloc(size);
    if (ZSTD_decompressDCtx(context, bytes, size, g_bytes_get_data(delta, NULL),
                            g_bytes_get_size(delta)) == size)
        return g_bytes_new_take(g_steal_pointer(&bytes), size);
    error_set(error, "internal", "a stored delta is damaged");
    return NULL;
}
