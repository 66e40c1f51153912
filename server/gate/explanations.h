/* Comparing stored profiles. These fail as profile_load() does. */
#pragma once

#include "server/compare/comparison.h"
#include "server/core/judgement.h"

/* compare_profiles() of two measurements' profiles. The caller holds a reservation. */
comparison *compare_measurements(measurement *const sides[SIDES], enum stat_id stat,
                                 size_t max_functions, GError **error);

/*
 * Explains the judgement's main check. Gives NULL if no rule was broken against another job, or if
 * a profile has expired, which it then adds to the judgement's notes.
 */
bool explain_judgement(judgement *judged, comparison **explanation, GError **error);

/* Whether that would give one. */
bool has_explanation(const judgement *judged);

/* Adds a reference to each explanation to the table, under its judgement. */
bool explain_judgements(const GPtrArray *judgements, GHashTable *explanations, GError **error);
