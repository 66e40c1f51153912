/* The points of a trend, as they are stored. gate/trend.h orders and marks them. */
#pragma once

#include "server/core/judgement.h"
#include "server/store/projects.h"

struct point {
    int64_t measurement_id, job;
    const char *commit;
    const char *subject; /* the first line of the commit's message, or NULL */
    int64_t time;        /* in microseconds since 1970 */
    double value;
    const char *conditions_hash;
    /* Between spaces. Only the parent, unless the time is a neighbour's too and so says nothing. */
    const char *ancestors;
    bool is_case;
    double misses;    /* as linked; NAN unless the series asks for it */
    double low, high; /* the same for their ordinary range, which not every run has */

    /* Only where the judgement is loaded too, and NULL unless it is a case. */
    const char *suite, *case_name;

    /* Its judgement. */
    int64_t judgement_id;
    bool is_stale;
    enum verdict verdict;
    int64_t acceptance_id;
    int64_t superseded_by;       /* a later job of its commit, or 0 */
    const char *baseline_commit; /* or NULL */
    int64_t jobs[SIDES];         /* that were compared, or 0 */
    bool has_change;
    struct change change; /* between those two jobs */
};

/* One statistic of some benchmarks, along a branch. */
struct series {
    const struct project *project;
    const GPtrArray *benchmarks; /* their names */
    const char *branch;
    enum stat_id stat;
    bool linked; /* whether points get their L1i misses and the range of those too */
};

/* Those of one benchmark. */
typedef struct points {
    enum stat_id stat;
    struct point *at; /* oldest first */
    size_t count;
    bool any_lack;    /* whether a place was left out, because its job lacks the statistic */
    bool latest_lack; /* whether either of the latest two is one of those */
    bool is_whole;    /* false if there may be older ones */
    GBytes *storage;  /* of their text */
} points;

/*
 * An array of points, with an entry for each benchmark: the newest success at each of the latest
 * `limit` places. A commit has two places if it was sent with two times. Without `judged`, the
 * points' judgements are left zero.
 */
GPtrArray *points_load(const struct series *series, int64_t limit, bool judged, GError **error);

/* What those points would hold, at less than half the cost. */
struct points_extent {
    int64_t places, count;
    double least, most;
};

/* An array with a struct points_extent for each benchmark. */
GArray *points_measure(const struct series *series, int64_t limit, GError **error);

/* The names of those benchmarks that have an acceptance which was not revoked. */
GPtrArray *points_with_acceptances(const struct series *series, GError **error);

void points_free(points *self);
