#include "server/http/form.h"

#include <microhttpd.h>

#include "server/runtime/settings.h"

enum {
    PARSER_BUFFER_BYTES = 64 << 10
};

static const char *const file_fields[] = {"binary", "bundle", "stdin", "runtime",
                                          "image",  "pieces", NULL};
/* These may be given several times, and are joined as lines. */
static const char *const list_fields[] = {"env", "labels", "inputs", "ancestors", NULL};

struct part {
    char *field;
    GString *text; /* NULL for a file */
    struct form_file file;
};

struct form {
    struct MHD_PostProcessor *parser;
    GPtrArray *parts;
    size_t text_bytes;
    GError *error;
};

static void free_part(void *data)
{
    g_autofree struct part *part = data;
    g_free(part->field);
    if (part->text)
        g_string_free(part->text, true);
    spool_close(&part->file.spool);
    g_free(part->file.name);
}

const struct form_file *form_file(const struct form *form, const char *field)
{
    for (unsigned i = 0; form && i < form->parts->len; i++) {
        const struct part *part = form->parts->pdata[i];
        if (!part->text && g_str_equal(part->field, field))
            return &part->file;
    }
    return NULL;
}

struct form_file *form_listed_file(const struct form *form, unsigned number)
{
    for (unsigned i = 0; form && i < form->parts->len; i++) {
        struct part *part = form->parts->pdata[i];
        if (!part->text && part->file.is_listed && number-- == 0)
            return &part->file;
    }
    return NULL;
}

static bool fail_repeated(const char *field, GError **error)
{
    return fail(error, "bad_field", "the field \"%.100s\" is given twice", field);
}

static bool check_parts(unsigned parts, GError **error)
{
    return parts <= FORM_MAX_PARTS ||
           fail(error, "too_large", "the form has more than %d fields", FORM_MAX_PARTS);
}

static bool add_part(struct form *form, const char *field, const char *file_name, const char *type,
                     GError **error)
{
    if (!check_parts(form->parts->len + 1, error))
        return false;
    if (form_file(form, field))
        return fail_repeated(field, error);
    struct part *part = g_new0(struct part, 1);
    g_ptr_array_add(form->parts, part);
    part->field = g_strdup(field);
    part->file.field = part->field;
    part->file.name = g_strdup(file_name);
    part->file.is_listed =
        type && !g_str_equal(field, "pieces") &&
        g_ascii_strncasecmp(type, FORM_TYPE_PIECES, strlen(FORM_TYPE_PIECES)) == 0;
    if (g_strv_contains(file_fields, field))
        return spool_open(&part->file.spool, settings()->data, error);
    part->text = g_string_new(NULL);
    return true;
}

static bool append_text(struct form *form, struct part *part, const char *bytes, size_t size,
                        GError **error)
{
    if (part->text->len + size > FORM_MAX_FIELD_BYTES)
        return fail(error, "too_large", "the field \"%.100s\" is over %d KiB%s", part->field,
                    FORM_MAX_FIELD_BYTES >> 10,
                    part->file.name ? "; only binary, bundle, image, runtime and stdin take files"
                                    : "");
    if ((form->text_bytes += size) > FORM_MAX_TEXT_BYTES)
        return fail(error, "too_large", "the text fields together are over %d KiB",
                    FORM_MAX_TEXT_BYTES >> 10);
    g_string_append_len(part->text, bytes, (gssize)size);
    return true;
}

static struct part *last_part(const struct form *form)
{
    return form->parts->len ? form->parts->pdata[form->parts->len - 1] : NULL;
}

/* The parser may first report a part with no bytes, and then again at offset 0. */
static bool continues(const struct part *part, const char *field, uint64_t offset)
{
    return part && g_str_equal(part->field, field) &&
           offset == (part->text ? part->text->len : part->file.spool.bytes);
}

static bool take(struct form *form, const char *field, const char *file_name, const char *type,
                 const char *bytes, uint64_t offset, size_t size, GError **error)
{
    if (!field)
        return fail(error, "bad_form", "a part of the form has no name=\"...\" in quotes");
    if (!continues(last_part(form), field, offset) &&
        !add_part(form, field, file_name, type, error))
        return false;
    struct part *part = last_part(form);
    return part->text ? append_text(form, part, bytes, size, error)
                      : spool_append(&part->file.spool, bytes, size, error);
}

static enum MHD_Result on_data(void *data, enum MHD_ValueKind kind G_GNUC_UNUSED, const char *field,
                               const char *file_name, const char *type,
                               const char *encoding G_GNUC_UNUSED, const char *bytes,
                               uint64_t offset, size_t size)
{
    struct form *form = data;
    return !form->error && take(form, field, file_name, type, bytes, offset, size, &form->error)
               ? MHD_YES
               : MHD_NO;
}

bool form_is_multipart(const struct request *request)
{
    const char *type = request_header(request, "Content-Type");
    return type && g_ascii_strncasecmp(type, "multipart/form-data", 19) == 0;
}

struct form *form_start(const struct request *request, GError **error)
{
    /* The parser reads this header itself, and would take "; charset=..." as part of the boundary.
     */
    char *boundary = strstr(request_header(request, "Content-Type"), "boundary=");
    if (boundary)
        boundary[strcspn(boundary, ";")] = '\0';

    struct form *form = g_new0(struct form, 1);
    form->parts = g_ptr_array_new_with_free_func(free_part);
    form->parser =
        MHD_create_post_processor(request->connection, PARSER_BUFFER_BYTES, on_data, form);
    if (form->parser)
        return form;
    form_free(form);
    error_set(error, "bad_form", "the Content-Type has no usable boundary: let the client set it");
    return NULL;
}

static bool check_parser(struct form *form, enum MHD_Result result, const char *complaint,
                         GError **error)
{
    if (!form->error)
        return result == MHD_YES || fail(error, "bad_form", "%s", complaint);
    g_propagate_error(error, g_error_copy(form->error));
    return false;
}

bool form_feed(struct form *form, const char *bytes, size_t size, GError **error)
{
    return check_parser(form, MHD_post_process(form->parser, bytes, size),
                        "the body is not well-formed multipart/form-data", error);
}

bool form_finish(struct form *form, GError **error)
{
    return check_parser(form, MHD_destroy_post_processor(g_steal_pointer(&form->parser)),
                        "the upload was cut off before its closing boundary: send it again", error);
}

void form_free(struct form *form)
{
    g_clear_pointer(&form->parser, MHD_destroy_post_processor);
    g_ptr_array_unref(form->parts);
    g_clear_error(&form->error);
    g_free(form);
}

size_t form_mark_bytes(const char *text, size_t size)
{
    return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static bool add_field(json_t *fields, const char *field, const char *bytes, size_t size,
                      GError **error)
{
    /* Git hands on a commit's message in any encoding, and that must not stop a build. */
    bool is_prose = g_str_equal(field, "message");
    if (!g_utf8_validate(field, -1, NULL) || !(is_prose || g_utf8_validate_len(bytes, size, NULL)))
        return fail(error, "bad_field", "the field \"%.100s\" must be UTF-8 text with no NUL",
                    field);
    g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)size);
    g_auto(GStrv) lines = g_strsplit(valid + form_mark_bytes(valid, strlen(valid)), "\r\n", -1);
    g_autofree char *text = g_strdelimit(g_strjoinv("\n", lines), "\r", '\n');

    const char *earlier = json_string_value(json_object_get(fields, field));
    if (earlier && !g_strv_contains(list_fields, field))
        return fail_repeated(field, error);
    g_autofree char *joined = earlier ? g_strconcat(earlier, "\n", text, NULL) : NULL;
    json_object_set_new(fields, field, json_string_nocheck(joined ? joined : text));
    return true;
}

json_t *form_fields(const struct form *form, GError **error)
{
    g_autoptr(json_t) fields = json_object();
    for (unsigned i = 0; i < form->parts->len; i++) {
        const struct part *part = form->parts->pdata[i];
        if (part->text && !add_field(fields, part->field, part->text->str, part->text->len, error))
            return NULL;
    }
    return g_steal_pointer(&fields);
}

json_t *form_decode(const char *body, size_t size, GError **error)
{
    g_autoptr(json_t) fields = json_object();
    GUriParamsIter iterator;
    g_uri_params_iter_init(&iterator, body, (gssize)size, "&", G_URI_PARAMS_WWW_FORM);
    for (unsigned parts = 1;; parts++) {
        g_autofree char *field = NULL, *value = NULL;
        g_autoptr(GError) cause = NULL;
        if (!g_uri_params_iter_next(&iterator, &field, &value, &cause)) {
            if (!cause)
                return g_steal_pointer(&fields);
            error_set(error, "bad_form",
                      "the body must be JSON or a URL-encoded form, in UTF-8; with a token that "
                      "may submit, a multipart form will do too");
            return NULL;
        }
        if (!check_parts(parts, error) || !add_field(fields, field, value, strlen(value), error))
            return NULL;
    }
}
