/* Jobs as the API shows them, and the changes that users make to them. */
#pragma once

#include "server/core/rebaseline.h"
#include "server/runtime/spool.h"
#include "server/store/layout_reruns.h"
#include "server/store/projects.h"

/* The job as GET /jobs/ID shows it. Fails with "not_found". This checks no access. */
json_t *job_load(int64_t id, GError **error);

bool job_has_ended(const json_t *job);

/* What replaces a job's own in a rerun. Each may be NULL, or empty. */
struct rerun_changes {
    const json_t *options;
    const json_t *args;
    const struct spool *stdin; /* an empty one stands for none */
    struct layout_sources sources;
};

/*
 * Queues the job's stored upload again, and returns the new job's id, or 0. It is an experiment if
 * `changes` change anything, have `sources`, or the job is not tracked itself. Calls with the same
 * `key`, unless it is NULL, make one job between them. Fails with "upload_expired", "bad_option" or
 * "queue_full", and as reruns_layout_plan() does.
 */
int64_t job_rerun(int64_t id, const struct rerun_changes *changes, const char *key, GError **error);

/* Makes a rerun that a judgement wants, unless it has been made. Fails as job_rerun() does. */
bool job_rerun_for_gate(const struct rerun *rerun, GError **error);

/* Sets `waiting` to whether the job exists and has yet to end. */
bool job_check_waiting(int64_t id, bool *waiting, GError **error);

struct submission {
    const char *project;   /* made if there is none of this name */
    const json_t *columns; /* of the job's row, by name; `branch` may be absent */
    const struct spool *upload;
    const struct spool *stdin; /* or NULL */
    const struct spool *root;  /* a runtime, or an image beside the upload; or NULL */
    const char *key;           /* or NULL */
};

/*
 * Stores the uploads and queues the job, or does nothing. Returns its id, or 0. A submission whose
 * key was seen before gives that job, or fails with "key_reused" if it is not the same submission.
 */
int64_t job_submit(const struct submission *submission, GError **error);

/* Fails with "job_ended" if the job had succeeded or failed. */
bool job_cancel(int64_t id, GError **error);

/* Stops the job if it runs, and deletes it with its results and any upload that was its alone. */
bool job_delete(int64_t id, GError **error);

/* A NULL or zero member selects every job. */
struct job_filter {
    int64_t readable; /* see access_readable() */
    const char *project, *benchmark, *branch, *commit, *state, *kind;
    const json_t *labels;
    int64_t before;
    int64_t limit;
};

/* An array, newest first. */
json_t *jobs_list(const struct job_filter *filter, GError **error);

/* The log of the job's latest attempt, so far. */
GBytes *job_load_log(int64_t id, GError **error);

/* The last progress of a running job, the results in that form for one that succeeded, or null. */
json_t *job_load_progress(int64_t id, GError **error);
