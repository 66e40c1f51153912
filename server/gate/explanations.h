/* Comparing stored profiles. Both functions fail with "no_profile". */
#pragma once

#include "server/compare/comparison.h"
#include "server/core/judgement.h"

/* compare_profiles() of two measurements' profiles. */
comparison *compare_measurements(measurement *const sides[SIDES], enum stat_id stat,
                                 size_t max_functions, GError **error);

/* Explains the judgement's main check. Gives NULL if no rule was broken against another job. */
bool explain_judgement(const judgement *judged, comparison **explanation, GError **error);

/* Whether that would give one. */
bool has_explanation(const judgement *judged);

/* Adds a reference to each explanation to the table, under its judgement. */
bool explain_judgements(const GPtrArray *judgements, GHashTable *explanations, GError **error);
