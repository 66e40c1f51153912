/*
 * The capacity model's evictions, which come an instruction at a time and are far more than those
 * of lines. They are counted as series, and spelt out as pairs when there are too many of those.
 */
#pragma once

#include "collector/model/counts/attribution.h"

enum {
    SERIES_AT_ONCE = 512,
    SERIES_STRETCH = 32, /* a series ends where its incoming site is a multiple of this */
};

/* Evictions in a row, in which the ids of both sites count up. */
struct series {
    struct context evicted;
    struct context incoming;
    uint32_t length; /* at most series_room() */
};

static inline uint32_t series_room(struct context incoming)
{
    return SERIES_STRETCH - incoming.site % SERIES_STRETCH;
}

/* Takes up to SERIES_AT_ONCE. */
void series_add(struct attribution *attribution, enum level level, const struct series *series,
                size_t count);

/* Adds the pairs of one level's `series` to any attribution. */
void series_spell_out(const struct flat_map *seen, struct attribution *into, enum level level);

/* Moves the series to the pairs. Call it before those are merged or listed. */
void series_settle(struct attribution *attribution);
