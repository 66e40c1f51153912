/* A review is the comparison of two measurements that a user chose, and how it relates to the gate.
 */
#pragma once

#include "server/core/cause.h"
#include "server/gate/explanations.h"

typedef struct review {
    measurement *sides[SIDES];
    comparison *changes;
    GPtrArray *differences; /* clauses; if there are any, the counts do not compare */

    /* The gate's judgement of the head, whether or not it rests on this pair; or NULL. */
    const judgement *stored;
    /* The same if it does rest on this pair. If not, what the rules alone make of the pair. */
    const judgement *shown;

    GPtrArray *notes; /* sentences on what sets it apart from what the gate judged */
    enum cause cause;
    char *summary;
    bool advises; /* whether the advice in `changes` applies */

    GPtrArray *judgements; /* owns those two */
} review;

/* It explains `stat`, or if that is NULL, the statistic that most needs it. */
review *review_measurements(measurement *const sides[SIDES], const enum stat_id *stat,
                            size_t max_functions, GError **error);

static inline bool review_is_judged(const review *self)
{
    return self->shown == self->stored;
}

void review_free(review *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(review, review_free)
