/*
 * The capacity model's evictions, which come an instruction at a time and are far more than those
 * of lines. They are booked as series. The first sighting of a series goes to the pairs at once, so
 * that pairs take their places in the table in the order that they arise. Its repeats are only
 * counted, until series_settle().
 */
#pragma once

#include "collector/model/counts/attribution.h"

enum {
    SERIES_AT_ONCE = 512,
};

/* Evictions in a row, in which the ids of both sites count up. */
struct series {
    struct context evicted;
    struct context incoming;
    uint32_t length; /* at most series_room() */
};

static inline uint32_t series_room(struct context incoming)
{
    return PAIR_FILTER_STRETCH - incoming.site % PAIR_FILTER_STRETCH;
}

/* Takes up to SERIES_AT_ONCE, and may change them. */
void series_add(struct attribution *attribution, enum level level, struct series *series,
                size_t count);

/* Adds the repeats to the pairs. Call it before those are read or merged. */
void series_settle(struct attribution *attribution);
