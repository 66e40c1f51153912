/* Stored profiles: the whole JSON compressed, and its headline figures as rows. */
#pragma once

#include "common/profile/function_rows.h"
#include "server/runtime/reply_memory.h"
#include "server/store/db.h"

enum profile_use {
    PROFILE_AS_TEXT,
    PROFILE_PARSED,
    PROFILE_EXPORTED, /* parsed, and written in a format that may be of any size */
    PROFILE_COMPARED,
    PROFILE_EXPLAINED, /* compared, for the gate */
};

/* Reserves the memory to use any of these jobs' profiles, one or one pair at a time. */
reservation *profiles_reserve(const int64_t *jobs, size_t count, enum profile_use use,
                              GError **error);

/*
 * The profile of one of a job's benchmarks, or with NULL the job's own. Each fails with
 * "no_profile" unless that has succeeded, or with "detail_expired". See profile_read() for `parts`.
 * The caller holds a reservation.
 */
struct profile *profile_load(int64_t job_id, const char *benchmark, unsigned parts, GError **error);
GBytes *profile_load_text(int64_t job_id, const char *benchmark, GError **error);

/* The latest suite that was expanded, for a reader of many of its cases. It starts as {0}. */
struct kept_suite {
    int64_t job_id;
    GBytes *text;
};

/* The same as profile_load(). */
struct profile *profile_load_keeping(struct kept_suite *kept, int64_t job_id, const char *benchmark,
                                     unsigned parts, GError **error);
void kept_suite_clear(struct kept_suite *kept);

typedef struct kept_suite kept_suite_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kept_suite_t, kept_suite_clear)

/* A profile from a worker that has passed its checks. */
struct checked_profile {
    json_t *rows;  /* the parts that are stored as rows and columns */
    json_t *cases; /* the rows of a suite, or NULL */
    GBytes *packed;
    json_t *whole; /* only so that freeing it, which is slow, can come after the commit */
};

/* Fails with "bad_result", or with "no_cases" for a job that was sent `as_suite`. */
bool profile_check(struct checked_profile *checked, const void *text, size_t size, bool as_suite,
                   GError **error);

/* Call it in the transaction that records the job's success. */
bool profile_store(int64_t job_id, const struct checked_profile *checked, GError **error);

void checked_profile_clear(struct checked_profile *checked);

/* The counts of the function `id` in a job's benchmark. Adds the size of its profile to `read`. */
bool profile_load_function(int64_t job_id, const char *benchmark, const char *id,
                           struct function_counts *counts, size_t *read, GError **error);
