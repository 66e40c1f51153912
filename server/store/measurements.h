/* Reading measurements. Triggers add and update their rows: see sql/0004_measurements.sql. */
#pragma once

#include "server/core/measurement.h"
#include "server/store/db.h"

/* SQL for a column of a job's own measurement. */
#define OWN_MEASUREMENT(job, column)                                                               \
    "(SELECT " column " FROM measurements WHERE job_id = " job " AND case_name IS NULL)"

/* SQL for the statistics of the measurement with this id, as a JSON object. */
#define MEASUREMENT_STATS(id)                                                                      \
    "coalesce((SELECT jsonb_object_agg(name, value) FROM measurement_stats"                        \
    "  WHERE measurement_id = " id "),"                                                            \
    " (SELECT jsonb_object_agg(name, value) FROM case_stats WHERE measurement_id = " id "))"

/* SQL for one of them. */
#define MEASUREMENT_STAT(id, name)                                                                 \
    "coalesce((SELECT value FROM measurement_stats WHERE measurement_id = " id " AND name = " name \
    "),"                                                                                           \
    " (SELECT stats[(SELECT array_position(stat_names, " name ") FROM suites"                      \
    "   WHERE job_id = measurement_cases.job_id)] FROM measurement_cases WHERE measurement_id "    \
    "= " id "))"

/* SQL for the work that the row `jobs` was given, as a JSON object. */
#define JOB_WORK                                                                                   \
    "jsonb_build_object('args', jobs.args, 'stdin', jobs.stdin, 'inputs', jobs.inputs_hash,"       \
    " 'load', jobs.load, 'warmup', jobs.warmup,"                                                   \
    " 'env', ARRAY(SELECT jsonb_array_elements_text(jobs.env) ORDER BY 1))"

/* These read a column that holds one of those two. */
void db_get_stats(const PGresult *rows, int row, const char *column, struct stats *stats);
struct work db_get_work(const PGresult *rows, int row, const char *column);

/* SQL for the `build` of the row `jobs`. */
#define JOB_BUILD                                                                                  \
    "md5(concat(jsonb_build_array(jobs.upload, jobs.command, jobs.setup),"                         \
    " CASE WHEN jobs.root_kind = 'image' THEN jobs.root END))"

/* A table for measurement_in(). An id may come twice, and one that does not exist is left out. */
GHashTable *measurements_load(const GArray *ids, GError **error);

/* Borrowed from the table, or NULL. */
measurement *measurement_in(GHashTable *measurements, int64_t id);

/*
 * With a NULL `name`, the job's own measurement. Else that of its case of this name, or failing
 * that, of its benchmark of this name. Fails with "not_found", or with "no_profile" for a case of a
 * job that has not succeeded.
 */
measurement *measurement_of_job(int64_t job_id, const char *name, GError **error);

/* The same, for the case that is the same benchmark as `other`, or else has the same name. */
measurement *measurement_like(int64_t job_id, const measurement *other, GError **error);

/* A table for reruns_find(), of the reruns that the gate made of these measurements. */
GHashTable *measurements_load_reruns(const GArray *ids, GError **error);
