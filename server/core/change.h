/* One figure before and after. */
#pragma once

/* The two sides of a comparison, as indexes. */
enum side {
    BASE,
    HEAD,
    SIDES,
};

enum {
    /* Most cases of a suite have few misses. A count of one that moves no further is unchanged. */
    CASE_SLIGHT_AMOUNT = 16,
};

struct change {
    double base, head;
};

static inline double change_amount(struct change change)
{
    return change.head - change.base;
}

/* As a percentage of the base. A rise from 0 is infinite. */
static inline double change_percent(struct change change)
{
    return change.head == change.base ? 0 : 100 * change_amount(change) / change.base;
}

/* For sorting figures from the largest down. */
static inline int largest_first(double left, double right)
{
    return (left < right) - (left > right);
}
