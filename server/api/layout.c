/* The advice on layout, and the files for linkers and BOLT. */
#include "common/profile/report/layout.h"
#include "common/profile/report/ranking.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "common/util/text.h"
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/http/gzip.h"
#include "server/http/reply.h"
#include "server/store/layout_reruns.h"
#include "server/store/profiles.h"

static bool reply_file(struct request *request, const struct layout_file *file,
                       const struct profile *profile, GError **error)
{
    if (!reruns_has_layout_files(request->job_id, profile, error))
        return false;
    const struct profile_order *order =
        layout_find_order(&profile->layout, request_query(request, "module"), error);
    g_autoptr(GBytes) bytes = order ? layout_render(file, order, error) : NULL;
    if (!bytes)
        return false;
    gzip_reply(request, TYPE_TEXT, bytes);
    g_autofree char *disposition = g_strdup_printf("attachment; filename=\"%s\"", file->name);
    reply_header(request, "Content-Disposition", disposition);
    return true;
}

/* An earlier release did not say, but gave such a program no files even with edges. */
static bool is_stripped(const measurement *of, const struct profile *profile)
{
    size_t stripped = 0, with_symbols = 0;
    for (size_t i = 0; i < profile->module_count; i++) {
        stripped += profile->modules[i].stripped;
        with_symbols += !profile->modules[i].stripped && !profile->modules[i].system;
    }
    if (stripped && !with_symbols)
        return true;
    g_autoptr(GError) cause = NULL;
    return !of->case_name && !layout_has_files(profile, &cause) &&
           g_str_equal(error_code(cause), "no_symbols");
}

static json_t *describe(const measurement *of, const struct profile *profile, GError **error)
{
    int64_t id = of->job;
    g_autoptr(json_t) edges_job = reruns_edges_job(id, error);
    json_t *predictions = edges_job ? reruns_predictions(id, of->case_name, error) : NULL;
    if (!predictions)
        return NULL;
    return json_pack("{sI sb sb sO ss so so so}", "job", (json_int_t)id, "stripped",
                     is_stripped(of, profile), "edges", layout_has_files(profile, NULL),
                     "edges_job", edges_job, "what_if", profile->what_if, "advice",
                     layout_advice_to_json(&profile->layout), "orders",
                     layout_orders_to_json(&profile->layout), "predictions", predictions);
}

static void write_change(GString *out, const char *level, const json_t *change)
{
    uint64_t base = json_integer_value(json_object_get(change, "base"));
    uint64_t predicted = json_integer_value(json_object_get(change, "predicted"));
    g_string_append_printf(out, "%15s  %s misses", text_count(predicted).text, level);
    if (base == predicted)
        g_string_append(out, ", unchanged");
    else if (base)
        g_string_append_printf(out, ", from %s (%+.2f%%)", text_count(base).text,
                               100 * ((double)predicted - (double)base) / (double)base);
    g_string_append_c(out, '\n');
}

static void write_predictions(const json_t *predictions, GString *out)
{
    size_t i;
    const json_t *prediction;
    json_array_foreach (predictions, i, prediction) {
        g_string_append_printf(out, "\nPredicted for %s, by job %" JSON_INTEGER_FORMAT " (%s)\n",
                               json_string_value(json_object_get(prediction, "what_if")),
                               json_integer_value(json_object_get(prediction, "job")),
                               json_string_value(json_object_get(prediction, "state")));
        const json_t *stats = json_object_get(prediction, "stats");
        if (json_is_object(stats)) {
            write_change(out, "L1i", json_object_get(stats, "l1i.misses"));
            write_change(out, "iTLB", json_object_get(stats, "itlb.misses"));
        }
        const json_t *caveats = json_object_get(prediction, "caveats");
        for (size_t j = 0; j < json_array_size(caveats); j++)
            layout_write_caveat(json_string_value(json_array_get(caveats, j)), out);
    }
}

static bool reply_advice(struct request *request, const measurement *of,
                         const struct profile *profile, bool as_text, GError **error)
{
    g_autoptr(json_t) description = describe(of, profile, error);
    if (!description)
        return false;
    if (!as_text)
        return reply_json(request, 200, description);
    g_autoptr(GString) out = g_string_new(NULL);
    struct profile shown = *profile;
    shown.layout.caveats.count = 0; /* they stand beside its prediction */
    layout_write_advice(&shown, false, out);
    write_predictions(json_object_get(description, "predictions"), out);
    return reply_text(request, 200, TYPE_TEXT, g_strchug(out->str));
}

bool get_layout(struct request *request, GError **error)
{
    const char *format = request_query(request, "format");
    format = format ? format : "json";
    const struct layout_file *file;
    for (size_t i = 0; (file = layout_file_at(i)) && g_ascii_strcasecmp(file->format, format);)
        i++;
    bool as_text = g_ascii_strcasecmp(format, "text") == 0;
    if (!file && !as_text && g_ascii_strcasecmp(format, "json") != 0)
        return fail(error, "bad_format",
                    "The format must be one of json, text, lld, lld-call-graph, gold, bolt.");
    if (!file && request_query(request, "module"))
        return fail(error, "bad_format",
                    "The advice covers every module. module goes only with the formats lld, "
                    "lld-call-graph, gold and bolt.");

    g_autoptr(measurement) of = query_case(request, error);
    g_autoptr(reservation) memory =
        of ? profiles_reserve(&of->job, 1, file ? PROFILE_EXPORTED : PROFILE_PARSED, error) : NULL;
    if (!memory)
        return false;
    g_autoptr(profile_t) profile =
        profile_load(of->job, of->benchmark, file ? PROFILE_LAYOUT_GRAPH : PROFILE_SUMMARY, error);
    if (!profile)
        return false;
    return file ? reply_file(request, file, profile, error)
                : reply_advice(request, of, profile, as_text, error);
}
