#include "server/http/problem.h"

#include <microhttpd.h>

#include "common/util/log.h"
#include "common/util/text.h"
#include "server/http/fields.h"
#include "server/http/reply.h"
#include "server/http/route.h"

/* Any other code that starts with "bad_" is 400, and the rest are 500. */
static const struct {
    const char *code;
    unsigned status;
} statuses[] = {
    {"ambiguous_commit", 400},   {"unauthorized", 401},
    {"forbidden", 403},          {"not_found", 404},
    {"method_not_allowed", 405}, {"too_slow", 408},
    {"job_ended", 409},          {"no_profile", 409},
    {"nothing_to_accept", 409},  {"project_exists", 409},
    {"edges_needed", 409},       {"no_symbols", 409},
    {"what_if_run", 409},        {"upload_expired", 410},
    {"too_large", 413},          {"key_reused", 422},
    {"report_too_large", 422},   {"queue_full", 429},
    {"too_many_waiters", 429},   {"too_many_downloads", 429},
    {"draining", 503},           {"too_many_connections", 503},
    {"cannot_rename", 409},      {"changed_since_read", 412},
    {"detail_expired", 410},     {"unavailable", 503},
    {"storage_full", 507},       {"pieces_missing", 409},
    {"quota_exceeded", 507},     {"object_store_failed", 503},
    {"no_object_store", 503},
};

unsigned problem_status(const GError *error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
        if (g_str_equal(statuses[i].code, error_code(error)))
            return statuses[i].status;
    return g_str_has_prefix(error_code(error), "bad_") ? 400 : 500;
}

char *problem_text(const GError *error, bool as_fields)
{
    unsigned status = problem_status(error);
    const char *code = error_code(error), *detail = error->message;
    if (status == 500) {
        code = "internal";
        detail = "the server failed, and its log says why";
    } else if (g_str_equal(code, "unavailable")) {
        detail = "the database cannot be reached just now, or takes no writes: try again";
    }
    g_autoptr(json_t) problem =
        json_pack("{s:s, s:i, s:s, s:o}", "title", MHD_get_reason_phrase_for(status), "status",
                  (int)status, "code", code, "detail", text_to_json(detail));
    if (as_fields)
        return fields_from_value(problem, "", NULL); /* no message comes near the limit */
    g_autofree char *text = json_dumps(problem, JSON_INDENT(2));
    return g_strconcat(text, "\n", NULL);
}

void reply_problem(struct request *request, const GError *error)
{
    unsigned status = problem_status(error);
    if (status >= 500 && request->route)
        log_job_error(request->job_id, "%s %s: %s", request->route->method, request->route->path,
                      error->message);
    bool as_fields = fields_wanted(request->connection, TYPE_PROBLEM);
    g_autofree char *text = problem_text(error, as_fields);
    reply_text(request, status, as_fields ? TYPE_FIELDS : TYPE_PROBLEM, text);
    if (status == 401)
        reply_header(request, "WWW-Authenticate", "Bearer");
    if (status == 429 || status == 503)
        reply_header(request, "Retry-After", "2");
}
