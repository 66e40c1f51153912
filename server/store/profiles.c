#include "server/store/profiles.h"

#include <inttypes.h>
#include <string.h>
#include <zstd.h>

#include "common/profile/report/report.h"
#include "common/profile/suite.h"
#include "common/protocol/packet.h"
#include "server/core/measurement.h"
#include "server/core/phrase.h"
#include "server/store/measurements.h"
#include "server/store/packed.h"
#include "server/store/retention.h"
#include "server/store/suites.h"

enum {
    COMPRESSION_LEVEL = 6,
    SUITE_COMPRESSION_LEVEL = 12, /* cases are alike, and this finds 15 to 30% more of that */
    MAX_ROWS_BYTES = 8 << 20,
};

static void fail_damaged(int64_t job_id, GError **error)
{
    error_set(error, "internal", "the stored profile of job %" PRId64 " is damaged", job_id);
}

static GBytes *load_whole(int64_t job_id, GError **error)
{
    g_autoptr(GBytes) packed =
        db_query_bytes(error,
                       "SELECT coalesce((SELECT data FROM measurement_profiles"
                       "  WHERE measurement_id = " OWN_MEASUREMENT("$1", "id") "), '')",
                       db_int(job_id));
    if (!packed)
        return NULL;
    if (g_bytes_get_size(packed) > 0)
        return packed_expand(packed, PACKET_MAX_PROFILE_BYTES, error);
    if (retention_check(job_id, "profile", error))
        error_set(error, "no_profile",
                  "job %" PRId64 " has no profile, because it has not succeeded: see its state",
                  job_id);
    return NULL;
}

static const char find_case_sql[] =
    "SELECT case_name, state, start, bytes, detail,"
    "  (SELECT cases_start FROM suites WHERE job_id = $1)"
    " FROM measurements own LEFT JOIN LATERAL ("
    "  SELECT * FROM measurement_cases WHERE measurement_id = id OFFSET 0) stored ON true"
    " WHERE own.job_id = $1 AND benchmark = $2";

/* Sets `json` to the profile of the case, or to NULL if the benchmark is the job's own. */
static bool load_case(struct kept_suite *kept, int64_t job_id, const char *benchmark, json_t **json,
                      GError **error)
{
    if (!benchmark)
        return true;
    g_autoptr(PGresult) rows = db_query(error, find_case_sql, db_int(job_id), db_text(benchmark));
    if (!rows)
        return false;
    if (PQntuples(rows) == 0)
        return fail(error, "no_profile", "Job %" PRId64 " was deleted or renamed just now.",
                    job_id);
    const char *name = db_get_text(rows, 0, "case_name"), *detail = db_get_text(rows, 0, "detail");
    if (!name)
        return true;
    if (detail)
        return fail(error, "no_profile", "The case %s has no profile, because it %s: %s",
                    phrase_name(name).text,
                    g_str_equal(db_get_text(rows, 0, "state"), "failed") ? "failed" : "was skipped",
                    phrase_name(detail).text);
    if (!kept->text || kept->job_id != job_id) {
        kept_suite_clear(kept);
        *kept = (struct kept_suite){job_id, load_whole(job_id, error)};
    }
    if (kept->text &&
        !(*json = suite_cut_case(kept->text, db_get_int(rows, 0, "cases_start"),
                                 db_get_int(rows, 0, "start"), db_get_int(rows, 0, "bytes"))))
        fail_damaged(job_id, error);
    return *json != NULL;
}

void kept_suite_clear(struct kept_suite *kept)
{
    g_clear_pointer(&kept->text, g_bytes_unref);
}

GBytes *profile_load_text(int64_t job_id, const char *benchmark, GError **error)
{
    g_autoptr(json_t) json = NULL;
    g_auto(kept_suite_t) kept = {0};
    if (!load_case(&kept, job_id, benchmark, &json, error))
        return NULL;
    if (!json)
        return load_whole(job_id, error);
    char *text = json_dumps(json, JSON_COMPACT);
    return g_bytes_new_with_free_func(text, strlen(text), free, text);
}

/* The most memory for each byte of text. Clang's profile takes 13 bytes while it is parsed. */
static const int memory_factors[] = {
    [PROFILE_AS_TEXT] = 2,   [PROFILE_PARSED] = 15,    [PROFILE_EXPORTED] = 15,
    [PROFILE_COMPARED] = 18, [PROFILE_EXPLAINED] = 18,
};

/* A zstd frame has its plain size within its first 18 bytes. */
static const char headers_sql[] =
    "SELECT substr(data, 1, 18) AS header FROM unnest($1::bigint[]) job, LATERAL ("
    " SELECT data FROM measurement_profiles"
    " WHERE measurement_id = " OWN_MEASUREMENT("job", "id") " OFFSET 0) stored";

static int64_t plain_size(const char *escaped_header)
{
    size_t length;
    unsigned char *header = PQunescapeBytea((const unsigned char *)escaped_header, &length);
    unsigned long long size = ZSTD_getFrameContentSize(header, length);
    PQfreemem(header);
    return (int64_t)MIN(size, PACKET_MAX_PROFILE_BYTES);
}

reservation *profiles_reserve(const int64_t *jobs, size_t count, enum profile_use use,
                              GError **error)
{
    g_autoptr(GArray) ids = g_array_append_vals(ids_new(), jobs, count);
    g_autoptr(PGresult) rows = db_query(error, headers_sql, db_ids(ids));
    if (!rows)
        return NULL;
    int64_t largest = 0;
    for (int row = 0; row < PQntuples(rows); row++) {
        int64_t size = plain_size(db_get_text(rows, row, "header"));
        largest = MAX(largest, size);
    }
    int64_t output = largest && use == PROFILE_EXPORTED ? REPORT_MAX_BYTES : 0;
    return reply_memory_reserve(largest * memory_factors[use] + output,
                                use == PROFILE_EXPLAINED ? TURN_FIRST : TURN_LAST, error);
}

struct profile *profile_load(int64_t job_id, const char *benchmark, unsigned parts, GError **error)
{
    g_auto(kept_suite_t) kept = {0};
    return profile_load_keeping(&kept, job_id, benchmark, parts, error);
}

struct profile *profile_load_keeping(struct kept_suite *kept, int64_t job_id, const char *benchmark,
                                     unsigned parts, GError **error)
{
    g_autoptr(json_t) json = NULL;
    if (!load_case(kept, job_id, benchmark, &json, error))
        return NULL;
    if (json)
        return profile_read_stored(json, parts);
    g_autoptr(GBytes) text = load_whole(job_id, error);
    if (!text)
        return NULL;
    if ((json = profile_parse_json(g_bytes_get_data(text, NULL), g_bytes_get_size(text), NULL)))
        return profile_read_stored(json, parts);
    fail_damaged(job_id, error);
    return NULL;
}

bool profile_load_function(int64_t job_id, const char *benchmark, const char *id,
                           struct function_counts *counts, size_t *read, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error, find_case_sql, db_int(job_id), db_text(benchmark));
    g_autoptr(GBytes) whole = rows ? load_whole(job_id, error) : NULL;
    if (!whole)
        return false;
    bool is_case = PQntuples(rows) > 0 && db_get_text(rows, 0, "case_name");
    size_t size = is_case ? (size_t)db_get_int(rows, 0, "bytes") : g_bytes_get_size(whole);
    const char *text =
        g_bytes_get_region(whole, 1, is_case ? db_get_int(rows, 0, "start") : 0, size);
    if (!text) {
        fail_damaged(job_id, error);
        return false;
    }
    *counts = function_counts_find(text, size, id);
    *read += g_bytes_get_size(whole);
    return true;
}

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static json_t *pair_rows(const struct profile *profile)
{
    json_t *rows = json_array();
    for (int level = 0; level < LEVELS; level++) {
        const struct profile_evictions *evictions = &profile->evictions[level];
        for (size_t i = 0; i < MIN(evictions->by_function_count, PROFILE_CHECKED_PAIRS); i++) {
            const struct profile_function_pair *pair = &evictions->by_function[i];
            json_array_append_new(rows, json_pack("{s:s, s:i, s:I, s:s, s:s, s:s?, s:s?}", "level",
                                                  level_names[level], "rank", (int)i + 1, "count",
                                                  (json_int_t)pair->count, "evicted", pair->evicted,
                                                  "incoming", pair->incoming, "evicted_id",
                                                  or_null(pair->evicted_id), "incoming_id",
                                                  or_null(pair->incoming_id)));
        }
    }
    return rows;
}

/* A job's own libc.so.6 may run beside the worker's, and then the name stands for the job's. */
static json_t *system_libraries(const struct profile *profile)
{
    json_t *libraries = json_object();
    g_autoptr(json_t) brought = json_object();
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct profile_module *module = &profile->modules[i];
        if (module->system && *module->sha256)
            json_object_set_new(brought, module->name,
                                json_pack("s+", BROUGHT_PREFIX, module->sha256));
        else if (module->system)
            json_object_set_new(libraries, module->name,
                                json_pack("s?", or_null(module->build_id)));
    }
    json_object_update(libraries, brought);
    return libraries;
}

/* That of the first of the build's files that names one, and the main program is the first. */
static json_t *compiler_of(const struct profile *profile)
{
    for (size_t i = 0; i < profile->module_count; i++)
        if (!profile->modules[i].system && *profile->modules[i].compiler)
            return json_string(profile->modules[i].compiler);
    return json_null();
}

/* NULL unless it is a what-if run that has some. */
static json_t *caveats_of(const struct profile *profile)
{
    struct profile_strings caveats = profile->layout.caveats;
    json_t *array = profile->options.what_if && caveats.count ? json_array() : NULL;
    for (size_t i = 0; array && i < caveats.count; i++)
        json_array_append_new(array, json_string(caveats.items[i]));
    return array;
}

static bool check_text(struct checked_profile *checked, const void *text, size_t size,
                       GError **error)
{
    g_autoptr(json_t) json = profile_parse_json(text, size, error);
    g_autoptr(profile_t) profile = json ? profile_read(json, PROFILE_SUMMARY, error) : NULL;
    if (!profile)
        return false;

    g_autoptr(json_t) rows =
        json_pack("{s:O, s:O, s:o, s:O*, s:O*, s:O*, s:O*, s:o, s:o}", "stats",
                  json_object_get(json, "stats"), "reuse", json_object_get(json, "reuse"), "pairs",
                  pair_rows(profile), "model", json_object_get(json, "model"), "engine",
                  json_object_get(json, "engine"), "spread", json_object_get(json, "repeat"),
                  "placement", json_object_get(json, "placement"), "variation",
                  variation_to_json(profile->variation), "libraries", system_libraries(profile));
    json_object_set_new(rows, "compiler", compiler_of(profile));
    json_object_set_new(rows, "caveats", caveats_of(profile));
    const char *harness = profile_looks_like_suite(json);
    if (harness)
        json_object_set_new(rows, "looks_like_suite", json_string(harness));
    if (json_dumpb(rows, NULL, 0, JSON_COMPACT) > MAX_ROWS_BYTES)
        return fail(error, "bad_result", "the profile's headline figures exceed %d MiB",
                    MAX_ROWS_BYTES >> 20);
    checked->rows = g_steal_pointer(&rows);
    checked->whole = g_steal_pointer(&json);
    return true;
}

static void *compress_text(void *text)
{
    return packed_compress(g_bytes_get_data(text, NULL), g_bytes_get_size(text), COMPRESSION_LEVEL);
}

static bool check_suite(struct checked_profile *checked, GBytes *given, GError **error)
{
    g_autoptr(GBytes) written = NULL;
    if (profile_is_suite(checked->whole) &&
        !(checked->cases = suite_to_rows(checked->whole, &written, error)))
        return false;
    size_t size;
    const void *text = g_bytes_get_data(written ? written : given, &size);
    checked->packed = packed_compress(text, size, SUITE_COMPRESSION_LEVEL);
    return true;
}

bool profile_check(struct checked_profile *checked, const void *text, size_t size, bool as_suite,
                   GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, size);
    if (as_suite)
        return check_text(checked, text, size, error) && check_suite(checked, bytes, error);

    /* The job's cores are idle now, and someone is waiting. */
    GThread *compressing = g_thread_new("compress", compress_text, bytes);
    bool sound = check_text(checked, text, size, error);
    checked->packed = g_thread_join(compressing);
    return sound;
}

/* A job that gave no cases is a plain one. `cases` changes no count, so it is no part of the model.
 */
static const char store_sql[] =
    "WITH own AS (SELECT id FROM measurements WHERE job_id = $1),"
    " stats AS ("
    "   INSERT INTO measurement_stats SELECT id, key, value::numeric"
    "   FROM own, jsonb_each_text($2::jsonb -> 'stats')),"
    " histograms AS ("
    "   INSERT INTO measurement_histograms SELECT id, key, bins, cold"
    "   FROM own, jsonb_each($2 -> 'reuse'),"
    "     jsonb_to_record(value) AS histogram(bins bigint[], cold bigint)),"
    " pairs AS ("
    "   INSERT INTO measurement_pairs"
    "   SELECT id, level, rank, count, evicted, incoming, evicted_id, incoming_id"
    "   FROM own, jsonb_populate_recordset(NULL::measurement_pairs, $2 -> 'pairs')),"
    " whole AS (INSERT INTO measurement_profiles SELECT id, $3 FROM own),"
    " described AS ("
    "   UPDATE measurements SET spread = $2 -> 'spread', placement = $2 -> 'placement',"
    "     variation = $2 -> 'variation', is_sum = $4, suite = CASE WHEN $4 THEN suite END"
    "   WHERE job_id = $1)"
    " UPDATE jobs SET engine = $2 -> 'engine', libraries = $2 -> 'libraries',"
    "   compiler = $2 ->> 'compiler', caveats = $2 -> 'caveats',"
    "   model = CASE WHEN jsonb_typeof($2 #> '{model,options}') = 'object'"
    "     THEN ($2 -> 'model') #- '{options,cases}' ELSE $2 -> 'model' END,"
    "   looks_like_suite = CASE WHEN NOT $4 THEN $2 ->> 'looks_like_suite' END"
    " WHERE id = $1";

bool profile_store(int64_t job_id, const struct checked_profile *checked, GError **error)
{
    size_t size;
    const void *packed = g_bytes_get_data(checked->packed, &size);
    return db_run(error, store_sql, db_int(job_id), db_json(checked->rows), db_bytes(packed, size),
                  db_bool(checked->cases)) &&
           (!checked->cases || suite_store(job_id, checked->cases, error));
}

void checked_profile_clear(struct checked_profile *checked)
{
    g_clear_pointer(&checked->rows, json_decref);
    g_clear_pointer(&checked->cases, json_decref);
    g_clear_pointer(&checked->whole, json_decref);
    g_clear_pointer(&checked->packed, g_bytes_unref);
}
