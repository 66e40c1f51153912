/*
 * One thread's LRU stack at one grain.
 *
 * Every access takes the next position on a clock, and leaves a hole at the position that its unit
 * had before. Its distance is the number of positions since that one, less the holes among them.
 * A unit may weigh several positions: that is an atom, instructions that always run together.
 *
 * Accesses whose old positions are as consecutive as their new ones form a streak, and all have the
 * same distance. So an access only swaps its stamp and queues the old one. reuse_stack_resolve()
 * then finds the streaks, and does one query and one update for each.
 */
#pragma once

#include <stdbool.h>

#include "collector/model/base/compiler.h"
#include "common/profile/tally.h"

enum {
    /* A queue must be resolved before its clock has gone this far. */
    REUSE_BATCH = 16384,
    /* Above any unit's weight, so that no access looks like the sequel of a cold one. */
    REUSE_FIRST_POSITION = 1024,
};
#define REUSE_COLD UINT32_MAX

/* With room to write and to read past the last access. */
struct access_queue {
    uint32_t count;
    uint32_t end;                    /* the clock after the last access */
    uint32_t old[REUSE_BATCH + 128]; /* 0 for a first access */
    uint32_t now[REUSE_BATCH + 128]; /* only where units are weighted */
    uint64_t streak_starts[REUSE_BATCH / 64 + 1];
};

/* The holes, in sums over words of 64 positions, groups of 16 words, and sections of 16 groups. */
struct holes {
    _Alignas(CACHE_LINE) uint64_t *words;
    uint16_t *from_word;        /* in this word and the rest of its group */
    uint16_t *later_in_section; /* in the rest of this group's section */
    uint32_t *up_to_section;    /* in this section and all before */
    uint32_t sections;          /* those that the clock has reached */
    uint32_t live;              /* the weight of all units seen */
};

struct reuse_stack {
    _Alignas(CACHE_LINE)
        uint32_t *stamps; /* each unit's position, 0 before its first access; unit 0 is scrap */
    uint32_t unit_capacity;
    uint32_t now;
    uint32_t window; /* once the clock is here, the next batch needs a compaction first */
    struct holes holes;
};

struct streak {
    uint32_t old, now; /* as its first access has them in the queue */
    uint32_t distance;
};

/* A streak ends at the `now` of the next, and there is one more for that. */
struct streak_list {
    uint32_t count;
    struct streak streaks[REUSE_BATCH + 1];
};

/* Where resolved streaks are counted. Only instructions are weighted, and have `capacities`. */
struct reuse_sink {
    struct histogram *histogram;
    const uint32_t *capacities;
    uint64_t *capacity_misses;
    uint64_t *capacity_evictions;
    struct streak_list *streaks; /* takes those of instructions, unless it is NULL */
};

void reuse_stack_init(struct reuse_stack *stack);
void reuse_stack_copy(struct reuse_stack *copy, const struct reuse_stack *stack);
void reuse_stack_clear(struct reuse_stack *stack);
void reuse_stack_reserve(struct reuse_stack *stack, uint32_t units);

/* `tail` is what follows the first `length` positions of `head`. */
void reuse_stack_split(struct reuse_stack *stack, uint32_t head, uint32_t tail, uint32_t length);

/* Counts the queue's accesses and empties it. */
void reuse_stack_resolve(struct holes *holes, struct access_queue *queue,
                         const struct reuse_sink *sink);

INLINED bool reuse_stack_is_full(const struct reuse_stack *stack)
{
    return stack->now >= stack->window;
}

/* Closes up the holes. Every access must be resolved. */
void reuse_stack_compact(struct reuse_stack *stack);

/* The distance of an access that has just been resolved, or REUSE_COLD. */
INLINED uint32_t reuse_stack_distance(const struct access_queue *queue, uint32_t index)
{
    uint32_t word = index / 64;
    uint64_t starts = queue->streak_starts[word] & UINT64_MAX >> (63 - index % 64);
    while (!starts)
        starts = queue->streak_starts[--word];
    return queue->old[word * 64 + 63 - __builtin_clzll(starts)];
}

/* Limits on code keep every distance far below 2^31, so the last bin needs no test. */
INLINED unsigned reuse_stack_bin(uint32_t distance)
{
    return 31 - __builtin_clz(2 * distance + 1);
}
