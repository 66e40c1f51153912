/*
 * Puts one image's blocks into batches for the stages, one instruction at a time.
 *
 * This alone gives every count, and it is the reference that the path cache must equal. With the
 * path cache, it still runs what no path can: new code, and blocks that leave a frame without
 * returning from it.
 */
#pragma once

#include "collector/model/plain/batch_queue.h"

struct simulator {
    /* All images share these. */
    const struct options *options;
    struct context_tree *tree;
    struct batch_queue *batches;

    bool instrumenting;   /* Callgrind's switch for a process */
    bool collect_toggles; /* functions that match `collect` flip collection, and do not limit it */

    bool paused; /* by the collector: nothing counts, whatever the markers say */

    struct thread *thread;     /* the current one, or NULL */
    bool counting;             /* whether that thread's instructions count now */
    const uint32_t *unsampled; /* the first of the words at hand that the samples have not seen */
    size_t unsampled_blocks;   /* how many have run since */
    struct block_table code;
    struct suspended_stacks suspended;
    struct interval interval;
};

/* Runs the block at `words`. Returns how many words it took, or 0 on failure. */
size_t simulator_step(struct simulator *simulator, const uint32_t *words, size_t count,
                      GError **error);

/* Starts or stops counting, if the current thread's markers or call stack ask for that. There must
 * be such a thread. */
void simulator_update_counting(struct simulator *simulator);

/*
 * Hands the batch of accesses to the stages, which move their counts into the interval. The
 * interval is then not to be read or changed before batch_queue_wait().
 */
void simulator_flush_accesses(struct simulator *simulator);

/* Offers the words from `unsampled` up to `end` to the samples. */
void simulator_sample(struct simulator *simulator, const uint32_t *end, bool counted);

/* Whether batches must say who used each instruction, for the capacity model's pairs. */
static inline bool simulator_needs_users(const struct simulator *simulator)
{
    return simulator->options->capacity_pairs && simulator->options->cct;
}

/* Gives the units of a block that has not run yet their ids. */
bool simulator_place(struct simulator *simulator, uint32_t id, GError **error);

/* The block, ready to run, or NULL. */
static inline const struct placed_block *simulator_block(struct simulator *simulator, uint32_t id,
                                                         GError **error)
{
    if (!block_table_is_placed(&simulator->code, id) && !simulator_place(simulator, id, error))
        return NULL;
    simulator->code.blocks[id].era = simulator->code.era;
    return &simulator->code.blocks[id];
}
