/* The cases of a suite's job. sql/0009_suites.sql says how they are stored. */
#pragma once

#include "server/store/db.h"

enum {
    SUITES_MAX_DETAIL_BYTES = 2000, /* of a case's error, or of why it was skipped */
};

/*
 * Checks the cases of a profile, and fails with "bad_result" or "no_cases". Gives their rows, and
 * sets `text` to the profile as it is to be stored: with the cases last, so that what comes before
 * them and any one of them make a suite of that case alone.
 */
json_t *suite_to_rows(const json_t *profile, GBytes **text, GError **error);

/* Call it in the transaction that records the job's success, after the job's own rows. */
bool suite_store(int64_t job_id, const json_t *rows, GError **error);

/* The whole profile of one measured case, from the job's stored `text`. NULL if that is damaged. */
json_t *suite_cut_case(GBytes *text, size_t cases_start, size_t start, size_t bytes);

/*
 * An array of the job's cases as the API shows them, in the order that they ran. With a
 * `benchmark`, it has only that one.
 */
json_t *suite_list_cases(int64_t job_id, const char *benchmark, int64_t skipped, int64_t limit,
                         GError **error);
