/*
 * An acceptance lets a judgement pass although a rule is broken. It also covers later commits that
 * carry the same change, up to the accepted level. It copies what it needs from the judged
 * measurement, so that it outlives the job. Acceptances are reference-counted.
 */
#pragma once

#include "server/core/rule.h"

typedef struct acceptance {
    int64_t id;
    int64_t judgement, job; /* 0 once the job is deleted */
    char *benchmark, *branch, *commit;
    char *suite;        /* NULL unless the benchmark is a case */
    char *pull_request; /* its number, or NULL */
    struct place place;
    struct work work;
    struct stats stats; /* the accepted level */

    /* Of the accepted job. NULL and empty once that is deleted. */
    char *build;
    struct profile_placement placement;

    char *by, *token, *reason;
    int64_t created_at, revoked_at; /* in microseconds since 1970 */
    char *revoked_by;               /* NULL while it holds */
} acceptance;

/* Both take NULL. */
acceptance *acceptance_ref(const acceptance *self);
void acceptance_unref(acceptance *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(acceptance, acceptance_unref)

/*
 * Whether it lets `head` pass although `rule` is broken. `skipped` names commits between `baseline`
 * and `head`, and both it and `baseline` may be NULL.
 */
bool acceptance_covers(const acceptance *self, const struct rule *rule, const measurement *head,
                       const measurement *baseline, const GPtrArray *skipped,
                       const char *main_branch);
