#include "collector/model/cases.h"

#include "collector/model/image.h"

void analysis_watch(struct analysis *analysis, bool on)
{
    analysis->watching = on;
}

bool analysis_is_watching(const struct analysis *analysis)
{
    return analysis->watching;
}

void image_watch_thread(struct image *image, bool on)
{
    if (image->simulator.thread)
        image->simulator.thread->watch = on ? WATCH_ON : WATCH_OFF;
}

void image_watch_alone(struct image *image)
{
    image->watched_alone = image->analysis->watches_one_image = true;
}

bool cases_admit_words(struct image *image)
{
    struct thread *thread = image->simulator.thread;
    const struct analysis *analysis = image->analysis;
    bool others = analysis->watching && (!analysis->watches_one_image || image->watched_alone);
    if (thread->watch == WATCH_AS_OTHERS ? !others : thread->watch == WATCH_OFF) {
        thread->missed_words = true;
        return false;
    }
    if (thread->missed_words) {
        call_stack_resume(&thread->call_stack);
        simulator_update_counting(&image->simulator);
    }
    thread->missed_words = false;
    thread->has_history = true;
    return true;
}

void image_forget(struct image *image)
{
    struct simulator *simulator = &image->simulator;
    image_flush_runs(image);
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, image->threads);
    for (void *thread; g_hash_table_iter_next(&threads, NULL, &thread);)
        thread_forget(thread, simulator->options);
}

void image_restart_contexts(struct image *image)
{
    image_flush_runs(image);
    call_stack_clear_suspended(&image->simulator.suspended);
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, image->threads);
    for (void *value; g_hash_table_iter_next(&threads, NULL, &value);) {
        struct thread *thread = value;
        int64_t stack_pointer = thread->call_stack.stack_pointer;
        call_stack_clear(&thread->call_stack);
        call_stack_init(&thread->call_stack, !*image->simulator.options->collect);
        thread->call_stack.stack_pointer = stack_pointer;
        thread->missed_words = true;
    }
}

void image_save_history(struct image *image)
{
    image_flush_runs(image);
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, image->threads);
    for (void *value; g_hash_table_iter_next(&threads, NULL, &value);) {
        struct thread *thread = value;
        struct thread **saved = thread == image->simulator.thread ? &image->saved : &thread->saved;
        g_clear_pointer(saved, thread_free);
        if (thread->has_history)
            *saved = thread_save(thread);
    }
}

void image_rewind(struct image *image)
{
    struct simulator *simulator = &image->simulator;
    image_zero(image);
    image_restart_contexts(image);
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, image->threads);
    for (void *value; g_hash_table_iter_next(&threads, NULL, &value);) {
        struct thread *thread = value;
        const struct thread *saved = thread == simulator->thread ? image->saved : thread->saved;
        if (saved)
            thread_restore(thread, saved);
        else
            thread_forget(thread, simulator->options);
    }
}

static void start_afresh(struct image *image)
{
    g_clear_pointer(&image->saved, thread_free);
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, image->threads);
    for (void *value; g_hash_table_iter_next(&threads, NULL, &value);) {
        struct thread *thread = value;
        g_clear_pointer(&thread->saved, thread_free);
        thread->watch = WATCH_AS_OTHERS;
    }
    image_rewind(image);
}

void analysis_open_case(struct analysis *analysis, const char *region)
{
    for (guint i = 0; i < analysis->images->len; i++)
        start_afresh(analysis->images->pdata[i]);
    g_free(analysis->open_region);
    analysis->open_region = g_strdup(region);
}

struct costs analysis_dump_case(struct analysis *analysis)
{
    const char *name = analysis->open_region;
    for (guint i = 0; i < analysis->images->len; i++)
        image_dump(analysis->images->pdata[i], name);
    const struct region_result *region = name ? totals_find_region(&analysis->totals, name) : NULL;
    return region ? region->tally.costs : (struct costs){0};
}
