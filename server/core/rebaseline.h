/*
 * Finding two measurements that compare. When the base was measured in another way than the head,
 * its stored upload must be profiled again as the head was. If today's workers no longer measure
 * as they did for the head, the head must be profiled again too. Each rerun is made once, and is
 * found again by its key.
 *
 * A runtime is a way of measuring too, so the base may be run with the head's. An image holds the
 * build as well as its environment, and cannot be lent.
 */
#pragma once

#include "server/core/measurement.h"
#include "server/core/phrase.h"

enum {
    RERUN_KEY_BYTES = 128,
};

/* A rerun that has yet to be made. */
struct rerun {
    int64_t job;
    int64_t options_job; /* the job whose options it takes */
    int64_t root_job;    /* the job whose runtime it takes, or 0 to keep its own */
    int runs;            /* or 0 for as many as the job made */
    char key[RERUN_KEY_BYTES];
};

/*
 * Reruns are made of whole jobs, and kept in a table from reruns_new(). reruns_find() gives what
 * stands in for `side` in the rerun with this key, or NULL if that has yet to be made. For a case
 * it is the same case, or the suite's sum if the rerun has no such case, or none yet.
 */
GHashTable *reruns_new(void);
void reruns_add(GHashTable *reruns, const measurement *rerun);
const measurement *reruns_find(GHashTable *reruns, const char *key, const measurement *side);

/* Whether what reruns_find() gave has counts. */
static inline bool rerun_has_counts(const measurement *rerun)
{
    return rerun->state == JOB_SUCCEEDED && !rerun->is_sum;
}

enum pairing_state {
    PAIRING_NO_BASE,
    PAIRING_PENDING,
    PAIRING_NOT_COMPARABLE,
    PAIRING_READY,
};

struct pairing {
    enum pairing_state state;
    const measurement *base, *head; /* the two given, or the reruns that stand in for them */
    bool is_confirmed;              /* see confirmation.h */
    bool has_new_toolchain; /* the runtime and the compiler both changed, as with a new CI system */
    char *detail; /* a sentence on why they are not ready, or why there were reruns; or NULL */
    int64_t awaited_job;
    struct rerun wanted; /* its `job` is 0 if none is */
};

/*
 * `base` may be NULL. `reruns` has the reruns that were made so far, by their keys. With NULL, none
 * is used and none is wanted. The pairing borrows its measurements.
 */
struct pairing pairing_find(const measurement *base, const measurement *head, GHashTable *reruns);

void pairing_clear(struct pairing *pairing);
