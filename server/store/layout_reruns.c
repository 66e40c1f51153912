#include "server/store/layout_reruns.h"

#include <inttypes.h>
#include <string.h>

#include "common/profile/layout_plan.h"
#include "common/profile/options.h"
#include "common/profile/report/layout.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "server/store/measurements.h"
#include "server/store/profiles.h"

enum {
    MAX_PREDICTIONS = 20,
    MAX_PLAN_BYTES = LAYOUT_MAX_ORDER_BYTES + (32 << 10), /* it goes into a packet */
    LEAST_SAMPLE_BYTES = 2048,
};

/* A rerun may have been given other input. */
#define SAME_INPUT(a, b) "(" a ".args, " a ".stdin) IS NOT DISTINCT FROM (" b ".args, " b ".stdin)"

json_t *reruns_edges_job(int64_t id, GError **error)
{
    /* clang-format off */
    return db_query_json(
        error,
        "SELECT to_json(other.id) FROM jobs own JOIN jobs other"
        "   ON other.id = own.id OR (other.rerun_of = own.id AND other.function_order IS NULL)"
        " WHERE own.id = $1 AND other.state NOT IN ('failed', 'canceled')"
        "   AND other.detail_expired_at IS NULL"
        "   AND other.options = own.options || '{\"edges\": 1}'"
        "   AND other.options ->> 'what_if' = 'none' AND " SAME_INPUT("own", "other")
        " ORDER BY other.id = own.id DESC, other.id DESC LIMIT 1",
        db_int(id));
    /* clang-format on */
}

bool reruns_has_layout_files(int64_t id, const struct profile *profile, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (layout_has_files(profile, &cause))
        return true;
    if (!g_str_equal(error_code(cause), "edges_needed")) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    g_autoptr(json_t) other = reruns_edges_job(id, error);
    if (json_is_integer(other))
        error_set(error, "edges_needed",
                  "%s Job %" JSON_INTEGER_FORMAT " is such a run, so use that job instead.",
                  cause->message, json_integer_value(other));
    else if (other)
        error_set(error, "edges_needed",
                  "%s Send POST /jobs/%" PRId64 "/rerun with the field edges=1, and use the job "
                  "that it creates.",
                  cause->message, id);
    return false;
}

/* A field's ids: a number, an array of them, or text with commas or spaces between them. */
static bool take_ids(json_t *fields, const char *name, int64_t *ids, size_t most, size_t *count,
                     GError **error)
{
    const json_t *value = json_object_get(fields, name);
    g_autofree char *text = json_is_string(value)           ? g_strdup(json_string_value(value))
                            : value && !json_is_null(value) ? json_dumps(value, JSON_ENCODE_ANY)
                                                            : g_strdup("");
    json_object_del(fields, name);
    *count = 0;
    for (char *rest = text, *word; (word = strsep(&rest, "[], \n"));) {
        if (*word && (*count == most ||
                      !g_ascii_string_to_signed(word, 10, 1, INT64_MAX, &ids[(*count)++], NULL)))
            return most == 1 ? fail(error, "bad_field", "%s must be the id of one job.", name)
                             : fail(error, "bad_field",
                                    "%s must be the ids of up to %zu jobs, with commas between.",
                                    name, most);
    }
    return true;
}

bool reruns_has_sources(const struct layout_sources *sources)
{
    return sources->order_from || sources->fit_count;
}

bool reruns_take_sources(struct layout_sources *sources, json_t *fields, GError **error)
{
    *sources = (struct layout_sources){0};
    size_t count;
    if (!take_ids(fields, "order_from", &sources->order_from, 1, &count, error) ||
        !take_ids(fields, "fit_with", sources->fit_with, LAYOUT_MAX_FIT_WITH, &sources->fit_count,
                  error))
        return false;
    if (reruns_has_sources(sources) && !json_object_get(fields, "edges"))
        json_object_set_new(fields, "edges", json_string("1"));
    return true;
}

/* The profile of `source`, which must have layout files and be in the same project as job `id`. */
static struct profile *load_source(int64_t id, int64_t source, GError **error)
{
    g_autoptr(json_t) found =
        db_query_json(error,
                      "SELECT to_json(other.id) FROM jobs own JOIN jobs other USING (project_id)"
                      " WHERE own.id = $1 AND other.id = $2",
                      db_int(id), db_int(source));
    if (json_is_null(found))
        error_set(error, "not_found", "The project of job %" PRId64 " has no job %" PRId64 ".", id,
                  source);
    if (!json_is_integer(found))
        return NULL;
    g_autoptr(profile_t) profile = profile_load(source, NULL, PROFILE_LAYOUT_GRAPH, error);
    if (profile && reruns_has_layout_files(source, profile, error))
        return g_steal_pointer(&profile);
    if (source != id)
        g_prefix_error(error, "Job %" PRId64 " cannot be used. ", source);
    return NULL;
}

static bool add_orders(json_t *plan, int64_t id, int64_t source, GError **error)
{
    g_autoptr(profile_t) profile = load_source(id, source, error);
    for (size_t i = 0; profile && i < profile->layout.order_count; i++) {
        const struct profile_order *order = &profile->layout.orders[i];
        json_t *names = json_array();
        for (size_t j = 0; j < order->names.count; j++)
            if (layout_is_plain_name(order->names.items[j]))
                json_array_append_new(names, json_string(order->names.items[j]));
        layout_plan_add_order(plan, g_str_equal(order->module, "main") ? NULL : order->module,
                              names);
    }
    return profile != NULL;
}

static bool add_samples(json_t *plan, int64_t id, int64_t source, GError **error)
{
    g_autoptr(profile_t) profile = load_source(id, source, error);
    for (size_t i = 0; profile && i < profile->layout.order_count; i++) {
        const struct profile_order *order = &profile->layout.orders[i];
        if (!*order->sample || !g_str_is_ascii(order->sample))
            return fail(error, "edges_needed",
                        "Job %" PRId64 " is older than the samples that fit_with needs. Run it "
                        "again with edges=1.",
                        source);
        layout_plan_add_sample(plan, order->is_program ? NULL : order->module, order->sample,
                               MIN(strlen(order->sample), LAYOUT_MAX_SAMPLE_BYTES));
    }
    return profile != NULL;
}

/* Any start of a sample is a sample, so the longest are cut until the plan fits. */
static bool cut_to_fit(json_t *plan, GError **error)
{
    const json_t *samples = json_object_get(plan, "samples");
    for (size_t most = LAYOUT_MAX_SAMPLE_BYTES;
         json_dumpb(plan, NULL, 0, JSON_COMPACT) > MAX_PLAN_BYTES; most -= most / 8) {
        if (most < LEAST_SAMPLE_BYTES || json_array_size(samples) == 0)
            return fail(error, "too_large", "The orders and samples of a rerun exceed %d KiB.",
                        MAX_PLAN_BYTES >> 10);
        for (size_t i = 0; i < json_array_size(samples); i++) {
            json_t *sample = json_object_get(json_array_get(samples, i), "sample");
            if (json_string_length(sample) > most)
                json_string_setn(sample, json_string_value(sample), most);
        }
    }
    return true;
}

json_t *reruns_layout_plan(int64_t id, const json_t *options, const struct layout_sources *sources,
                           GError **error)
{
    struct options parsed;
    if (!options_parse(&parsed, options, error))
        return NULL;
    bool tries = parsed.what_if & WHAT_IF_ORDER, searches = parsed.edges && !parsed.what_if;
    if (!searches && (sources->fit_count || (sources->order_from && !tries))) {
        error_set(error, "bad_field",
                  "fit_with needs edges=1 and no what_if. order_from needs the same, or else "
                  "what_if=order.");
        return NULL;
    }
    if (!tries && !searches)
        return json_null();
    if (!reruns_has_sources(sources)) {
        json_t *own = db_query_json(error,
                                    "SELECT function_order FROM jobs WHERE id = $1"
                                    " AND (options ->> 'what_if' <> 'none') = $2",
                                    db_int(id), db_bool(tries));
        if (!json_is_null(own) || searches)
            return own;
    }

    int64_t read[LAYOUT_MAX_FIT_WITH + 1] = {sources->order_from ? sources->order_from : id};
    memcpy(read + 1, sources->fit_with, sources->fit_count * sizeof *read);
    g_autoptr(reservation) memory =
        profiles_reserve(read, sources->fit_count + 1, PROFILE_PARSED, error);
    if (!memory)
        return NULL;
    g_autoptr(json_t) plan = layout_plan_new();
    if ((tries || sources->order_from) && !add_orders(plan, id, read[0], error))
        return NULL;
    for (size_t i = 0; i < sources->fit_count; i++)
        if (!add_samples(plan, id, sources->fit_with[i], error))
            return NULL;
    return cut_to_fit(plan, error) ? layout_plan_to_packet(plan) : NULL;
}

/* The statistic `stat` of a job, or of its case $3. */
#define STAT_OF(job)                                                                               \
    MEASUREMENT_STAT("(SELECT id FROM measurements WHERE job_id = " job                            \
                     " AND case_name IS NOT DISTINCT FROM $3)",                                    \
                     "stat")

/* clang-format off */
/*
 * A prediction's base is the nearest job that it descends from and that differs only in `what_if`.
 * It has none if another option or the input was changed on the way.
 */
static const char predictions_sql[] =
    "WITH RECURSIVE family AS ("
    "   SELECT id FROM jobs WHERE id = $1"
    "   UNION SELECT later.id FROM family JOIN jobs later ON later.rerun_of = family.id),"
    " predictions AS ("
    "   SELECT run.id AS job, base.id AS base, run.state, run.options ->> 'what_if' AS what_if,"
    "     coalesce(run.caveats, '[]') AS caveats,"
    "     (SELECT json_object_agg(stat, json_build_object('base', counted, 'predicted', predicted))"
    "      FROM unnest('{l1i.misses,itlb.misses}'::text[]) stat, LATERAL (SELECT"
    "       " STAT_OF("base.id") " AS counted, " STAT_OF("run.id") " AS predicted) figures"
    "      WHERE predicted IS NOT NULL) AS stats"
    "   FROM family JOIN jobs run USING (id)"
    "   LEFT JOIN LATERAL (WITH RECURSIVE earlier AS ("
    "       SELECT run.rerun_of AS id UNION SELECT rerun_of FROM earlier JOIN jobs USING (id))"
    "     SELECT id FROM earlier JOIN jobs plain USING (id) WHERE state = 'succeeded'"
    "       AND plain.options - 'edges' = (run.options - 'edges') || '{\"what_if\": \"none\"}'"
    "       AND " SAME_INPUT("plain", "run") " ORDER BY id DESC LIMIT 1) base ON true"
    "   WHERE run.options ->> 'what_if' <> 'none' ORDER BY run.id DESC LIMIT $2)"
    " SELECT coalesce(json_agg(predictions ORDER BY job DESC), '[]') FROM predictions";
/* clang-format on */

json_t *reruns_predictions(int64_t id, const char *case_name, GError **error)
{
    return db_query_json(error, predictions_sql, db_int(id), db_int(MAX_PREDICTIONS),
                         db_text(case_name));
}
