#include "server/http/reply.h"

#include <microhttpd.h>

#include "server/http/fields.h"

enum {
    STREAM_BLOCK_BYTES = 32 << 10
};

static bool adopt(struct request *request, unsigned status, const char *type,
                  struct MHD_Response *response)
{
    g_clear_pointer(&request->response, MHD_destroy_response);
    request->response = response;
    request->status = status;
    if (type)
        reply_header(request, "Content-Type", type);
    /* Logs and names come from users, so a browser must never take a reply for a page. */
    reply_header(request, "X-Content-Type-Options", "nosniff");
    reply_header(request, "Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'");
    reply_header(request, "Cache-Control", "no-store");
    return true;
}

void reply_header(struct request *request, const char *name, const char *value)
{
    g_autofree char *old = g_strdup(MHD_get_response_header(request->response, name));
    if (old)
        MHD_del_response_header(request->response, name, old);
    MHD_add_response_header(request->response, name, value);
}

GBytes *reply_negotiate(struct request *request, const char **type, GBytes *bytes)
{
    if (g_strcmp0(*type, TYPE_JSON) != 0 || !fields_wanted(request->connection, TYPE_JSON))
        return g_bytes_ref(bytes);
    *type = TYPE_FIELDS;
    GBytes *fields = fields_from_json(bytes, &request->refusal);
    return fields ? fields : g_bytes_new(NULL, 0);
}

bool reply_bytes(struct request *request, unsigned status, const char *type, GBytes *bytes)
{
    g_autoptr(GBytes) body = reply_negotiate(request, &type, bytes);
    return reply_negotiated(request, status, type, body);
}

bool reply_negotiated(struct request *request, unsigned status, const char *type, GBytes *body)
{
    size_t size;
    const void *data = g_bytes_get_data(body, &size);
    request->response_bytes = size;
    return adopt(request, status, type,
                 MHD_create_response_from_buffer_with_free_callback_cls(
                     size, (void *)data, (GDestroyNotify)g_bytes_unref, g_bytes_ref(body)));
}

bool reply_text(struct request *request, unsigned status, const char *type, const char *text)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return reply_bytes(request, status, type, bytes);
}

bool reply_json(struct request *request, unsigned status, const json_t *value)
{
    g_autofree char *json = json_dumps(value, JSON_INDENT(2));
    g_autofree char *text = g_strconcat(json, "\n", NULL);
    return reply_text(request, status, TYPE_JSON, text);
}

bool reply_empty(struct request *request, unsigned status)
{
    return reply_text(request, status, NULL, "");
}

struct streaming {
    struct stream stream;
    GString *part;
    size_t sent;
    bool ended;
};

static ssize_t read_stream(void *data, uint64_t position G_GNUC_UNUSED, char *buffer, size_t room)
{
    struct streaming *streaming = data;
    while (streaming->sent == streaming->part->len) {
        if (streaming->ended)
            return MHD_CONTENT_READER_END_OF_STREAM;
        g_string_truncate(streaming->part, streaming->sent = 0);
        streaming->ended = !streaming->stream.next(streaming->stream.data, streaming->part);
    }
    size_t size = MIN(room, streaming->part->len - streaming->sent);
    memcpy(buffer, streaming->part->str + streaming->sent, size);
    streaming->sent += size;
    return (ssize_t)size;
}

static void free_stream(void *data)
{
    g_autofree struct streaming *streaming = data;
    streaming->stream.free(streaming->stream.data);
    g_string_free(streaming->part, true);
}

bool reply_stream(struct request *request, const char *type, struct stream stream)
{
    struct streaming *streaming = g_new(struct streaming, 1);
    *streaming = (struct streaming){.stream = stream, .part = g_string_new(NULL)};
    return adopt(request, 200, type,
                 MHD_create_response_from_callback(stream.size ? stream.size : MHD_SIZE_UNKNOWN,
                                                   STREAM_BLOCK_BYTES, read_stream, streaming,
                                                   free_stream));
}

void reply_append_event(GString *out, const char *name, const json_t *value, bool as_fields)
{
    if (!as_fields) {
        g_autofree char *json = json_dumps(value, JSON_COMPACT);
        g_string_append_printf(out, "event: %s\ndata: %s\n\n", name, json);
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *lines = fields_from_value(value, "data: ", &error);
    if (lines)
        g_string_append_printf(out, "event: %s\n%s\n", name, lines);
    else
        g_string_append_printf(out, ": %s\n\n", error->message);
}
