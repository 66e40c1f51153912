/* The gate: every benchmark of a commit, each judged alone. See Gate in openapi.json. */
#pragma once

#include "server/judge/history.h"

enum {
    GATE_MAX_EXPLAINED = 5, /* benchmarks whose two profiles are read to explain them */
};

struct gate_query {
    const struct project *project;
    const char *commit;
    const char *base; /* or NULL */
    int64_t expect;
    bool strict;
    bool may_rerun; /* runs that were measured differently */
};

/* The verdict as it stands now. A commit with no jobs has no `benchmarks`. */
json_t *gate_judge(const struct gate_query *query, GError **error);

/* Gives the worst benchmarks that broke a rule their `explanation`. */
bool gate_explain(json_t *gate, GError **error);
