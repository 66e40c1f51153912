/* Which rules are in force for each benchmark, and which rules are for no benchmark at all. */
#pragma once

#include "server/core/phrase.h"
#include "server/core/project.h"
#include "server/core/rule.h"

enum {
    COVERAGE_MAX_BENCHMARKS = 500, /* on a page */
    COVERAGE_MAX_RULES = 10000,    /* a page ends once it has listed this many */
};

struct covered {
    char *benchmark;
    char *suite;   /* NULL unless it is a case */
    GArray *rules; /* in force */
    bool has_own;  /* whether any of the project's rules names it */
};

typedef struct coverage {
    const struct project *project;
    GArray *project_rules;
    GArray *benchmarks; /* of struct covered, by name */
    bool has_more;
    GPtrArray *warnings; /* sentences */
} coverage;

struct coverage_query {
    const char *benchmark; /* just this one or this suite, even if it has never run; or NULL */
    const char *after;     /* the page starts after this name */
    int64_t limit;
};

/* The project must outlive it. */
coverage *coverage_load(const struct project *project, const struct coverage_query *query,
                        GError **error);

/* The names of the project's suites, and of its first benchmarks. */
GPtrArray *coverage_known_names(int64_t project_id, GError **error);

/* Such as " Did you mean `parse`?", or nothing. */
struct phrase coverage_suggest(const char *name, const GPtrArray *known);

/*
 * A sentence for each of the project's rules that names a benchmark which no commit has, and for
 * each ceiling that switches off a limit on a rise without saying so.
 */
GPtrArray *coverage_warnings(int64_t project_id, const GArray *project_rules, GError **error);

void coverage_free(coverage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(coverage, coverage_free)
