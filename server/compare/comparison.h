/* What changed between two profiles, and why. Comparing is a pure function. */
#pragma once

#include "server/compare/arena.h"
#include "server/compare/changes.h"

enum {
    EXPLAINED_EDGES = 10, /* of `inlining`, that an explanation shows */
};

/* The parts of each profile that are read. */
enum {
    COMPARED_BASE_PARTS = PROFILE_FUNCTIONS | PROFILE_CALLS | PROFILE_CONTEXTS,
    COMPARED_HEAD_PARTS = COMPARED_BASE_PARTS | PROFILE_CONTEXT_PAIRS,
};

/* It is reference-counted, safely between threads, and holds no pointer into the profiles. */
typedef struct comparison {
    struct stats stats[SIDES];
    struct histogram reuse[SIDES][GRAINS];

    /* These explain the change in `stat`. */
    enum stat_id stat;
    enum stat_id asked;  /* which `stat` is, or is the nearest to */
    bool of_cold_misses; /* it was asked for the misses of a case's cold iteration */
    bool
        only_libraries; /* in a case, no code changed, and nothing but libraries ran more or less */
    GArray *suspects;   /* of struct suspect, the most to blame first */
    GArray *pairs;      /* of struct pair_change */
    GArray *inlining;   /* of struct inlining_change */
    GPtrArray *advice;  /* sentences */
    struct placement_change placement;
    enum toolchain toolchain; /* of the head's main program */

    /* These list the changes, and are NULL in an explanation. */
    GArray *functions;         /* of struct function_change */
    GArray *evictions[LEVELS]; /* of struct pair_change */
    struct change eviction_totals[LEVELS];
    size_t function_counts[FUNCTION_STATUSES];
    GArray *cases; /* of struct case_change, the largest first; empty unless both are suites */

    struct arena arena;
} comparison;

/*
 * Explains the change in `stat`, or in the nearest statistic that is kept by function, which the
 * result names as its own `stat`.
 */
comparison *explain_profiles(const struct profile *base, const struct profile *head,
                             enum stat_id stat);

/* The same, with the lists. */
comparison *compare_profiles(const struct profile *base, const struct profile *head,
                             enum stat_id stat, size_t max_functions);

/* Keeps the functions that changed most in its `stat`, in that order, and not by L1i misses. */
void comparison_order_by_stat(comparison *self, size_t max_functions);

comparison *comparison_ref(comparison *self);
void comparison_unref(comparison *self); /* takes NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_unref)

static inline struct change comparison_change(const comparison *self, enum stat_id stat)
{
    return (struct change){self->stats[BASE].value[stat], self->stats[HEAD].value[stat]};
}

static inline bool comparison_knows(const comparison *self, enum stat_id stat)
{
    return self->stats[BASE].known[stat] && self->stats[HEAD].known[stat];
}

/* What tells one of the comparison's own names from those of the other functions. */
static inline const char *comparison_short_name(const comparison *self, const char *name)
{
    return arena_short_name(&self->arena, name);
}
