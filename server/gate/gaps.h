/* What the judgements of a commit leave unsaid: jobs that were set aside, and likely renames. */
#pragma once

#include "server/core/judgement.h"
#include "server/core/project.h"
#include "server/core/roster.h"

enum {
    GAPS_MAX_RENAMES = 100,
};

/* A job that does not count, because a later one has its commit and its benchmark's name. */
struct set_aside {
    judgement *judged; /* of a suite, the worst */
    char *labels;      /* or NULL */
    /* The fields that the two differ in. With none, it is another build, and did worse. */
    GPtrArray *differences;
};

/*
 * A benchmark that the commit lacks, and one that is new in it. Both are borrowed. For a whole
 * suite they are the old one's sum and a case of the new one.
 */
struct likely_rename {
    const measurement *from, *to;
};

static inline const char *likely_new_name(const struct likely_rename *rename)
{
    return rename->from->is_sum ? rename->to->suite : rename->to->benchmark;
}

typedef struct gaps {
    GArray *set_aside; /* of struct set_aside */
    guint unjudged;    /* how many of those have differences, and so were no retry */
    GArray *renames;   /* of struct likely_rename */
} gaps;

/* `judgements` are the gate's, with the missing benchmarks, and must outlive it. */
gaps *gaps_find(const struct project *project, const GArray *roster, const GPtrArray *judgements,
                const char *asked_base, GError **error);

void gaps_free(gaps *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gaps, gaps_free)
