/* Accesses of one thread that wait to be resolved, all counted or all not. */
#pragma once

#include "collector/model/plain/thread.h"

enum {
    /* No path or block adds more to the load than the rest of a batch. */
    BATCH_FULL = REUSE_BATCH / 2,
};

struct miss_queue {
    uint32_t count;
    struct miss misses[REUSE_BATCH];
};

/* Instructions that were counted in a scope, in this batch or before it. */
struct scope_charge {
    uint32_t scope;
    uint64_t instructions;
};

struct batch {
    struct thread *thread;
    struct attribution *attribution;
    bool counted;
    struct tally uncounted; /* takes the counts of a batch that is not counted; never read */

    uint32_t load; /* no clock has gone further, and no queue is longer */
    uint32_t charge_count;
    uint32_t edge_count;
    uint32_t code_miss_count;
    struct access_queue accesses[GRAINS];
    struct miss_queue l1i;
    struct miss_queue itlb;
    struct context code_misses[REUSE_BATCH];
    struct scope_charge charges[REUSE_BATCH];
    struct edge edges[REUSE_BATCH];
    struct batch_users users; /* only for the capacity model's pairs */
};

/*
 * Resolves the batch and empties it. Of its thread, this uses only the holes of the stacks, L2, L3,
 * the capacity model and the tally, and of its attribution only the costs, pairs and edges, so the
 * next batches can fill meanwhile.
 */
void batch_resolve(struct batch *batch, const struct options *options);

INLINED void batch_charge(struct batch *batch, uint32_t scope, uint64_t instructions)
{
    batch->charges[batch->charge_count++] = (struct scope_charge){scope, instructions};
}

INLINED void batch_add_code_miss(struct batch *batch, struct context incoming)
{
    batch->code_misses[batch->code_miss_count++] = incoming;
}

/* Counts the way from where a thread is to the block that starts at `site`. */
INLINED void batch_add_edge(struct batch *batch, const struct position *from, uint32_t site)
{
    batch->edges[batch->edge_count++] = (struct edge){from->last.site, site, from->last_end, 1};
}
