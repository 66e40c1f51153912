#include "server/http/gzip.h"

#include <zlib.h>

#include "server/http/reply.h"
#include "server/http/reply_budget.h"

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    MEMORY_LEVEL = 8,
    PART_BYTES = 32 << 10,
};

struct unpacking {
    z_stream stream;
    GBytes *packed;
};

/* Listed, and not with a weight of 0. */
static bool accepts_gzip(const struct request *request)
{
    const char *codings = request_header(request, "Accept-Encoding");
    return codings && g_regex_match_simple("(^|,)\\s*gzip\\s*($|,|;\\s*q=[0.]*[1-9])", codings,
                                           G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static z_stream stream_of(GBytes *bytes)
{
    return (z_stream){.next_in = (Bytef *)g_bytes_get_data(bytes, NULL),
                      .avail_in = g_bytes_get_size(bytes)};
}

static GBytes *pack(GBytes *plain)
{
    z_stream stream = stream_of(plain);
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");
    stream.avail_out = deflateBound(&stream, stream.avail_in);
    Bytef *packed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_bytes_new_take(g_realloc(packed, stream.total_out), stream.total_out);
}

static bool unpack_part(void *data, GString *out)
{
    struct unpacking *unpacking = data;
    unpacking->stream.next_out = (Bytef *)g_string_set_size(out, PART_BYTES)->str;
    unpacking->stream.avail_out = PART_BYTES;
    int result = inflate(&unpacking->stream, Z_NO_FLUSH);
    g_string_truncate(out, PART_BYTES - unpacking->stream.avail_out);
    return result == Z_OK;
}

static void free_unpacking(void *data)
{
    g_autofree struct unpacking *unpacking = data;
    inflateEnd(&unpacking->stream);
    g_bytes_unref(unpacking->packed);
}

static bool reply_unpacked(struct request *request, const char *type, GBytes *packed, size_t size)
{
    struct unpacking *unpacking = g_new(struct unpacking, 1);
    *unpacking = (struct unpacking){stream_of(packed), g_bytes_ref(packed)};
    if (inflateInit2(&unpacking->stream, GZIP_WINDOW_BITS) != Z_OK)
        g_error("out of memory");
    reply_stream(request, type, (struct stream){unpack_part, free_unpacking, unpacking, size});
    request->response_bytes = g_bytes_get_size(packed);
    return true;
}

bool gzip_reply(struct request *request, const char *type, GBytes *bytes)
{
    bool accepted = accepts_gzip(request);
    if (!accepted && g_bytes_get_size(bytes) <= REPLY_LARGE_BYTES)
        return reply_bytes(request, 200, type, bytes);
    g_autoptr(GBytes) body = reply_negotiate(request, &type, bytes), packed = pack(body);
    if (!accepted)
        return reply_unpacked(request, type, packed, g_bytes_get_size(body));
    reply_negotiated(request, 200, type, packed);
    reply_header(request, "Content-Encoding", "gzip");
    return true;
}
