/* One thread's stacks and caches, and what it has counted. */
#pragma once

#include "collector/model/counts/interval.h"
#include "collector/model/plain/cache.h"
#include "collector/model/plain/call_stack.h"
#include "collector/model/plain/capacity_model.h"
#include "collector/model/plain/code_cache.h"
#include "collector/model/plain/reuse_stack.h"
#include "common/profile/options.h"

/* Whether a thread's instructions enter the model at all. */
enum watch {
    WATCH_AS_OTHERS,
    WATCH_ON,
    WATCH_OFF,
};

struct thread {
    struct reuse_stack stacks[GRAINS];
    struct cache caches[LEVELS];
    struct code_cache code_cache;
    struct thread_counts counts;
    struct capacity_model capacity;
    struct call_stack call_stack;

    enum watch watch;
    bool missed_words; /* it has run unwatched since the model last saw it */
    bool has_history;  /* its stacks and caches are not empty */
    uint32_t splits_followed;
    bool collecting;      /* Callgrind's switch for a thread */
    struct thread *saved; /* from thread_save(), or NULL */
};

/* Its `counts` are for interval_start_thread() and interval_end_thread() to set up and free. */
struct thread *thread_new(const struct options *options);
void thread_free(struct thread *thread);

/* Empties its stacks and caches. */
void thread_forget(struct thread *thread, const struct options *options);

/* A copy of its stacks and caches alone, for thread_free(). */
struct thread *thread_save(const struct thread *thread);

/* Gives it a copy of those. */
void thread_restore(struct thread *thread, const struct thread *saved);
