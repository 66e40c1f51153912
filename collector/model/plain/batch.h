/*
 * What one thread has run, as lists of touches for the stages. It is all counted or all not. Once
 * it is handed over, nothing writes it, or the touches that it lists, until every stage is done.
 */
#pragma once

#include <string.h>

#include "collector/model/plain/thread.h"
#include "collector/model/plain/touches.h"

enum {
    /* No path or block adds more to the load than the rest of a batch. */
    BATCH_FULL = REUSE_BATCH / 2,
    BATCH_STEP_LOAD = BATCH_FULL / (STREAM_MAX_BLOCK_INSTRUCTIONS + 1), /* of one instruction */
    BATCH_LOCALS_BITS = 16,
    BATCH_LIST_SLACK = 16, /* entries past a list's end that may be written or read */
};

/* An entry has a group's address, and below that where its locals start in the batch's `locals`. */
struct touch_list {
    uint64_t entries[REUSE_BATCH + BATCH_LIST_SLACK];
};

enum {
    LIST_CODE_LINES = GRAINS, /* after those of the grains */
    LISTS,
};

/* The touches of an instruction that was stepped through, which no path holds. */
struct step {
    struct cached_touches lines, pages;
    struct touches atom, huge_pages;
    struct code_touches code_lines;
};

/* The groups of atoms before `end` ran when the image had this many splits. */
struct split_mark {
    uint32_t end;
    uint32_t splits;
};

/* Instructions that were counted in a scope, in this batch or before it. */
struct scope_charge {
    uint32_t scope;
    uint64_t instructions;
};

/* The page or huge page that the batch touched last. To touch it again changes no stack. */
struct last_page {
    uint32_t unit;
    uint32_t repeats; /* such touches that are in no list */
};

struct batch {
    /* These start at 0. */
    uint32_t load; /* no clock goes further, and no list is longer */
    uint32_t lengths[LISTS];
    uint32_t instructions; /* the weight of the atoms */
    uint32_t local_count, step_count, mark_count, charge_count, edge_count;
    struct last_page page, huge_page;
    bool ends_in_repeat; /* the list of pages does */

    /* These are set when it is handed over. */
    struct thread *thread;
    struct attribution *attribution; /* NULL if it is not counted */
    struct cost_array *charged;      /* the costs of scopes, even then */
    uint32_t unit_counts[LISTS];
    const struct line *lines;
    const struct split *splits;

    struct touch_list lists[LISTS];
    uint32_t locals[REUSE_BATCH];
    struct split_mark marks[REUSE_BATCH + 1];
    struct step steps[REUSE_BATCH / BATCH_STEP_LOAD];
    struct scope_charge charges[REUSE_BATCH];
    struct edge edges[REUSE_BATCH];
    struct batch_users users; /* only for the capacity model's pairs */
};

static inline void batch_empty(struct batch *batch)
{
    memset(batch, 0, offsetof(struct batch, thread));
    batch->users.first.count = batch->users.last.count = 0;
}

/* Lists `count` groups of `size` bytes each. Most paths have few, and then this has no branch. */
INLINED void batch_list(struct batch *batch, int list, const void *groups, size_t size,
                        unsigned count, uint32_t first_local)
{
    typedef uint64_t four_entries __attribute__((vector_size(32), aligned(8), may_alias));
    uint64_t *entry = batch->lists[list].entries + batch->lengths[list], *end = entry + count;
    uint64_t step = size << BATCH_LOCALS_BITS;
    four_entries next = ((uintptr_t)groups << BATCH_LOCALS_BITS | first_local) +
                        (four_entries){0, step, 2 * step, 3 * step};
    size_t at_once = list == GRAIN_INSTRUCTION ? 8 : 4;
    batch->lengths[list] += count;
    do {
        *(four_entries *)entry = next;
        if (at_once == 8)
            *(four_entries *)(entry + 4) = next + 4 * step;
        next += at_once * step;
        entry += at_once;
    } while (entry < end);
}

INLINED const void *batch_group(uint64_t entry)
{
    return (const void *)(uintptr_t)(entry >> BATCH_LOCALS_BITS);
}

INLINED const uint32_t *batch_locals(const struct batch *batch, uint64_t entry)
{
    return batch->locals + (uint16_t)entry;
}

INLINED void batch_charge(struct batch *batch, uint32_t scope, uint64_t instructions)
{
    batch->charges[batch->charge_count++] = (struct scope_charge){scope, instructions};
}

/* Counts the way from where a thread is to the block that starts at `site`. */
INLINED void batch_add_edge(struct batch *batch, const struct position *from, uint32_t site)
{
    batch->edges[batch->edge_count++] = (struct edge){from->last.site, site, from->last_end, 1};
}
