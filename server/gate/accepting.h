/* Accepting judgements. Each function gives the new acceptances, or fails with "nothing_to_accept".
 */
#pragma once

#include "server/core/project.h"
#include "server/store/acceptances.h"

/* One judgement, if it is a regression that the gate still goes by. Fails with "not_found" too. */
GPtrArray *accept_judgement(const struct project *project, int64_t id,
                            const struct acceptance_signature *signature, GError **error);

/* The same for several, each of which is given once: all of them, or none. */
GPtrArray *accept_judgements(const struct project *project, const GArray *ids,
                             const struct acceptance_signature *signature, GError **error);

struct accept_query {
    const struct project *project;
    const char *commit;
    const char *base;      /* as the gate was given it, or NULL */
    const char *benchmark; /* or NULL */
};

/*
 * Every regression of a commit and of its latest merge build, or the level of one benchmark there,
 * whatever its verdict, or every regression of one suite. Adds to `pending` a copy of the name of
 * each that has yet to be judged.
 */
GPtrArray *accept_commit(const struct accept_query *query,
                         const struct acceptance_signature *signature, GPtrArray *pending,
                         GError **error);
