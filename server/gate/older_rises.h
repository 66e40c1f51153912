/*
 * Remembers each benchmark's search for a step up behind its recent points, which would otherwise
 * be most of an overview's time. What was found holds while commits are only added at the end.
 * Any deeper change to the project's history gives it a new edition, and it is searched again.
 */
#pragma once

#include "server/gate/trend.h"

/* What a search found. It never changes, and is reference-counted. */
typedef struct older_rise older_rise;

struct rise_question {
    int64_t project_id;
    const char *edition; /* from staleness_edition() */
    const char *branch;
    const trend *recent; /* which has no step up */
    int64_t depth;       /* how many of the latest points count */
};

struct rise_answer {
    const struct trend_point *rise; /* or NULL */
    int64_t no_rise_within;         /* `depth` if there is no rise, and there are older points */
};

/* Sets `answer`, which points into the result. NULL if it is not known. */
older_rise *older_rise_recall(const struct rise_question *question, struct rise_answer *answer);

/* The latest `clear` points have no rise. Before them comes `rise`, or nothing if `is_whole`. */
void older_rise_remember(const struct rise_question *question, int64_t clear,
                         const struct trend_point *rise, bool is_whole);

void older_rise_unref(older_rise *self);
