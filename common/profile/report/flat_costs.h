/*
 * Splits a profile's costs so that each function's sum is exact, though the tree has folded some
 * contexts into their callers. Take those of every context first, and then of every function.
 */
#pragma once

#include "common/profile/report/formats.h"

/* What the contexts hold of each function. Free it with g_hash_table_unref(). */
GHashTable *flat_costs_new(void);

/* The context's costs, without those that were folded into it. */
void flat_costs_of_context(GHashTable *shown, const struct profile_context *context,
                           uint64_t costs[COSTS]);

/* The function's costs that no context holds. */
void flat_costs_left_over(GHashTable *shown, const struct profile_function *function,
                          uint64_t costs[COSTS]);
