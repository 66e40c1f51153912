/* Form bodies. The fields that take files are spooled to disk; the rest are text. */
#pragma once

#include "server/http/request.h"
#include "server/runtime/spool.h"

enum {
    FORM_MAX_PARTS = 256,
    FORM_MAX_FIELD_BYTES = 64 << 10,
    FORM_MAX_TEXT_BYTES = 256 << 10, /* all text fields together */
};

#define FORM_TYPE_PIECES "text/vnd.fetchline.pieces"

struct form_file {
    const char *field;
    struct spool spool;
    char *name;     /* NULL if the part had none, as when curl's @ is left out */
    bool is_listed; /* the part had the type FORM_TYPE_PIECES */
};

bool form_is_multipart(const struct request *request);

/* For a multipart body: start, feed it as it comes, and finish. */
struct form *form_start(const struct request *request, GError **error);
bool form_feed(struct form *form, const char *bytes, size_t size, GError **error);
bool form_finish(struct form *form, GError **error);
void form_free(struct form *form);

/* NULL if there was none. Takes a NULL form. */
const struct form_file *form_file(const struct form *form, const char *field);

/* Those that are listed, from 0 in the form's order, and then NULL. Takes a NULL form. */
struct form_file *form_listed_file(const struct form *form, unsigned number);

/* The length of the byte-order mark that the text starts with, or 0. */
size_t form_mark_bytes(const char *text, size_t size);

/* The text fields as an object of strings, with LF line ends and no byte-order mark. */
json_t *form_fields(const struct form *form, GError **error);

/* The same for a URL-encoded body. */
json_t *form_decode(const char *body, size_t size, GError **error);
