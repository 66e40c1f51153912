/*
 * What a stretch of the stream does to the units of one grain. It touches each unit once, in the
 * order of first use, and leaves them in the order of last use.
 *
 * Touches come in groups of four, which the scrap unit 0 fills up. A stage takes one group after
 * another, whatever stretch each is from, and its clock goes on by the weight of the group's units.
 * A unit's place is where it ends up on that clock, counted from the clock's time at its group.
 * A local is one of the scopes that the stretch runs in.
 */
#pragma once

#include <emmintrin.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/model/base/compiler.h"

enum {
    GROUP = 4,
};

/* Atoms, or huge pages. */
struct touches {
    uint32_t units[GROUP];
    int16_t places[GROUP];
    uint16_t ends[GROUP]; /* the weight of the group's units up to and with each */
};

/* Lines or pages, with the contexts that may miss on each and that use it last. */
struct cached_touches {
    uint32_t units[GROUP];
    int16_t places[GROUP];
    uint8_t first_locals[GROUP];
    uint8_t last_locals[GROUP];
    uint32_t first_sites[GROUP];
    uint32_t last_sites[GROUP];
};

/* Code lines, with the contexts that may miss on each. Here the last one fills up the group. */
struct code_touches {
    uint32_t lines[GROUP];
    int16_t places[GROUP];
    uint8_t first_locals[GROUP];
    uint32_t count;
    uint32_t first_sites[GROUP];
};

INLINED size_t groups_of(size_t touches)
{
    return (touches + GROUP - 1) / GROUP;
}

/* How many of a group's units are not scrap. There is at least one. */
INLINED unsigned touches_count(const uint32_t units[GROUP])
{
    __m128i scrap = _mm_cmpeq_epi32(_mm_loadu_si128((const void *)units), _mm_setzero_si128());
    return __builtin_ctz(_mm_movemask_ps(_mm_castsi128_ps(scrap)) | 1 << GROUP);
}
