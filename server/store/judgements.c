#include "server/store/judgements.h"

#include "server/store/acceptances.h"
#include "server/store/measurements.h"
#include "server/store/rules.h"

GArray *judgements_find(const GArray *measurement_ids, const char *asked_base, GError **error)
{
    return db_query_ids(error,
                        "SELECT (SELECT id FROM judgements WHERE measurement_id = wanted"
                        "  AND asked_base = coalesce($2, '')) FROM unnest($1::bigint[]) wanted",
                        db_ids(measurement_ids), db_text(asked_base));
}

bool judgements_add(const GArray *measurement_ids, const char *asked_base, GError **error)
{
    return db_run(error,
                  "WITH added AS ("
                  "  INSERT INTO judgements (project_id, measurement_id, asked_base)"
                  "  SELECT project_id, id, $2 FROM history WHERE id = ANY ($1)"
                  "  ON CONFLICT DO NOTHING RETURNING measurement_id)"
                  " DELETE FROM judgements WHERE id = ANY (ARRAY("
                  "  SELECT id FROM added, LATERAL ("
                  "   SELECT id FROM judgements WHERE measurement_id = added.measurement_id"
                  "    AND asked_base <> '' ORDER BY id DESC OFFSET $3) older"
                  "  WHERE NOT EXISTS (SELECT FROM acceptances WHERE judgement_id = older.id)))",
                  db_ids(measurement_ids), db_text(asked_base), db_int(JUDGEMENTS_MAX_ASKED - 1));
}

GArray *judgements_of_job(int64_t job_id, const char *benchmark, GError **error)
{
    return db_query_ids(error,
                        "SELECT id FROM judgements WHERE measurement_id = ANY (ARRAY("
                        "  SELECT id FROM measurements WHERE job_id = $1"
                        "   AND ($2::text IS NULL OR benchmark = $2))) ORDER BY id + 0",
                        db_int(job_id), db_text(benchmark));
}

bool judgements_count(const GArray *ids, int64_t counts[VERDICTS], GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        error, "SELECT verdict, count(*) FROM judgements WHERE id = ANY ($1) GROUP BY verdict",
        db_ids(ids));
    for (int row = 0; rows && row < PQntuples(rows); row++)
        counts[db_get_choice(rows, row, "verdict", verdict_names)] +=
            db_get_int(rows, row, "count");
    return rows != NULL;
}

static json_t *checks_to_column(const GArray *checks)
{
    json_t *list = json_array();
    for (guint i = 0; i < checks->len; i++) {
        const struct check *check = &g_array_index(checks, struct check, i);
        json_array_append_new(list, json_pack("{so ss sI sI sf sf}", "rule",
                                              rule_to_columns(&check->rule), "outcome",
                                              check_outcome_names[check->outcome], "base_job",
                                              (json_int_t)check->jobs[BASE], "head_job",
                                              (json_int_t)check->jobs[HEAD], "base",
                                              check->change.base, "head", check->change.head));
    }
    return list;
}

static void read_checks(GArray *checks, const PGresult *rows, int row)
{
    g_autoptr(json_t) list = db_get_json(rows, row, "checks");
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct check check = {0};
        json_t *rule = NULL;
        const char *outcome = "";
        json_int_t base_job = 0, head_job = 0;
        json_unpack(json_array_get(list, i), "{so ss sI sI sF sF}", "rule", &rule, "outcome",
                    &outcome, "base_job", &base_job, "head_job", &head_job, "base",
                    &check.change.base, "head", &check.change.head);
        check.rule = rule_from_columns(rule);
        check.jobs[BASE] = base_job;
        check.jobs[HEAD] = head_job;
        check.outcome = choice_named(check_outcome_names, outcome);
        g_array_append_val(checks, check);
    }
}

static json_t *reruns_to_column(const GArray *reruns)
{
    json_t *list = json_array();
    for (guint i = 0; i < reruns->len; i++) {
        const struct rerun *rerun = &g_array_index(reruns, struct rerun, i);
        json_array_append_new(list, json_pack("{sI sI ss si sI}", "job", (json_int_t)rerun->job,
                                              "options_job", (json_int_t)rerun->options_job, "key",
                                              rerun->key, "runs", rerun->runs, "root_job",
                                              (json_int_t)rerun->root_job));
    }
    return list;
}

static void read_reruns(GArray *reruns, const PGresult *rows, int row)
{
    g_autoptr(json_t) list = db_get_json(rows, row, "wanted_reruns");
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_int_t job = 0, options_job = 0, root_job = 0;
        const char *key = "";
        int runs = 0;
        json_unpack(json_array_get(list, i), "{sI sI ss si s?I}", "job", &job, "options_job",
                    &options_job, "key", &key, "runs", &runs, "root_job", &root_job);
        struct rerun rerun = {
            .job = job, .options_job = options_job, .root_job = root_job, .runs = runs};
        g_strlcpy(rerun.key, key, sizeof rerun.key);
        g_array_append_val(reruns, rerun);
    }
}

static const char *const measurement_columns[] = {"measurement_id", "baseline_id", "base_id",
                                                  "head_id"};

static bool has_measurements(const PGresult *rows, int row, GHashTable *measurements)
{
    for (size_t i = 0; i < G_N_ELEMENTS(measurement_columns); i++) {
        int64_t id = db_get_int(rows, row, measurement_columns[i]);
        if (id && !measurement_in(measurements, id))
            return false;
    }
    return true;
}

static measurement *measurement_named(const PGresult *rows, int row, const char *column,
                                      GHashTable *measurements)
{
    return measurement_ref(measurement_in(measurements, db_get_int(rows, row, column)));
}

static judgement *judgement_at(const PGresult *rows, int row, GHashTable *measurements,
                               const GPtrArray *acceptances)
{
    judgement *self =
        judgement_new(measurement_in(measurements, db_get_int(rows, row, "measurement_id")));
    self->id = db_get_int(rows, row, "id");
    self->asked_base = g_strdup(db_get_text(rows, row, "asked"));
    self->superseded_by = db_get_int(rows, row, "superseded_by");
    self->verdict = db_get_choice(rows, row, "verdict", verdict_names);
    self->detail = g_strdup(db_get_text(rows, row, "detail"));
    g_ptr_array_extend_and_steal(self->notes, db_get_texts(rows, row, "notes"));
    read_checks(self->checks, rows, row);
    self->acceptance =
        acceptance_ref(acceptance_in(acceptances, db_get_int(rows, row, "acceptance_id")));
    if (db_get_int(rows, row, "baseline_id"))
        self->baseline = (struct baseline){
            .measurement = measurement_named(rows, row, "baseline_id", measurements),
            .source = db_get_choice(rows, row, "baseline_source", baseline_source_names),
            .skipped = db_get_int(rows, row, "skipped"),
            .skipped_commits = db_get_texts(rows, row, "skipped_commits"),
        };
    self->compared[BASE] = measurement_named(rows, row, "base_id", measurements);
    self->compared[HEAD] = measurement_named(rows, row, "head_id", measurements);
    self->awaited_job = db_get_int(rows, row, "awaited_job");
    read_reruns(self->wanted_reruns, rows, row);
    return self;
}

static const char load_sql[] =
    "SELECT judgements.id, measurement_id, nullif(asked_base, '') AS asked, verdict, detail, notes,"
    "  checks, acceptance_id, baseline_id, baseline_source, skipped, skipped_commits, base_id,"
    "  head_id, awaited_job, wanted_reruns, superseded_by"
    " FROM unnest($2::bigint[]) WITH ORDINALITY wanted (id, number), LATERAL ("
    "  SELECT * FROM judgements WHERE id = wanted.id OFFSET 0) judgements"
    " WHERE project_id = $1 ORDER BY number";

GPtrArray *judgements_load(int64_t project_id, const GArray *ids, GError **error)
{
    g_autoptr(PGresult) rows = db_query(error, load_sql, db_int(project_id), db_ids(ids));
    if (!rows)
        return NULL;
    g_autoptr(GArray) measurement_ids = ids_new();
    g_autoptr(GArray) acceptance_ids = ids_new();
    for (int row = 0; row < PQntuples(rows); row++) {
        for (size_t i = 0; i < G_N_ELEMENTS(measurement_columns); i++)
            ids_add(measurement_ids, db_get_int(rows, row, measurement_columns[i]));
        ids_add(acceptance_ids, db_get_int(rows, row, "acceptance_id"));
    }
    g_autoptr(GHashTable) measurements = measurements_load(measurement_ids, error);
    g_autoptr(GPtrArray) acceptances =
        measurements ? acceptances_load(acceptance_ids, error) : NULL;
    if (!acceptances)
        return NULL;

    g_autoptr(GPtrArray) judgements = judgements_new();
    for (int row = 0; row < PQntuples(rows); row++) {
        if (!has_measurements(rows, row, measurements)) {
            error_set(error, "changed_meanwhile", "a judgement names a job that was deleted");
            return NULL;
        }
        g_ptr_array_add(judgements, judgement_at(rows, row, measurements, acceptances));
    }
    return g_steal_pointer(&judgements);
}

/* The commits at which a change could alter it, and "" if an acceptance could. */
static json_t *commits_consulted(const judgement *self, const struct baseline_search *search)
{
    bool searched = self->judged->state == JOB_SUCCEEDED;
    json_t *commits = searched ? texts_to_json(search->tried) : json_array();
    json_array_append_new(commits, json_string(self->judged->commit));
    if (self->baseline.measurement)
        json_array_append_new(commits, json_string(self->baseline.measurement->commit));
    for (guint i = 0; i < self->checks->len; i++) {
        const char *pin = g_array_index(self->checks, struct check, i).rule.pin;
        if (*pin)
            json_array_append_new(commits, json_string(pin));
    }
    if (judgement_main_check(self))
        json_array_append_new(commits, json_string(""));
    return commits;
}

static void set_id(json_t *row, const char *column, int64_t id)
{
    if (id)
        json_object_set_new(row, column, json_integer(id));
}

static json_t *judgement_to_row(const judgement *self, const struct baseline_search *search)
{
    const struct baseline *baseline = &self->baseline;
    json_t *row = json_pack(
        "{sI ss ss so so so si so ss so sb}", "id", (json_int_t)search->judgement_id, "verdict",
        verdict_names[self->verdict], "detail", self->detail, "notes", texts_to_json(self->notes),
        "checks", checks_to_column(self->checks), "wanted_reruns",
        reruns_to_column(self->wanted_reruns), "skipped", (int)baseline->skipped, "skipped_commits",
        baseline->measurement ? texts_to_json(baseline->skipped_commits) : json_array(),
        "benchmark", self->judged->benchmark, "commits", commits_consulted(self, search),
        "searched_main", self->judged->state == JOB_SUCCEEDED && search->source == BASELINE_MAIN);
    json_object_set_new(
        row, "job_name",
        json_string(self->judged->suite ? self->judged->suite : self->judged->benchmark));
    set_id(row, "acceptance_id", self->acceptance ? self->acceptance->id : 0);
    set_id(row, "awaited_job", self->awaited_job);
    if (baseline->measurement)
        json_object_update_new(
            row, json_pack("{sI ss ss}", "baseline_id", (json_int_t)baseline->measurement->id,
                           "baseline_commit", baseline->measurement->commit, "baseline_source",
                           baseline_source_names[baseline->source]));
    if (self->compared[BASE]) {
        set_id(row, "base_id", self->compared[BASE]->id);
        set_id(row, "base_job", self->compared[BASE]->job);
        set_id(row, "head_id", self->compared[HEAD]->id);
        set_id(row, "head_job", self->compared[HEAD]->job);
    }
    return row;
}

/*
 * core/roster.h says which later job takes a measurement's place. A case rests on the keys of its
 * suite, except for acceptances.
 */
static const char store_sql[] =
    "UPDATE judgements SET revision = $2,"
    "  (verdict, detail, notes, checks, acceptance_id, baseline_id, baseline_commit,"
    "   baseline_source, skipped, skipped_commits, base_id, base_job, head_id, head_job,"
    "   awaited_job, wanted_reruns) ="
    "  (SELECT verdict, detail, notes, checks, acceptance_id, baseline_id, baseline_commit,"
    "   baseline_source, skipped, skipped_commits, base_id, base_job, head_id, head_job,"
    "   awaited_job, wanted_reruns FROM jsonb_populate_record(NULL::judgements, made)),"
    "  superseded_by = (SELECT max(later.job_id + 0) FROM measurements own,"
    "   unnest(ARRAY[own.benchmark, own.suite]) name, LATERAL ("
    "    SELECT * FROM history WHERE project_id = $1 AND commit = own.commit"
    "     AND benchmark = name AND merged_into = own.merged_into OFFSET 0) later"
    "   WHERE own.id = measurement_id AND later.job_id > own.job_id AND later.state <> 'canceled'"
    "    AND (later.case_name IS NOT NULL OR later.selection IN ('', own.selection))),"
    "  rests_on = ARRAY(SELECT DISTINCT judgement_key($1,"
    "    made ->> CASE name WHEN '' THEN 'benchmark' ELSE 'job_name' END, commit_key(name))"
    "   FROM jsonb_array_elements_text(made -> 'commits') name),"
    "  (searched_for, searched_from, searched_until) = ("
    "   SELECT judgement_key($1, coalesce(suite, benchmark), ''), coalesce((SELECT placed_at FROM "
    "measurements"
    "     WHERE id = (made -> 'baseline_id')::bigint), '-infinity'), placed_at"
    "   FROM measurements WHERE id = measurement_id AND (made -> 'searched_main')::boolean)"
    " FROM jsonb_array_elements($3) made"
    " WHERE id = (made -> 'id')::bigint AND id = ANY ($4)";

bool judgements_store(const struct project *project, const GPtrArray *judgements,
                      const GArray *searches, GError **error)
{
    g_autoptr(json_t) rows = json_array();
    g_autoptr(GArray) ids = ids_new(), dropped = ids_new();
    for (guint i = 0; i < judgements->len; i++) {
        const struct baseline_search *search = &g_array_index(searches, struct baseline_search, i);
        if (measurement_gave_way(((judgement *)judgements->pdata[i])->judged)) {
            ids_add(dropped, search->judgement_id);
            continue;
        }
        json_array_append_new(rows, judgement_to_row(judgements->pdata[i], search));
        ids_add(ids, search->judgement_id);
    }
    return (dropped->len == 0 ||
            db_run(error, "DELETE FROM judgements WHERE id = ANY ($1)", db_ids(dropped))) &&
           db_run(error, store_sql, db_int(project->id), db_int(project->rules_revision),
                  db_json(rows), db_ids(ids));
}
