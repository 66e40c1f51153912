#include "server/store/superseded.h"

#include "server/core/comparability.h"

/*
 * The fields in which the row `earlier` of jobs differs from another. `inputs_hash` is null until a
 * job succeeds, and a job that an older release stored lacks the newer options.
 */
#define DIFFERENCES(other)                                                                         \
    "array_remove(ARRAY["                                                                          \
    " CASE WHEN earlier.labels <> " other ".labels THEN 'labels' END,"                             \
    " CASE WHEN earlier.command <> " other ".command THEN 'command' END,"                          \
    " CASE WHEN earlier.args <> " other ".args THEN 'args' END,"                                   \
    " CASE WHEN NOT (earlier.env @> " other ".env AND earlier.env <@ " other ".env)"               \
    "  THEN 'env' END,"                                                                            \
    " CASE WHEN earlier.stdin IS DISTINCT FROM " other ".stdin THEN 'stdin' END,"                  \
    " CASE WHEN earlier.setup IS DISTINCT FROM " other ".setup THEN 'setup' END,"                  \
    " CASE WHEN earlier.load IS DISTINCT FROM " other ".load THEN 'load' END,"                     \
    " CASE WHEN earlier.warmup IS DISTINCT FROM " other ".warmup THEN 'warmup' END,"               \
    " CASE WHEN earlier.inputs <> " other ".inputs OR earlier.inputs_hash <> " other               \
    ".inputs_hash"                                                                                 \
    "  THEN 'inputs' END,"                                                                         \
    " CASE WHEN EXISTS (SELECT FROM jsonb_each(earlier.options - string_to_array($2, ' '))"        \
    "  WHERE value <> " other ".options -> key)"                                                   \
    "  OR earlier.options -> 'isa' IS DISTINCT FROM " other                                        \
    ".options -> 'isa' THEN 'options' END], NULL)"

#define SIBLINGS                                                                                   \
    "SELECT id, job_id FROM history WHERE project_id = own.project_id AND commit = own.commit"     \
    " AND benchmark = own.benchmark AND merged_into = own.merged_into AND state <> 'canceled'"     \
    " AND case_name IS NULL AND own.selection IN ('', selection)"

/* clang-format off */
static const char find_sql[] =
    "SELECT earlier.id, to_json(differences) AS differences,"
    "  (SELECT string_agg(concat_ws('=', key, nullif(value, '')), ', ' ORDER BY key)"
    "   FROM jsonb_each_text(earlier.labels)) AS labels"
    " FROM measurements own,"
    "  LATERAL (SELECT * FROM (" SIBLINGS " OFFSET 0) each WHERE job_id < own.job_id OFFSET 0) sibling,"
    "  LATERAL (SELECT * FROM jobs WHERE id = sibling.job_id OFFSET 0) earlier,"
    "  LATERAL (SELECT upload, " DIFFERENCES("jobs") " AS differences"
    "   FROM jobs WHERE id = own.job_id OFFSET 0) standing"
    " WHERE own.id = ANY ($1) AND (differences <> '{}' OR earlier.upload <> standing.upload)"
    "  AND NOT EXISTS (SELECT FROM (" SIBLINGS " OFFSET 0) each,"
    "   LATERAL (SELECT * FROM jobs WHERE id = each.job_id OFFSET 0) retry"
    "   WHERE each.job_id > earlier.id AND " DIFFERENCES("retry") " = '{}'"
    "    AND (differences <> '{}' OR retry.upload = earlier.upload) OFFSET 0)"
    " ORDER BY differences = '{}', own.benchmark, earlier.id LIMIT $3";
/* clang-format on */

static void superseded_clear(void *data)
{
    struct superseded *self = data;
    g_free(self->labels);
    g_ptr_array_unref(self->differences);
}

GArray *superseded_find(const GArray *standing_ids, GError **error)
{
    /* Most commits have one job of each name, and then planning the search would be all its cost.
     */
    g_autoptr(GArray) ids = db_query_ids(
        error,
        "SELECT id FROM measurements own WHERE id = ANY ($1) AND EXISTS (" SIBLINGS " OFFSET 1)",
        db_ids(standing_ids));
    if (!ids || ids->len == 0)
        return ids ? g_array_new(FALSE, FALSE, sizeof(struct superseded)) : NULL;
    g_autofree char *ignored = g_strjoinv(" ", (char **)listing_options);
    g_autoptr(PGresult) rows =
        db_query(error, find_sql, db_ids(ids), db_text(ignored), db_int(SUPERSEDED_MAX));
    if (!rows)
        return NULL;
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct superseded));
    g_array_set_clear_func(found, superseded_clear);
    for (int row = 0; row < PQntuples(rows); row++) {
        struct superseded each = {db_get_int(rows, row, "id"),
                                  g_strdup(db_get_text(rows, row, "labels")),
                                  db_get_texts(rows, row, "differences")};
        g_array_append_val(found, each);
    }
    return found;
}

GArray *superseded_measurements(const GArray *superseded, GError **error)
{
    g_autoptr(GArray) jobs = ids_new();
    for (guint i = 0; i < superseded->len; i++)
        ids_add(jobs, g_array_index(superseded, struct superseded, i).job);
    return db_query_ids(error,
                        "SELECT id FROM unnest($1::bigint[]) job, LATERAL ("
                        " SELECT id FROM measurements WHERE job_id = job"
                        "  AND NOT (is_sum AND state = 'succeeded') OFFSET 0) own LIMIT $2",
                        db_ids(jobs), db_int(SUPERSEDED_MAX_MEASUREMENTS));
}
