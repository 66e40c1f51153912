/* What a front page shows of one project: a page of its benchmarks on one branch. */
#pragma once

#include "server/gate/trend.h"
#include "server/store/history.h"

enum {
    OVERVIEW_MAX_BENCHMARKS = 500, /* on a page */
    OVERVIEW_MAX_BRANCHES = 200,
    OVERVIEW_MAX_SUITES = 200,
    OVERVIEW_MAX_WORST = 10, /* cases of each suite */
    OVERVIEW_POINTS = 30,
    /* The search for the latest step up goes back this far for one benchmark, and for a page. */
    OVERVIEW_MAX_SEARCHED = 1000,
    OVERVIEW_MAX_SEARCHED_IN_ALL = 20000,
};

struct overview_query {
    const struct project *project;
    const char *branch;
    enum stat_id stat;
    bool may_fall_back; /* as for a trend */
    struct benchmark_filter page;
    bool only_recent; /* no step is looked for among older points than those listed */
    int64_t worst;    /* how many cases of each suite come before the first page, the worst first */
};

struct benchmark_overview {
    const char *name;
    const char *suite, *case_name; /* NULL unless it is a case */
    const judgement *latest;       /* NULL if the branch does not have it */
    const trend *recent;
    const struct trend_point *last_rise; /* or NULL */
    int64_t no_rise_within; /* how many commits were searched in vain, if there are older ones */
};

/* A suite at the latest commit of the branch that has it. */
struct suite_overview {
    measurement *latest; /* the sum of its newest job there */
    GArray *jobs;        /* the ids of those that stand, which are several if it has shards */
    int64_t cases;
    int64_t verdicts[VERDICTS]; /* of its cases, and of its jobs that have no results */
};

typedef struct overview {
    struct overview_query query;
    GArray *benchmarks; /* of struct benchmark_overview */
    bool has_more;
    GArray *suites;   /* of struct suite_overview; only the first page has them */
    GArray *branches; /* of struct branch */
    bool has_more_branches;

    GArray *listed;     /* of struct benchmark_name */
    guint worst_listed; /* how many of those come before the page */
    GPtrArray *names, *judgements;
    GPtrArray *trends;   /* each an array of them */
    GPtrArray *recalled; /* of older_rise */
    char *edition;
    int64_t depth; /* of the search for older steps */
} overview;

/* It starts no job. What the query points to must outlive it. */
overview *overview_load(const struct overview_query *query, GError **error);

void overview_free(overview *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(overview, overview_free)
