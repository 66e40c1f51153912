/* The parts of a comparison. Their text and frames belong to the comparison's arena. */
#pragma once

#include "common/profile/profile.h"
#include "server/core/change.h"

enum function_status {
    FUNCTION_ADDED,
    FUNCTION_REMOVED,
    FUNCTION_CHANGED,
    FUNCTION_SAME,
    FUNCTION_STATUSES,
};

extern const char *const function_status_names[FUNCTION_STATUSES];

/* Whether a function's machine code differs between the builds, wherever it lies. */
enum code_change {
    CODE_UNKNOWN, /* it ran in only one of them, or a profile does not say */
    CODE_SAME,
    CODE_CHANGED,
};

struct function_change {
    const char *id, *name, *module, *file;
    enum function_status status;
    enum code_change code;
    bool moved; /* it has another address */
    bool
        may_be_folded; /* if it is added or removed, it may only have been too light to be listed */
    struct change size;
    struct row_stats stats[SIDES];
};

static inline struct change function_change_in(const struct function_change *function,
                                               enum stat_id stat)
{
    return (struct change){(double)row_stat(&function->stats[BASE], stat),
                           (double)row_stat(&function->stats[HEAD], stat)};
}

/* What a suspect did. */
enum reason {
    REASON_ADDED,
    REASON_GREW,
    REASON_RAN_MORE,
    REASON_REMOVED,
    REASON_SHRANK,
    REASON_RAN_LESS,
    REASON_CALLS_MORE,
    REASON_CALLS_LESS,
    REASON_OUTLINED, /* it is no longer inlined */
    REASON_CHANGED,  /* its code changed, but it does no more work */
    REASON_AFFECTED, /* nothing: its cost moved with the others' */
};

enum {
    SUSPECT_MAX_LINES = 3,
};

struct source_line {
    const char *file;
    uint64_t line;
};

/* A change of inlining that explains a suspect. */
struct inlining_cause {
    const char *callee; /* NULL if there is none */
    const char *caller;
    bool gained;
    double other_callers, sites; /* for which the callee changed in the same way */
    struct source_line place;    /* if it was lost, the busiest call; its line may be 0 */
};

struct suspect {
    struct function_change function;
    enum reason reason;
    struct source_line lines[SUSPECT_MAX_LINES]; /* the busiest of those that changed */
    size_t line_count;
    bool is_minor; /* its new work explains next to nothing */

    /* If its calls weigh more than its own code: to what, and how many instructions they ran. */
    const char *callee;
    struct change in_callee;
    double in_libraries; /* the libraries' change that is charged to it */
    struct inlining_cause inlining;
};

/* An eviction pair of functions that is new or grew. */
struct pair_change {
    const char *evicted, *incoming, *evicted_id, *incoming_id;
    struct change count;
    bool is_new; /* the base does not list it, so `count.base` is the most that it can have been */
    struct profile_chain evicted_path, incoming_path;
};

static inline bool base_is_bound(const struct pair_change *pair)
{
    return pair->is_new && pair->count.base > 0;
}

/* A call edge that one build inlined and the other did not. */
struct inlining_change {
    const char *caller, *callee, *module;
    struct change inlined, called; /* numbers of call sites */
};

static inline bool is_now_inlined(const struct inlining_change *edge)
{
    return change_amount(edge->inlined) > 0;
}

/* A case that either of two suites has. It has no known statistic where it was not measured. */
struct case_change {
    const char *name;
    enum function_status status; /* the same if it changed only slightly */
    struct stats stats[SIDES];
};

struct placement_change {
    int moved;     /* functions that have another address */
    int reordered; /* functions that have another predecessor */
    /* Where the order is kept, the neighbours whose gap changed most, or NULL. */
    const char *gap_after, *gap_before;
    double gap_bytes;
};
