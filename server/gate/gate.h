/* The gate: every benchmark of a commit, each judged alone. */
#pragma once

#include "server/core/judgement.h"
#include "server/core/project.h"
#include "server/gate/explanations.h"
#include "server/gate/gaps.h"

enum {
    GATE_MAX_EXPECTED = 10000,
    GATE_MAX_EXPLAINED = 5, /* benchmarks whose two profiles are read to explain them */
    GATE_MAX_EXPLAINED_CASES =
        500, /* besides; a suite's cases all fit in the size of one profile */
};

struct gate_query {
    const struct project *project;
    const char *commit;
    const char *base;        /* or NULL */
    const char *merged_into; /* picks one of the commit's merge builds, or is NULL */
    int64_t expect;
    bool strict;
    bool may_rerun; /* jobs that were measured differently */
};

typedef struct gate {
    const struct project *project;
    char *commit;
    const measurement *newest; /* of its newest job, or NULL */
    const char *branch;        /* of that */
    char *base, *merged_into;  /* as they were asked for, or NULL */
    int64_t expect;            /* as it was asked for, if jobs are still to come; else 0 */
    bool strict;

    enum verdict verdict;
    char *summary;
    GPtrArray *judgements;    /* the worst first; none if the commit has no jobs */
    GHashTable *explanations; /* by judgement */
    gaps *gaps;
    int64_t awaited_job; /* the latest job that it is pending for, or 0 */
} gate;

/*
 * Whether jobs of the commit have yet to come or to end, and if so the latest that has yet to end,
 * or 0. It judges nothing, and so costs little enough to be asked often.
 */
bool gate_check_jobs(const struct gate_query *query, bool *complete, int64_t *awaited_job,
                     GError **error);

/* The verdict as it stands now. */
gate *gate_judge(const struct gate_query *query, GError **error);

/* Explains the worst of the benchmarks that broke a rule. */
bool gate_explain(gate *self, GError **error);

/* The commit's message, from any of its jobs that was given one; or NULL. */
static inline const char *gate_message(const gate *self)
{
    const char *message = self->newest->message;
    for (guint i = 0; !message && i < self->judgements->len; i++) {
        const measurement *judged = ((judgement *)self->judgements->pdata[i])->judged;
        message = judged ? judged->message : NULL;
    }
    return message;
}

/* Borrowed from the gate, or NULL. */
static inline const comparison *gate_explanation(const gate *self, const judgement *judged)
{
    return g_hash_table_lookup(self->explanations, judged);
}

void gate_free(gate *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gate, gate_free)
