/*
 * Takes batches through the stages, on as many threads as there are spare cores, while the first
 * thread fills the next ones.
 *
 * Any thread may take any stage that no other is at. Whoever has to wait for a batch works on it,
 * so the load evens out by itself, short bursts wake no thread, and one core needs no hand-over.
 */
#pragma once

#include "collector/model/plain/stages.h"

struct stage_progress {
    uint64_t done; /* batches */
    bool busy;
    struct workbench *bench;
};

struct batch_queue {
    /* The inner loops read `filling`, so what other threads write is kept out of its line. */
    _Alignas(CACHE_LINE) struct batch *filling; /* the only member for others to read */
    char padding[CACHE_LINE - sizeof(struct batch *)];

    const struct options *options;
    struct batch *batches;
    unsigned batch_count;
    GThread *threads[STAGES];
    unsigned spare_cores;
    unsigned working; /* threads that are awake, or have been woken */
    unsigned wakeups; /* that no thread has taken yet */
    GMutex lock;
    GCond work_waits;
    GCond work_done;
    uint64_t submitted;
    struct stage_progress stages[STAGES];
    bool awaited; /* the filling thread sleeps */
    bool closing;
};

/* With one batch there are no other threads. */
struct batch_queue *batch_queue_new(const struct options *options, unsigned batch_count,
                                    unsigned cores);
void batch_queue_free(struct batch_queue *queue);

/* Hands over the batch that is filling, and puts an empty one in its place. */
void batch_queue_submit(struct batch_queue *queue);

/* Returns when every batch that was handed over has been through every stage. */
void batch_queue_wait(struct batch_queue *queue);
