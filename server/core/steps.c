#include "server/core/steps.h"

#include <math.h>
#include <stdlib.h>

#include "server/core/change.h"

enum {
    LEAST_PERCENT = 1,
    LEAST_OF_WARM_ITERATION = 2, /* a mean, of nine by default */
    LEAST_NEIGHBOURS = 5,        /* fewer say nothing of it */
    STANDS_OUT = 5,              /* times their median: over 3 deviations of a normal noise */
};

static double percent_between(double before, double after)
{
    return fabs(change_percent((struct change){before, after}));
}

static int descending(const void *left, const void *right)
{
    return largest_first(*(const double *)left, *(const double *)right);
}

/* The percentage that the change into values[at] must pass. */
static double threshold_at(const double *values, size_t count, size_t at)
{
    double changes[2 * STEP_NEIGHBOURS];
    size_t found = 0;
    for (size_t i = at > STEP_NEIGHBOURS ? at - STEP_NEIGHBOURS : 1;
         i <= at + STEP_NEIGHBOURS && i < count; i++)
        if (i != at)
            changes[found++] = percent_between(values[i - 1], values[i]);
    if (found < LEAST_NEIGHBOURS)
        return LEAST_PERCENT;
    qsort(changes, found, sizeof *changes, descending);
    return fmax(LEAST_PERCENT, STANDS_OUT * changes[found / 2]);
}

bool steps_can_rise(double least, double most)
{
    return percent_between(least, most) > LEAST_PERCENT;
}

double steps_floor_for_case(enum stat_id stat)
{
    const struct iteration_stat *row = stat_by_iteration(stat);
    return !row ? 0 : stat == row->warm ? LEAST_OF_WARM_ITERATION : CASE_SLIGHT_AMOUNT;
}

void steps_find(const double *values, size_t count, double slight, bool *is_step)
{
    for (size_t i = 1; i < count; i++) {
        double change = percent_between(values[i - 1], values[i]);
        if (change <= LEAST_PERCENT || fabs(values[i] - values[i - 1]) <= slight)
            continue;
        double threshold = threshold_at(values, count, i);
        if (change <= threshold)
            continue;
        if (i + 1 < count && (percent_between(values[i - 1], values[i + 1]) <= threshold ||
                              fabs(values[i + 1] - values[i - 1]) <= slight))
            i++; /* a spike, whose way back is no step either */
        else
            is_step[i] = true;
    }
}
