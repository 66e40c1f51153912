#include "collector/model/plain/thread.h"

static void init_history(struct thread *thread, const struct options *options)
{
    for (int grain = 0; grain < GRAINS; grain++)
        reuse_stack_init(&thread->stacks[grain]);
    for (int level = 0; level < CACHE_LEVELS; level++) {
        const struct geometry *geometry = &options->caches[level];
        cache_init(&thread->caches[level], geometry->bytes / LINE_BYTES / geometry->ways,
                   geometry->ways);
    }
    cache_init(&thread->caches[LEVEL_ITLB], 1, options->capacities[LEVEL_ITLB]);
    code_cache_init(&thread->code_cache, options->caches[LEVEL_L1I].bytes / LINE_BYTES);
    thread->capacity = (struct capacity_model){0};
    thread->splits_followed = 0;
    thread->has_history = false;
}

static void clear_history(struct thread *thread)
{
    for (int grain = 0; grain < GRAINS; grain++)
        reuse_stack_clear(&thread->stacks[grain]);
    for (int level = 0; level < LEVELS; level++)
        cache_clear(&thread->caches[level]);
    code_cache_clear(&thread->code_cache);
    capacity_model_clear(&thread->capacity);
}

static void copy_history(struct thread *copy, const struct thread *thread)
{
    for (int grain = 0; grain < GRAINS; grain++)
        reuse_stack_copy(&copy->stacks[grain], &thread->stacks[grain]);
    for (int level = 0; level < LEVELS; level++)
        cache_copy(&copy->caches[level], &thread->caches[level]);
    code_cache_copy(&copy->code_cache, &thread->code_cache);
    capacity_model_copy(&copy->capacity, &thread->capacity);
    copy->splits_followed = thread->splits_followed;
    copy->has_history = thread->has_history;
}

struct thread *thread_new(const struct options *options)
{
    struct thread *thread = g_aligned_alloc0(1, sizeof *thread, CACHE_LINE);
    init_history(thread, options);
    call_stack_init(&thread->call_stack, !*options->collect);
    return thread;
}

void thread_free(struct thread *thread)
{
    clear_history(thread);
    call_stack_clear(&thread->call_stack);
    g_clear_pointer(&thread->saved, thread_free);
    g_aligned_free(thread);
}

void thread_forget(struct thread *thread, const struct options *options)
{
    if (!thread->has_history)
        return;
    clear_history(thread);
    init_history(thread, options);
}

struct thread *thread_save(const struct thread *thread)
{
    struct thread *saved = g_aligned_alloc0(1, sizeof *saved, CACHE_LINE);
    copy_history(saved, thread);
    return saved;
}

void thread_restore(struct thread *thread, const struct thread *saved)
{
    clear_history(thread);
    copy_history(thread, saved);
}
