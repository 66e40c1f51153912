#include "server/store/suites.h"

#include <string.h>

#include "common/profile/profile.h"
#include "common/profile/suite.h"
#include "common/protocol/packet.h"

#define CLOSING "]}}"

static int append_text(const char *bytes, size_t size, void *text)
{
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

/* Writes all of an object that has other members too, up to the value of its member `last`. */
static void open_member(GString *text, const json_t *object, const char *last)
{
    g_autoptr(json_t) others = json_copy((json_t *)object);
    json_object_del(others, last);
    g_string_append_c(text, '{');
    json_dump_callback(others, append_text, text, JSON_COMPACT | JSON_EMBED);
    g_string_append_printf(text, ",\"%s\":", last);
}

static json_t *names_of_stats(const struct suite *suite)
{
    json_t *names = json_array();
    for (enum stat_id stat = 0; stat < STATS; stat++) {
        size_t having = 0;
        while (having < suite->case_count && !suite->cases[having].stats.known[stat])
            having++;
        if (having < suite->case_count)
            json_array_append_new(names, json_string(stat_name(stat)));
    }
    return names;
}

/* The ranges of most statistics are one value, which is what no range means too. */
static json_t *spread_of(const json_t *repeat)
{
    if (!json_is_object(repeat))
        return NULL;
    json_t *ranges = json_object(), *range, *spread = json_copy((json_t *)repeat);
    const char *name;
    json_object_foreach (json_object_get(repeat, "spread"), name, range)
        if (!json_equal(json_object_get(range, "min"), json_object_get(range, "max")))
            json_object_set(ranges, name, range);
    json_object_set_new(spread, "spread", ranges);
    return spread;
}

static json_t *case_to_row(const struct suite_case *each, const json_t *stat_names)
{
    if (each->state != CASE_MEASURED) {
        g_autofree char *detail =
            g_utf8_make_valid(each->detail, (gssize)strnlen(each->detail, SUITES_MAX_DETAIL_BYTES));
        return json_pack("{ss ss ss* ss}", "name", each->name, "state",
                         each->state == CASE_FAILED ? "failed" : "skipped", "error_code",
                         *each->code ? each->code : NULL, "detail", detail);
    }
    const json_t *stats = json_object_get(each->json, "stats");
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(stat_names); i++) {
        json_t *value = json_object_get(stats, json_string_value(json_array_get(stat_names, i)));
        json_array_append(values, json_is_number(value) ? value : json_null());
    }
    return json_pack("{ss ss so so* sO* so}", "name", each->name, "state", "succeeded", "stats",
                     values, "spread", spread_of(json_object_get(each->json, "repeat")),
                     "placement", json_object_get(each->json, "placement"), "variation",
                     variation_to_json(variation_of_profile(each->json)));
}

json_t *suite_to_rows(const json_t *profile, GBytes **text, GError **error)
{
    g_autoptr(suite_t) suite = suite_read(profile, error);
    if (!suite)
        return NULL;
    if (suite->case_count == 0) {
        error_set(error, "no_cases", "The suite ran no case. Check `cases`, and the arguments.");
        return NULL;
    }
    g_autoptr(GString) written = g_string_new(NULL);
    open_member(written, profile, "suite");
    open_member(written, json_object_get(profile, "suite"), "cases");
    size_t cases_start = g_string_append_c(written, '[')->len;

    g_autoptr(json_t) stat_names = names_of_stats(suite);
    g_autoptr(json_t) cases = json_array();
    for (size_t i = 0; i < suite->case_count; i++) {
        size_t start = g_string_append(written, i ? "," : "")->len;
        json_dump_callback(suite->cases[i].json, append_text, written, JSON_COMPACT);
        json_t *row = case_to_row(&suite->cases[i], stat_names);
        json_object_set_new(row, "start", json_integer((json_int_t)start));
        json_object_set_new(row, "bytes", json_integer((json_int_t)(written->len - start)));
        json_array_append_new(cases, row);
    }
    if (g_string_append(written, CLOSING)->len > PACKET_MAX_PROFILE_BYTES) {
        error_set(error, "bad_result", "the profile exceeds %d MiB",
                  PACKET_MAX_PROFILE_BYTES >> 20);
        return NULL;
    }
    *text = g_string_free_to_bytes(g_steal_pointer(&written));
    return json_pack("{ss si si si sO si sO}", "harness", suite->harness, "succeeded",
                     (int)suite->counts[CASE_MEASURED], "failed", (int)suite->counts[CASE_FAILED],
                     "skipped", (int)suite->counts[CASE_SKIPPED], "stat_names", stat_names,
                     "cases_start", (int)cases_start, "cases", cases);
}

#define STAT(name) "stats[array_position(stat_names, '" name "')]"

/* What a case has in common with the sum. */
#define SHARED_COLUMNS                                                                             \
    "job_id, suite, selection, project_id, kind, commit, branch, parent, subject, merged_into,"    \
    " pull_requests, placed_at, placed_id"

/* A renamed case takes its new name, unless the job has that too. */
/* clang-format off */
static const char store_sql[] =
    "WITH described AS ("
    "  INSERT INTO suites SELECT $1, harness, succeeded, failed, skipped, stat_names, cases_start"
    "  FROM jsonb_populate_record(NULL::suites, $2) RETURNING stat_names),"
    " own AS MATERIALIZED (SELECT * FROM measurements WHERE job_id = $1),"
    " named AS MATERIALIZED ("
    "  SELECT given.*, case_benchmark((SELECT suite FROM own), name) AS made"
    "  FROM jsonb_to_recordset($3) given (name text, state text, start integer, bytes integer,"
    "   stats numeric[], error_code text, detail text, spread jsonb, placement jsonb,"
    "   variation jsonb)),"
    " renamed AS MATERIALIZED ("
    "  SELECT nextval(pg_get_serial_sequence('measurements', 'id')) AS id, *, coalesce(("
    "   SELECT new_name FROM renames WHERE project_id = (SELECT project_id FROM own)"
    "    AND old_name = made AND new_name <> (SELECT suite FROM own)), made) AS wanted FROM named),"
    " added AS ("
    "  INSERT INTO measurements (id, benchmark, case_name, state, spread, placement, variation,"
    "   misses, code_misses, conditions_hash, " SHARED_COLUMNS ")"
    "  SELECT each.id, CASE WHEN count(*) OVER (PARTITION BY wanted) = 1 THEN wanted ELSE made END,"
    "   name, each.state, each.spread, each.placement, each.variation,"
    "   " STAT("l1i.misses") ", " STAT("l1i.code_misses") ","
    "   md5(concat(conditions_hash, ' case ', " STAT("iterations") ")), " SHARED_COLUMNS
    "  FROM renamed each, own, described ORDER BY start)"
    " INSERT INTO measurement_cases SELECT id, $1, start, bytes, stats, error_code, detail"
    " FROM renamed";
/* clang-format on */

bool suite_store(int64_t job_id, const json_t *rows, GError **error)
{
    g_autoptr(json_t) suite = json_copy((json_t *)rows);
    json_object_del(suite, "cases");
    return db_run(error, store_sql, db_int(job_id), db_json(suite),
                  db_json(json_object_get(rows, "cases")));
}

json_t *suite_cut_case(GBytes *text, size_t cases_start, size_t start, size_t bytes)
{
    const char *whole = g_bytes_get_data(text, NULL);
    if (cases_start > start || !g_bytes_get_region(text, 1, start, bytes))
        return NULL;
    g_autoptr(GString) alone = g_string_new_len(whole, (gssize)cases_start);
    g_string_append(g_string_append_len(alone, whole + start, (gssize)bytes), CLOSING);
    g_autoptr(json_t) json = profile_parse_json(alone->str, alone->len, NULL);

    /* It was checked when it came, and must open whatever the checks are now. */
    struct suite_case measured = {
        .json = json_array_get(json_object_get(json_object_get(json, "suite"), "cases"), 0)};
    measured.name = json_string_value(json_object_get(measured.json, "name"));
    return measured.name ? suite_case_profile(&(struct suite){.profile = json}, &measured) : NULL;
}

json_t *suite_list_cases(int64_t job_id, const char *benchmark, int64_t skipped, int64_t limit,
                         GError **error)
{
    /* clang-format off */
    return db_query_json(
        error,
        "SELECT coalesce(json_agg(json_build_object('name', case_name, 'benchmark', benchmark,"
        "  'state', state, 'error', CASE WHEN state = 'failed'"
        "   THEN json_build_object('code', error_code, 'detail', detail) END,"
        "  'skipped', CASE WHEN state = 'skipped' THEN detail END, 'spread', spread,"
        "  'stats', (SELECT json_object_agg(name, value) FROM case_stats WHERE measurement_id = id))"
        "  ORDER BY start), '[]')"
        " FROM (SELECT * FROM measurements, LATERAL ("
        "   SELECT start, error_code, detail FROM measurement_cases WHERE measurement_id = id OFFSET 0"
        "  ) own WHERE job_id = $1 AND ($4::text IS NULL OR benchmark = $4)"
        "  ORDER BY start OFFSET $2 LIMIT $3) page",
        db_int(job_id), db_int(skipped), db_int(limit), db_text(benchmark));
    /* clang-format on */
}
