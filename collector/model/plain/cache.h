/*
 * One thread's set-associative, true-LRU cache; the iTLB is one with a single set.
 *
 * Each unit knows its way, so a hit is a test and a store, and a set is searched only for a victim.
 * A set gets its ways on first use: hundreds of short threads must not cost an L3 each. A very
 * large iTLB gets them one at a time.
 */
#pragma once

#include "collector/model/base/compiler.h"
#include "collector/model/base/records.h"

struct way {
    uint64_t stamp; /* 0 while it is empty */
    struct context user;
};

struct cache {
    /* For each unit; 0 when it is not resident. Unit 0 is scrap, and always is. */
    _Alignas(CACHE_LINE) uint32_t *way_of;
    struct way *ways;
    uint32_t *first_way; /* for each set; 0 before its first use */
    uint32_t *unit_in;   /* for each way */
    uint64_t clock;

    uint32_t set_count;
    uint32_t ways_per_set;
    uint32_t way_count;
    uint32_t unit_capacity;
    uint32_t way_capacity;
    uint32_t unit_in_capacity;
};

void cache_init(struct cache *cache, uint32_t sets, uint32_t ways);
void cache_copy(struct cache *copy, const struct cache *cache);
void cache_clear(struct cache *cache);
void cache_reserve(struct cache *cache, uint32_t units);

static inline uint32_t cache_set_of(uint32_t sets, uint64_t number)
{
    return sets & (sets - 1) ? number % sets : number & (sets - 1);
}

/*
 * Makes a unit resident, and returns its way. That still names the last user of the unit that it
 * displaced, or NO_SITE, and the caller must stamp it. `number` is the unit's address in units.
 */
struct way *cache_admit(struct cache *cache, uint32_t unit, uint64_t number);
