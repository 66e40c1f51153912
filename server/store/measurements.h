/* Reading measurements. Triggers add and update their rows: see sql/0004_measurements.sql. */
#pragma once

#include "server/core/measurement.h"
#include "server/store/db.h"

/* SQL for the statistics of the measurement with this id, as a JSON object. */
#define MEASUREMENT_STATS(id)                                                                      \
    "(SELECT jsonb_object_agg(name, value) FROM measurement_stats WHERE measurement_id = " id ")"

/* SQL for the work that the row `jobs` was given, as a JSON object. */
#define JOB_WORK                                                                                   \
    "jsonb_build_object('args', jobs.args, 'stdin', jobs.stdin, 'inputs', jobs.inputs_hash,"       \
    " 'load', jobs.load, 'warmup', jobs.warmup,"                                                   \
    " 'env', ARRAY(SELECT jsonb_array_elements_text(jobs.env) ORDER BY 1))"

/* These read a column that holds one of those two. */
void db_get_stats(const PGresult *rows, int row, const char *column, struct stats *stats);
struct work db_get_work(const PGresult *rows, int row, const char *column);

/* SQL for the `build` of the row `jobs`. */
#define JOB_BUILD "md5(jsonb_build_array(jobs.upload, jobs.command, jobs.setup)::text)"

/* A table for measurement_in(). An id may come twice, and one that does not exist is left out. */
GHashTable *measurements_load(const GArray *ids, GError **error);

/* Borrowed from the table, or NULL. */
measurement *measurement_in(GHashTable *measurements, int64_t id);

/* The job's own measurement. Fails with "not_found". */
measurement *measurement_of_job(int64_t job_id, GError **error);

/* A table, by their keys, of the reruns that the gate made of these measurements' jobs. */
GHashTable *measurements_load_reruns(const GArray *ids, GError **error);
