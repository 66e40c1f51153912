/*
 * Steps in a series. The values are exact, so there is no measuring error to test against: a step
 * is a change between neighbours that is over 1%, stands out from the changes around it (which
 * placement or a noisy program causes), and is not undone by the very next value.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/profile/stats.h"

enum {
    STEP_NEIGHBOURS = 10, /* changes on each side that show the usual movement */
};

/* The amount that a step must also pass in the trend of a case, whose counts are often small. */
double steps_floor_for_case(enum stat_id stat);

/* Sets is_step[i] where values[i] is the first of a new level, more than `slight` from the last. */
void steps_find(const double *values, size_t count, double slight, bool *is_step);

/* Whether there could be a step up among values that are all within these bounds. */
bool steps_can_rise(double least, double most);
