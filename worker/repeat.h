/* The profiles of a job's runs, and the choice of the median one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct repeat;

struct repeat *repeat_new(void);
void repeat_free(struct repeat *repeat);

/* Keeps one run's profile JSON. Fails with "bad_result" or "profile_limit". */
bool repeat_add(struct repeat *repeat, GBytes *profile, GError **error);

/*
 * The median run by L1i misses, then instructions (the lower of the two in the middle), with the
 * member `repeat` added. There must be a run. Each case of a suite is its own median run in the
 * same way, or its failure if it failed in any run. Fails with "profile_limit".
 */
GBytes *repeat_median(struct repeat *repeat, GError **error);

/* What the next run adds to `seed`. Runs that have a fixed schedule each get their own. */
unsigned repeat_next_seed_offset(const struct repeat *repeat);
