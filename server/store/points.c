#include "server/store/points.h"

#include "server/store/measurements.h"
#include "server/store/staleness.h"

/* The columns are read by number, because there are many rows. */
enum column {
    NUMBER, /* of the benchmark, from 1 */
    ID,
    JOB,
    COMMIT,
    SUBJECT,
    TIME,
    VALUE,
    CONDITIONS,
    ANCESTORS,
    IS_CASE,
    MISSES,
    PLACEMENT,
    JUDGEMENT,
    STALE,
    VERDICT,
    ACCEPTANCE,
    SUPERSEDED_BY,
    BASELINE_COMMIT,
    BASE_JOB,
    HEAD_JOB,
    BASE_VALUE,
    HEAD_VALUE,
    SUITE,
    CASE_NAME,
};

/* clang-format off */
#define VALUE_OF(id) MEASUREMENT_STAT(id, "$4")

#define POINT_COLUMNS                                                                              \
    "number, points.id, job_id, commit, subject, date_part('epoch', placed_at), value, conditions_hash,"   \
    " CASE WHEN placed_at IN (lag(placed_at) OVER back, lead(placed_at) OVER back)"                \
    "  THEN (SELECT array_to_string(ancestors[1:32], ' ') FROM jobs WHERE id = job_id)"            \
    "  ELSE parent END, case_name IS NOT NULL, CASE WHEN $6 THEN misses END,"                      \
    " CASE WHEN $6 THEN (placement ->> 'low') || ' ' || (placement ->> 'high') END"

#define WANTED "jsonb_array_elements_text($2) WITH ORDINALITY wanted (name, number)"

#define POINTS                                                                                     \
    "(SELECT *, CASE $4::text WHEN 'l1i.misses' THEN misses"                                       \
    "   WHEN 'l1i.code_misses' THEN code_misses ELSE " VALUE_OF("latest.id") " END AS value FROM ("  \
    "  SELECT DISTINCT ON (placed_at, placed_id) id, job_id, commit, subject, placed_at,"          \
    "   placed_id, conditions_hash, parent, misses, code_misses, suite, case_name, placement"      \
    "  FROM benchmark_history"                                                                     \
    "  WHERE project_id = $1 AND benchmark = wanted.name AND branch = $3 AND state = 'succeeded'"  \
    "  ORDER BY placed_at DESC, placed_id DESC, job_id DESC LIMIT $5) latest OFFSET 0) points"

#define NEWEST_FIRST                                                                               \
    " WINDOW back AS (ORDER BY placed_at DESC, placed_id DESC)"                                    \
    " ORDER BY placed_at DESC, placed_id DESC"

static const char plain_sql[] =
    "SELECT own.* FROM " WANTED ", LATERAL (SELECT " POINT_COLUMNS " FROM " POINTS NEWEST_FIRST ") own";

/* The base is nearly always the point before, and the head the point itself. */
static const char judged_sql[] =
    "SELECT own.* FROM " WANTED ", LATERAL ("
    " SELECT " POINT_COLUMNS ", judgements.id, " JUDGEMENT_IS_STALE ", verdict, acceptance_id,"
    "  superseded_by, baseline_commit, base_job, head_job,"
    "  CASE WHEN base_id = lead(points.id) OVER back THEN lead(value) OVER back"
    "   ELSE " VALUE_OF("base_id") " END,"
    "  CASE WHEN head_id = points.id THEN value ELSE " VALUE_OF("head_id") " END, suite, case_name"
    " FROM " POINTS ", LATERAL ("
    "  SELECT id, revision, verdict, acceptance_id, baseline_commit, base_id, base_job, head_id,"
    "   head_job, superseded_by"
    "  FROM judgements WHERE measurement_id = points.id AND asked_base = '' OFFSET 0"
    " ) judgements" NEWEST_FIRST ") own";

static const char extent_sql[] =
    "SELECT own.* FROM " WANTED ", LATERAL ("
    " SELECT count(*) AS places, count(value), min(value), max(value) FROM " POINTS ") own"
    " ORDER BY number";
/* clang-format on */

static const char *text_at(const PGresult *rows, int row, enum column column)
{
    return PQgetisnull(rows, row, column) ? NULL : PQgetvalue(rows, row, column);
}

static int64_t integer_at(const PGresult *rows, int row, enum column column)
{
    return g_ascii_strtoll(PQgetvalue(rows, row, column), NULL, 10);
}

static double real_at(const PGresult *rows, int row, enum column column)
{
    return g_ascii_strtod(PQgetvalue(rows, row, column), NULL);
}

static struct point point_at(const PGresult *rows, int row)
{
    const char *range = PQgetvalue(rows, row, PLACEMENT);
    char *high;
    double low = g_ascii_strtod(range, &high);
    return (struct point){
        .misses = text_at(rows, row, MISSES) ? real_at(rows, row, MISSES) : NAN,
        .low = high > range ? low : NAN,
        .high = high > range ? g_ascii_strtod(high, NULL) : NAN,
        .measurement_id = integer_at(rows, row, ID),
        .job = integer_at(rows, row, JOB),
        .commit = text_at(rows, row, COMMIT),
        .subject = text_at(rows, row, SUBJECT),
        .time = llround(real_at(rows, row, TIME) * G_USEC_PER_SEC),
        .value = real_at(rows, row, VALUE),
        .conditions_hash = text_at(rows, row, CONDITIONS),
        .ancestors = PQgetvalue(rows, row, ANCESTORS),
        .is_case = *PQgetvalue(rows, row, IS_CASE) == 't',
    };
}

static void read_judgement(struct point *point, const PGresult *rows, int row)
{
    point->judgement_id = integer_at(rows, row, JUDGEMENT);
    point->is_stale = *PQgetvalue(rows, row, STALE) == 't';
    point->verdict = choice_named(verdict_names, text_at(rows, row, VERDICT));
    point->acceptance_id = integer_at(rows, row, ACCEPTANCE);
    point->superseded_by = integer_at(rows, row, SUPERSEDED_BY);
    point->baseline_commit = text_at(rows, row, BASELINE_COMMIT);
    point->jobs[BASE] = integer_at(rows, row, BASE_JOB);
    point->jobs[HEAD] = integer_at(rows, row, HEAD_JOB);
    point->suite = text_at(rows, row, SUITE);
    point->case_name = text_at(rows, row, CASE_NAME);
    point->has_change = text_at(rows, row, BASE_VALUE) && text_at(rows, row, HEAD_VALUE);
    point->change = (struct change){real_at(rows, row, BASE_VALUE), real_at(rows, row, HEAD_VALUE)};
}

#define SERIES_PARAMETERS(series, names, limit)                                                    \
    db_int((series)->project->id), db_json(names), db_text((series)->branch),                      \
        db_text(stat_name((series)->stat)), db_int(limit)

/* Reads the rows from `first` to before `end`, which are one benchmark's, newest first. */
static void read_points(points *self, const PGresult *rows, int first, int end, bool judged)
{
    self->at = g_new(struct point, end - first);
    for (int row = end; row-- > first;) {
        if (!text_at(rows, row, VALUE)) {
            self->any_lack = true;
            self->latest_lack |= row < first + 2;
            continue;
        }
        self->at[self->count] = point_at(rows, row);
        if (judged)
            read_judgement(&self->at[self->count], rows, row);
        self->count++;
    }
}

GPtrArray *points_load(const struct series *series, int64_t limit, bool judged, GError **error)
{
    g_autoptr(json_t) names = texts_to_json(series->benchmarks);
    PGresult *rows = db_query(error, judged ? judged_sql : plain_sql,
                              SERIES_PARAMETERS(series, names, limit), db_bool(series->linked));
    if (!rows)
        return NULL;
    g_autoptr(GBytes) storage = g_bytes_new_with_free_func(NULL, 0, (GDestroyNotify)PQclear, rows);
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)points_free);
    for (int end = 0; all->len < series->benchmarks->len;) {
        int first = end;
        while (end < PQntuples(rows) && integer_at(rows, end, NUMBER) == all->len + 1)
            end++;
        points *self = g_new(points, 1);
        *self = (points){
            .stat = series->stat, .is_whole = end - first < limit, .storage = g_bytes_ref(storage)};
        read_points(self, rows, first, end, judged);
        g_ptr_array_add(all, self);
    }
    return all;
}

GArray *points_measure(const struct series *series, int64_t limit, GError **error)
{
    g_autoptr(json_t) names = texts_to_json(series->benchmarks);
    g_autoptr(PGresult) rows = db_query(error, extent_sql, SERIES_PARAMETERS(series, names, limit));
    if (!rows)
        return NULL;
    GArray *extents = g_array_new(FALSE, FALSE, sizeof(struct points_extent));
    for (int row = 0; row < PQntuples(rows); row++) {
        struct points_extent extent = {
            db_get_int(rows, row, "places"), db_get_int(rows, row, "count"),
            db_get_real(rows, row, "min"), db_get_real(rows, row, "max")};
        g_array_append_val(extents, extent);
    }
    return extents;
}

GPtrArray *points_with_acceptances(const struct series *series, GError **error)
{
    g_autoptr(json_t) names = texts_to_json(series->benchmarks);
    g_autoptr(PGresult) rows = db_query(
        error,
        "SELECT json_agg(name) AS names FROM jsonb_array_elements_text($2) name WHERE EXISTS ("
        " SELECT FROM acceptances WHERE project_id = $1 AND benchmark = name"
        "  AND revoked_at IS NULL OFFSET 0)",
        db_int(series->project->id), db_json(names));
    return rows ? db_get_texts(rows, 0, "names") : NULL;
}

void points_free(points *self)
{
    if (!self)
        return;
    g_free(self->at);
    g_bytes_unref(self->storage);
    g_free(self);
}
