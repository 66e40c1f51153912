#include "server/store/measurements.h"

#include <inttypes.h>

#include "common/util/likeness.h"
#include "server/core/rebaseline.h"
#include "server/store/projects.h"

/* Text stays as it is, any other value becomes its JSON, and null becomes NULL. */
static char *text_of(const json_t *value)
{
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    return json_is_null(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
}

void db_get_stats(const PGresult *rows, int row, const char *column, struct stats *stats)
{
    g_autoptr(json_t) object = db_get_json(rows, row, column);
    stats_read(stats, object);
}

struct work db_get_work(const PGresult *rows, int row, const char *column)
{
    g_autoptr(json_t) work = db_get_json(rows, row, column);
    return (struct work){
        text_of(json_object_get(work, "args")),  text_of(json_object_get(work, "env")),
        text_of(json_object_get(work, "stdin")), text_of(json_object_get(work, "inputs")),
        text_of(json_object_get(work, "load")),  text_of(json_object_get(work, "warmup")),
    };
}

static GArray *settings_of(json_t *object)
{
    GArray *settings = settings_new();
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        struct setting setting = {g_strdup(name), text_of(value)};
        g_array_append_val(settings, setting);
    }
    return settings;
}

static conditions *conditions_at(const PGresult *rows, int row, const measurement *first)
{
    g_autoptr(json_t) method = db_get_json(rows, row, "method");
    const json_t *model = json_array_get(method, 0);
    /* The keys of stored reruns hold this hash, so it must always be made in just this way. */
    g_autofree char *canonical = json_dumps(method, JSON_SORT_KEYS);
    conditions *self = g_rc_box_new(conditions);
    *self = (conditions){
        .work = db_get_work(rows, row, "work"),
        .is_case = first->case_name != NULL,
        .iterations = first->case_name ? first->stats.value[STAT_ITERATIONS] : 0,
        .model_version = text_of(json_object_get(model, "version")),
        .options = settings_of(json_object_get(model, "options")),
        .engine = text_of(json_array_get(method, 1)),
        .libraries = settings_of(json_array_get(method, 2)),
        .fingerprint = g_compute_checksum_for_string(G_CHECKSUM_SHA256, canonical, -1),
    };
    return self;
}

static void read_runs(measurement *self, const PGresult *rows, int row)
{
    g_autoptr(json_t) repeat = db_get_json(rows, row, "spread");
    self->runs = (int)CLAMP(json_integer_value(json_object_get(repeat, "runs")), 1, INT_MAX);
    const json_t *ranges = json_object_get(repeat, "spread");
    for (enum stat_id stat = 0; stat < STATS; stat++) {
        double value = self->stats.value[stat], least = value, most = value;
        if (ranges)
            json_unpack(json_object_get(ranges, stat_name(stat)), "{sF sF}", "min", &least, "max",
                        &most);
        self->least[stat] = CLAMP(least, 0, value);
        self->most[stat] = CLAMP(most, value, STAT_MAX);
    }
}

static measurement *measurement_at(const PGresult *rows, int row, conditions *shared)
{
    g_autoptr(json_t) placement = db_get_json(rows, row, "placement");
    g_autoptr(json_t) variation = db_get_json(rows, row, "variation");
    measurement *self = g_rc_box_new(measurement);
    *self = (measurement){
        .id = db_get_int(rows, row, "id"),
        .project = g_strdup(db_get_text(rows, row, "project")),
        .benchmark = g_strdup(db_get_text(rows, row, "benchmark")),
        .suite = g_strdup(db_get_text(rows, row, "suite")),
        .case_name = g_strdup(db_get_text(rows, row, "case_name")),
        .is_sum = db_get_bool(rows, row, "is_sum"),
        .looks_like_suite = g_strdup(db_get_text(rows, row, "looks_like_suite")),
        .branch = g_strdup(db_get_text(rows, row, "branch")),
        .commit = g_strdup(db_get_text(rows, row, "commit")),
        .message = g_strdup(db_get_text(rows, row, "message")),
        .place = {db_get_int(rows, row, "time"), db_get_int(rows, row, "placed_id")},
        .pull_requests = db_get_texts(rows, row, "pull_requests"),
        .job = db_get_int(rows, row, "job_id"),
        .kind = db_get_choice(rows, row, "kind", job_kind_names),
        .state = db_get_choice(rows, row, "state", measurement_state_names),
        .error = g_strdup(db_get_text(rows, row, "error_detail")),
        .rerun_of = db_get_int(rows, row, "rerun_of"),
        .rerun_key = g_strdup(db_get_text(rows, row, "rerun_key")),
        .can_rerun = db_get_bool(rows, row, "can_rerun"),
        .build = g_strdup(db_get_text(rows, row, "build")),
        .has_image = db_get_bool(rows, row, "has_image"),
        .runtime = g_strdup(db_get_text(rows, row, "runtime")),
        .compiler = g_strdup(db_get_text(rows, row, "compiler")),
        .placement = profile_read_placement(placement),
        .variation = variation_read(variation),
    };
    db_get_stats(rows, row, "stats", &self->stats);
    self->conditions = shared ? g_rc_box_acquire(shared) : conditions_at(rows, row, self);
    read_runs(self, rows, row);
    return self;
}

/* Many measurements share their conditions, which only the first row of each run of them has. */
/* clang-format off */
static const char load_sql[] =
    "SELECT own.id, job_id, own.benchmark, own.branch, own.commit, own.kind, own.state, placed_id,"
    "  " DB_MICROSECONDS("placed_at") " AS time, spread, placement, variation,"
    "  " JOB_BUILD " AS build,"
    "  " MEASUREMENT_STATS("own.id") " AS stats,"
    "  (SELECT name FROM projects WHERE id = own.project_id) AS project,"
    "  suite, case_name, is_sum, looks_like_suite, message, rerun_of,"
    "  CASE WHEN case_name IS NULL THEN error_detail WHEN own.state <> 'succeeded'"
    "   THEN (SELECT detail FROM measurement_cases WHERE measurement_id = own.id) END AS error_detail,"
    "  to_json(coalesce(own.pull_requests::text[], '{}')) AS pull_requests,"
    "  CASE WHEN own.kind = 'baseline' THEN idempotency_key END AS rerun_key,"
    "  NOT EXISTS (SELECT FROM uploads WHERE sha256 IN (upload, stdin, root) AND NOT stored) AS can_rerun,"
    "  root_kind = 'image' AS has_image, CASE WHEN root_kind = 'runtime' THEN root END AS runtime,"
    "  compiler,"
    "  CASE WHEN row_number() OVER alike = 1 THEN " JOB_WORK " END AS work,"
    "  CASE WHEN row_number() OVER alike = 1"
    "   THEN jsonb_build_array(model, engine, libraries) END AS method"
    " FROM measurements own, LATERAL (SELECT * FROM jobs WHERE id = job_id OFFSET 0) jobs"
    " WHERE own.id = ANY ($1) WINDOW alike AS (PARTITION BY own.conditions_hash)"
    " ORDER BY own.conditions_hash, row_number() OVER alike";
/* clang-format on */

GHashTable *measurements_load(const GArray *ids, GError **error)
{
    g_autoptr(GHashTable) measurements =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)measurement_unref);
    if (ids->len == 0)
        return g_steal_pointer(&measurements);
    g_autoptr(PGresult) rows = db_query(error, load_sql, db_ids(ids));
    if (!rows)
        return NULL;
    conditions *shared = NULL;
    for (int row = 0; row < PQntuples(rows); row++) {
        measurement *read =
            measurement_at(rows, row, db_get_text(rows, row, "work") ? NULL : shared);
        shared = read->conditions;
        g_hash_table_insert(measurements, &read->id, read);
    }
    return g_steal_pointer(&measurements);
}

measurement *measurement_in(GHashTable *measurements, int64_t id)
{
    return g_hash_table_lookup(measurements, &id);
}

static void refuse_case(int64_t job_id, const char *name, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error,
                 "SELECT to_json(array(SELECT case_name FROM measurements WHERE job_id = $1"
                 "  AND case_name IS NOT NULL ORDER BY case_name)) AS names",
                 db_int(job_id));
    if (!rows)
        return;
    g_autoptr(GPtrArray) names = db_get_texts(rows, 0, "names"),
                         nearest = names_nearest(name, names);
    g_autoptr(GString) listed = g_string_new(NULL);
    for (guint i = 0; i < nearest->len; i++)
        g_string_append_printf(listed, "%s%s", i ? ", " : "", phrase_name(nearest->pdata[i]).text);
    error_set(error, "not_found", "Job %" PRId64 " has no case %s. The closest names are: %s.",
              job_id, phrase_name(name).text, listed->str);
}

/* The first that the job has of the case, the benchmark and its own. */
static measurement *find_in_job(int64_t job_id, const char *case_name, const char *benchmark,
                                bool case_first, GError **error)
{
    g_autoptr(GArray) ids = db_query_ids(
        error,
        "SELECT id FROM measurements WHERE job_id = $1"
        "  AND (case_name IS NULL OR case_name = $2 OR benchmark = $3)"
        " ORDER BY (CASE WHEN $4 THEN case_name = $2 ELSE benchmark = $3 END) IS NOT TRUE,"
        "  case_name IS NULL LIMIT 1",
        db_int(job_id), db_text(case_name), db_text(benchmark), db_bool(case_first));
    g_autoptr(GHashTable) measurements = ids ? measurements_load(ids, error) : NULL;
    if (!measurements ||
        (g_hash_table_size(measurements) == 0 && !project_fail_unknown_job(job_id, error)))
        return NULL;
    measurement *found = measurement_in(measurements, g_array_index(ids, int64_t, 0));
    if (!benchmark || found->case_name || g_str_equal(found->benchmark, benchmark))
        return measurement_ref(found);

    struct phrase name = phrase_name(case_name ? case_name : benchmark);
    if (!found->is_sum)
        error_set(error, "not_found", "Job %" PRId64 " is not a suite, so it has no case %s.",
                  job_id, name.text);
    else if (found->state != JOB_SUCCEEDED)
        error_set(error, "no_profile",
                  "Job %" PRId64 " has no cases, because it has not succeeded. See its state.",
                  job_id);
    else
        refuse_case(job_id, case_name ? case_name : benchmark, error);
    return NULL;
}

measurement *measurement_of_job(int64_t job_id, const char *name, GError **error)
{
    return find_in_job(job_id, name, name, true, error);
}

measurement *measurement_like(int64_t job_id, const measurement *other, GError **error)
{
    return find_in_job(job_id, other->case_name, other->benchmark, false, error);
}

/* Each rerun's own measurement, and of a suite's cases only those that are wanted. */
static const char reruns_sql[] =
    "SELECT found.id FROM ("
    "  SELECT job_id, array_agg(benchmark) AS benchmarks FROM measurements WHERE id = ANY ($1)"
    "  GROUP BY job_id) wanted,"
    " LATERAL (SELECT id, benchmark FROM jobs WHERE rerun_of = job_id AND kind = 'baseline'"
    "  OFFSET 0) rerun,"
    " LATERAL (SELECT id FROM measurements WHERE job_id = rerun.id"
    "  AND benchmark = ANY (benchmarks || rerun.benchmark) OFFSET 0) found";

/* A suite that succeeds between the two queries would seem to lack every case. */
static bool load_reruns(GHashTable *reruns, const GArray *ids, GError **error)
{
    for (guint loaded = 0;;) {
        g_autoptr(GArray) found = db_query_ids(error, reruns_sql, db_ids(ids));
        if (!found || found->len == loaded)
            return found != NULL;
        g_autoptr(GHashTable) by_id = measurements_load(found, error);
        bool has_suite = false;
        for (guint i = 0; by_id && i < found->len; i++) {
            const measurement *rerun = measurement_in(by_id, g_array_index(found, int64_t, i));
            if (rerun && rerun->rerun_key)
                reruns_add(reruns, rerun);
            has_suite |= rerun && rerun->is_sum;
        }
        if (!has_suite)
            return by_id != NULL;
        loaded = found->len;
    }
}

GHashTable *measurements_load_reruns(const GArray *ids, GError **error)
{
    g_autoptr(GHashTable) reruns = reruns_new();
    return load_reruns(reruns, ids, error) ? g_steal_pointer(&reruns) : NULL;
}
