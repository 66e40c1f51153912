/*
 * The cases of a profile that was made with harness=auto (docs/profile.md).
 *
 * Like the rest of a profile they come out of a sandbox, and suite_read() is the one place that
 * checks them. After it the names are distinct, valid UTF-8 and not empty, though they may hold any
 * characters, and the profile of each measured case passes profile_read().
 */
#pragma once

#include "common/profile/stats.h"
#include "common/util/error.h"

enum {
    SUITE_MAX_CASES = 8192,
    SUITE_MAX_NAME = 4096, /* bytes of a case's name */
    SUITE_MAX_CODE = 64,   /* bytes of an error's code, or of a harness's name */
};

enum case_state {
    CASE_MEASURED,
    CASE_FAILED,
    CASE_SKIPPED,
    CASE_STATES,
};

struct suite_case {
    const char *name;
    enum case_state state;
    const char *code;   /* a failed case's: lower-case letters, digits, _ and -; else "" */
    const char *detail; /* the error, or the reason for the skip, of any length; else "" */
    struct stats stats; /* none is known unless the case was measured */
    const json_t *json; /* its entry in `cases` */
};

struct suite {
    const char *harness;      /* such as "go"; spelled like a code */
    struct suite_case *cases; /* in the order that they ran */
    size_t case_count;
    size_t counts[CASE_STATES];
    json_t *profile; /* a reference to the whole JSON, which holds the strings above */
    GHashTable *by_name;
};

/* Whether the profile has a `suite` member, well formed or not. */
bool profile_is_suite(const json_t *profile);

/* Fails with "bad_result", naming the case and the member, and if there is no `suite` at all. */
struct suite *suite_read(const json_t *profile, GError **error);

void suite_free(struct suite *suite);

typedef struct suite suite_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(suite_t, suite_free)

/* NULL if no case has exactly this name. */
const struct suite_case *suite_find(const struct suite *suite, const char *name);

/*
 * A measured case as a whole profile: its members over the suite's `format`, `program`, `model`,
 * `engine`, `modules`, `usage` and `warnings`, with `case` set to its name. The members are shared,
 * not copied.
 */
json_t *suite_case_profile(const struct suite *suite, const struct suite_case *measured);

/* The harness that a plain profile's program seems to use, spelled like a code, or NULL. */
const char *profile_looks_like_suite(const json_t *profile);

/* A harness's name for a sentence: "Google Benchmark" for "google-benchmark". */
const char *suite_harness_title(const char *harness);
