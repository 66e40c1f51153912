/*
 * Finding things in a project's history. Every query goes down an index from the project and a
 * commit or branch, so its cost does not depend on how many jobs are stored.
 */
#pragma once

#include "server/store/projects.h"

/*
 * The stored commit that `name` means, or a copy of `name` if there is none. Fails with
 * "ambiguous_commit".
 */
char *history_resolve(int64_t project_id, const char *name, GError **error);

/*
 * For each of the `benchmarks` that the branch has, the id of its newest measurement that was not
 * canceled, at the latest commit that has one.
 */
GArray *history_latest(int64_t project_id, const GPtrArray *benchmarks, const char *branch,
                       GError **error);

/* The same for suites, of their sums. */
GArray *history_latest_sums(int64_t project_id, const GPtrArray *suites, const char *branch,
                            GError **error);

struct benchmark_name {
    char *name;
    char *suite, *case_name; /* NULL unless it is a case, or has been one */
};

struct benchmark_filter {
    const char *after; /* a name, or NULL */
    int64_t limit;
    const char *suite; /* only its cases; or NULL */
    bool without_cases;
};

/* An array of struct benchmark_name, in order. */
GArray *history_benchmarks(int64_t project_id, const struct benchmark_filter *filter,
                           GError **error);

/* The same with just this one, even if it has never run. */
GArray *history_benchmark(int64_t project_id, const char *name, GError **error);

/* The same for the cases among these judgements that have the worst verdicts. Of those with one
 * verdict, the largest change in a broken rule comes first. */
GArray *history_worst_cases(const GArray *judgement_ids, int64_t limit, GError **error);

/* The names of the project's suites, in order. */
GPtrArray *history_suites(int64_t project_id, int64_t limit, GError **error);

/* Those of the names that no commit has a benchmark or a suite of. */
GPtrArray *history_unknown_benchmarks(int64_t project_id, const GPtrArray *names, GError **error);

/* The commits that last had a job submitted, the latest first. */
GPtrArray *history_recent_commits(int64_t project_id, int64_t limit, GError **error);

struct branch {
    char name[PROJECT_MAX_BRANCH + 1];
    char commit[COMMIT_MAX_NAME + 1]; /* its latest */
    int64_t time;                     /* of that commit, in microseconds */
};

/* An array of struct branch: the main one, then the newest. */
GArray *history_branches(const struct project *project, int limit, GError **error);

/* Sets `count` to how many there are, up to `limit`. */
bool history_count_branches(int64_t project_id, int limit, int *count, GError **error);
