/* Replies. Each borrows what it is given and is true, for `return reply_json(...)`. */
#pragma once

#include "server/http/request.h"

#define TYPE_TEXT "text/plain; charset=utf-8"
#define TYPE_JSON "application/json"

bool reply_json(struct request *request, unsigned status, const json_t *value);
bool reply_text(struct request *request, unsigned status, const char *type, const char *text);
bool reply_bytes(struct request *request, unsigned status, const char *type, GBytes *bytes);
bool reply_empty(struct request *request, unsigned status);

/*
 * For the HTTP layer. Gives the body to send, and changes `type` to match: JSON becomes plain
 * fields if the caller asked for them. If that fails, the request is refused once its handler
 * returns.
 */
GBytes *reply_negotiate(struct request *request, const char **type, GBytes *bytes);
bool reply_negotiated(struct request *request, unsigned status, const char *type, GBytes *body);

/* A body that is made while it is sent. */
struct stream {
    /* Puts the next part in `out`, which is empty, and may block first. False at the end. */
    bool (*next)(void *data, GString *out);
    GDestroyNotify free;
    void *data;
    size_t size; /* of all the parts, or 0 if it is not known */
};

bool reply_stream(struct request *request, const char *type, struct stream stream);

/* Adds a server-sent event to a stream's part. */
void reply_append_event(GString *out, const char *name, const json_t *value, bool as_fields);

/* Sets a header of the reply that was just made. */
void reply_header(struct request *request, const char *name, const char *value);
