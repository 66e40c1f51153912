#include "server/api/query.h"

#include <inttypes.h>

#include "server/api/access.h"
#include "server/core/parse.h"
#include "server/core/phrase.h"
#include "server/http/route.h"
#include "server/store/measurements.h"
#include "server/store/projects.h"

bool query_int(const struct request *request, const char *name, int64_t min, int64_t max,
               int64_t *value, GError **error)
{
    const char *text = request_query(request, name);
    if (!text || g_ascii_string_to_signed(text, 10, min, max, value, NULL))
        return true;
    return fail(error, "bad_query",
                "%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%.100s\"", name,
                min, max, text);
}

static bool recode(GError **error, const char *code)
{
    if (error)
        (*error)->domain = g_quark_from_static_string(code);
    return false;
}

bool query_blame(GError **error)
{
    return recode(error, "bad_query");
}

bool query_flag(const struct request *request, const char *name, bool *value, GError **error)
{
    const char *text = request_query(request, name);
    return !text || parse_flag(name, text, value, error) || query_blame(error);
}

bool query_name(const struct request *request, const char *name, name_parser *parse, char **value,
                GError **error)
{
    const char *text = request_query(request, name);
    return !text || (*value = parse(name, text, error)) || query_blame(error);
}

bool query_format(const struct request *request, const char *const *formats, int *value,
                  GError **error)
{
    const char *text = request_query(request, "format");
    return !text || parse_choice("format", text, formats, value, error) ||
           recode(error, "bad_format");
}

bool query_job(const struct request *request, const char *name, int64_t *id, GError **error)
{
    if (!request_query(request, name))
        return fail(error, "bad_query", "the query needs %s=ID, the id of a job", name);
    struct project project;
    return query_int(request, name, 0, INT64_MAX, id, error) &&
           access_job(request, &project, *id, SCOPE_READ, error);
}

bool query_stat(const struct request *request, enum stat_id *stat, GError **error)
{
    const char *name = request_query(request, "stat");
    return !name || stat_named(name, stat) ||
           fail(error, "bad_query", "`stat` is %s, which GET /stats does not list as a number.",
                phrase_name(name).text);
}

measurement *query_case(const struct request *request, GError **error)
{
    return measurement_of_job(request->job_id, request_query(request, "case"), error);
}

bool path_id(const struct request *request, const char *name, int64_t *id, GError **error)
{
    const char *text = request_path(request, name);
    return g_ascii_string_to_signed(text, 10, 0, INT64_MAX, id, NULL) ||
           fail(error, "not_found", "There is no %s %s. An id is a number.", name,
                phrase_name(text).text);
}

char *query_next_page(const struct request *request, const char *path, const char *name,
                      const char *value)
{
    GString *url = g_string_new(NULL);
    g_string_printf(url, "%s?%s=", path, name);
    g_string_append_uri_escaped(url, value, NULL, false);
    g_auto(GStrv) names = g_strsplit(request->route->query, " ", -1);
    for (size_t i = 0; names[i]; i++) {
        const char *kept = request_query(request, names[i]);
        if (kept && !g_str_equal(names[i], name)) {
            g_string_append_printf(url, "&%s=", names[i]);
            g_string_append_uri_escaped(url, kept, NULL, false);
        }
    }
    return g_string_free(url, false);
}
