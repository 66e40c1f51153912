#include "server/store/layout_reruns.h"

#include <inttypes.h>
#include <string.h>

#include "common/profile/options.h"
#include "common/profile/report/layout.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "server/store/measurements.h"
#include "server/store/profiles.h"

enum {
    MAX_PREDICTIONS = 20,
};

json_t *reruns_edges_job(int64_t id, GError **error)
{
    return db_query_json(error,
                         "SELECT to_json(other.id) FROM jobs own JOIN jobs other"
                         "   ON other.id = own.id OR other.rerun_of = own.id"
                         " WHERE own.id = $1 AND other.state NOT IN ('failed', 'canceled')"
                         "   AND other.options = own.options || '{\"edges\": 1}'"
                         "   AND other.options ->> 'what_if' = 'none'"
                         " ORDER BY other.id = own.id DESC, other.id DESC LIMIT 1",
                         db_int(id));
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

/* The order goes into a packet, so its size and its names are limited. */
static json_t *order_to_json(struct profile_strings names, GError **error)
{
    g_autoptr(json_t) order = json_array();
    for (size_t i = 0; i < names.count && layout_is_plain_name(names.items[i]); i++)
        json_array_append_new(order, json_string(names.items[i]));
    if (names.count > 0 && json_array_size(order) == names.count &&
        json_dumpb(order, NULL, 0, JSON_COMPACT) <= LAYOUT_MAX_ORDER_BYTES + strlen("[]"))
        return g_steal_pointer(&order);
    error_set(error, "no_symbols",
              "The job has no order to try: none of its main program's "
              "named functions was counted.");
    return NULL;
}

json_t *reruns_order(int64_t id, const json_t *options, GError **error)
{
    struct options parsed;
    if (!options_parse(&parsed, options, error))
        return NULL;
    if (!(parsed.what_if & WHAT_IF_ORDER))
        return json_null();
    json_t *own = db_query_json(error, "SELECT function_order FROM jobs WHERE id = $1", db_int(id));
    if (!json_is_null(own))
        return own;

    pass_turnstile(&profile_readers);
    g_autoptr(profile_t) profile = profile_load(id, NULL, PROFILE_LAYOUT_GRAPH, error);
    if (!profile || !reruns_has_layout_files(id, profile, error))
        return NULL;
    return order_to_json(profile->layout.order, error);
}

/* The statistic `stat` of a job, or of its case $3. */
#define STAT_OF(job)                                                                               \
    MEASUREMENT_STAT("(SELECT id FROM measurements WHERE job_id = " job                            \
                     " AND case_name IS NOT DISTINCT FROM $3)",                                    \
                     "stat")

/* clang-format off */
/* A base that was run with other options as well has no counts to set beside a prediction. */
static const char predictions_sql[] =
    "WITH family AS ("
    "   SELECT id FROM jobs WHERE id = $1 OR rerun_of = $1"
    "   UNION SELECT later.id FROM jobs rerun JOIN jobs later ON later.rerun_of = rerun.id"
    "     WHERE rerun.rerun_of = $1),"
    " predictions AS ("
    "   SELECT run.id AS job, base.id AS base, run.state, run.options ->> 'what_if' AS what_if,"
    "     (SELECT json_object_agg(stat, json_build_object('base', counted, 'predicted', predicted))"
    "      FROM unnest('{l1i.misses,itlb.misses}'::text[]) stat, LATERAL (SELECT"
    "       " STAT_OF("base.id") " AS counted, " STAT_OF("run.id") " AS predicted) figures"
    "      WHERE predicted IS NOT NULL) AS stats"
    "   FROM family JOIN jobs run USING (id)"
    "   LEFT JOIN jobs base ON base.id = run.rerun_of"
    "     AND base.options - 'edges' = (run.options - 'edges') || '{\"what_if\": \"none\"}'"
    "   WHERE run.options ->> 'what_if' <> 'none' ORDER BY run.id DESC LIMIT $2)"
    " SELECT coalesce(json_agg(predictions ORDER BY job DESC), '[]') FROM predictions";
/* clang-format on */

json_t *reruns_predictions(int64_t id, const char *case_name, GError **error)
{
    return db_query_json(error, predictions_sql, db_int(id), db_int(MAX_PREDICTIONS),
                         db_text(case_name));
}
