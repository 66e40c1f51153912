/* Gathers from the store what judging needs, in a few queries however many are judged. */
#pragma once

#include "server/store/baselines.h"

/*
 * Carries out the searches, and gives a judgement for each, in their order. Call it with the
 * project's judging lock.
 */
GPtrArray *evidence_judge(const struct project *project, GArray *searches, GError **error);

/* The same by other rules than the project's. */
GPtrArray *evidence_judge_by(const struct project *project, const GArray *rules, GArray *searches,
                             GError **error);
