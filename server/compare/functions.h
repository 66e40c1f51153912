/* The functions of two builds, matched by identity. They borrow from the two profiles. */
#pragma once

#include "server/compare/arena.h"
#include "server/compare/changes.h"

struct function {
    const char *id;
    /* Its rows in each profile (`f`, `f.cold`), most misses first. NULL where it did not run. */
    GSList *parts[SIDES];
    struct row_stats stats[SIDES]; /* summed over its parts */
    struct change size;
    guint index; /* in the array of them all */
    enum code_change code;
    bool may_be_folded; /* the profile that does not list it left some functions out */
    bool library;       /* the author cannot change it; see libraries.h */
};

/* Every struct function that ran in either build, by the size of its change in L1i misses. */
GPtrArray *functions_match(const struct profile *base, const struct profile *head);

double function_stat(const struct function *function, enum side side, enum stat_id stat);

/* The size of its change in L1i misses, up or down. */
double function_movement(const struct function *function);

/* Its first part in that build, or NULL. */
const struct profile_function *function_row(const struct function *function, enum side side);
const struct profile_function *function_latest_row(const struct function *function);
const char *function_name(const struct function *function);

/* Whether its code is known to have changed, or it ran in only one build. */
static inline bool function_is_edited(const struct function *function)
{
    return function->code == CODE_CHANGED || !function->parts[BASE] || !function->parts[HEAD];
}

/* Whether this names a stub of the PLT. */
static inline bool is_stub(const char *name)
{
    return g_str_has_suffix(name, "@plt") || g_str_equal(name, "[plt]");
}

enum function_status function_status(const struct function *function);
struct function_change function_describe(const struct function *function, struct arena *arena);
