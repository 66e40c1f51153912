/*
 * One thread's set-associative, true-LRU cache; the iTLB is one with a single set.
 *
 * Each unit knows its way, so a hit is a test and two stores, and a set is searched only for a
 * victim. A set gets its ways on first use: hundreds of short threads must not cost an L3 each. A
 * lone set, which may be very large, gets them as it fills.
 */
#pragma once

#include "collector/model/code/units.h"

enum {
    CACHE_LANES = 8, /* stamps that are searched at once; a set's ways are padded to a multiple */
};

struct cache {
    /*
     * For each unit. Once it is evicted, minus the first way of its set, and 0 before its first
     * use. Unit 0 is scrap, and always has a way.
     */
    _Alignas(CACHE_LINE) int32_t *way_of;
    uint32_t *stamps;      /* for each way: the clock at its last use, or 0 while it is empty */
    struct context *users; /* for each way */
    uint32_t *unit_in;     /* for each way */
    uint32_t *first_way;   /* for each set; 0 before its first use */
    uint32_t clock;

    uint32_t set_count;
    uint32_t ways_per_set;
    uint32_t way_count;
    uint32_t unit_capacity, stamp_capacity, user_capacity, unit_in_capacity;
    uint32_t padding[CACHE_LANES]; /* all ones where a set's last lanes are no ways */
};

void cache_init(struct cache *cache, uint32_t sets, uint32_t ways);
void cache_copy(struct cache *copy, const struct cache *cache);
void cache_clear(struct cache *cache);

/* Makes room for this many units, and on the clock for a batch of accesses. */
void cache_prepare(struct cache *cache, uint32_t units);

static inline uint32_t cache_set_of(uint32_t sets, uint64_t number)
{
    return sets & (sets - 1) ? number % sets : number & (sets - 1);
}

/*
 * Makes a unit resident, and returns its way. That still names the last user of the unit that it
 * displaced, or NO_SITE, and the caller must stamp it. A lone set does not read `lines`.
 */
uint32_t cache_admit(struct cache *cache, uint32_t unit, const struct line *lines);
