/* An image's life: its threads, and the events that reach its simulator and its path cache. */
#include "collector/model/image.h"

#include "collector/model/base/self_stats.h"
#include "collector/model/cases.h"
#include "collector/model/path_cache/plan.h"
#include "common/util/error.h"

enum {
    MAX_LIVE_THREADS = 16384,
    MAX_LISTED_CALLS = 64,
    /* A path counts its runs in 32 bits. */
    MAX_PENDING_WORDS = 1 << 30,
};

static bool has_fast_paths(const struct analysis *analysis)
{
    return analysis->path_budget.bytes > 0;
}

struct image *image_start(struct analysis *analysis, const char *program)
{
    struct image *image = g_new(struct image, 1);
    *image = (struct image){
        .simulator = {.options = &analysis->options,
                      .tree = &analysis->tree,
                      .batches = analysis->batches},
        .analysis = analysis,
        .program = g_strdup(program),
        .process = analysis->images_started++,
        .threads = g_hash_table_new(NULL, NULL),
    };
    struct simulator *simulator = &image->simulator;
    block_table_init(&simulator->code,
                     has_fast_paths(analysis) ? STREAM_MAX_BLOCK_INSTRUCTIONS : 1);
    interval_init(&simulator->interval, &analysis->totals, &simulator->code, image->process);
    path_cache_init(&image->path_cache, simulator, &analysis->path_budget);
    markers_init(image);
    g_ptr_array_add(analysis->images, image);
    return image;
}

struct image *image_fork(struct image *parent, uint32_t thread)
{
    struct image *image = image_start(parent->analysis, parent->program);
    struct simulator *child = &image->simulator;
    block_table_inherit(&child->code, &parent->simulator.code);
    call_stack_copy_suspended(&child->suspended, &parent->simulator.suspended);

    image_switch_thread(image, thread, NULL);
    const struct thread *forking = parent->simulator.thread;
    if (forking) {
        call_stack_clear(&child->thread->call_stack);
        call_stack_copy(&child->thread->call_stack, &forking->call_stack);
    }
    markers_inherit(image, parent);
    simulator_update_counting(child);
    return image;
}

void image_flush_runs(struct image *image)
{
    struct simulator *simulator = &image->simulator;
    path_cache_flush_runs(&image->path_cache);
    if (simulator->thread)
        interval_flush_runs(&simulator->interval, &simulator->thread->counts);
    image->pending_words = 0;
}

static void end_thread(void *thread, void *interval)
{
    interval_end_thread(interval, &((struct thread *)thread)->counts);
    thread_free(thread);
}

void image_end(struct image *image)
{
    struct simulator *simulator = &image->simulator;
    markers_end_opening(image);
    if (image->analysis->options.suite)
        image_dump_case(image, image->analysis->open_region);
    else
        image_dump(image, NULL);
    path_cache_clear(&image->path_cache);
    g_autoptr(GList) threads = g_hash_table_get_values(image->threads);
    g_list_foreach(threads, end_thread, &simulator->interval);
    g_hash_table_unref(image->threads);
    g_clear_pointer(&image->saved, thread_free);
    interval_clear(&simulator->interval);
    call_stack_clear_suspended(&simulator->suspended);
    block_table_clear(&simulator->code);
    g_ptr_array_remove_fast(image->analysis->images, image);
    g_free(image->program);
    g_free(image);
}

bool image_describe(struct image *image, uint32_t id, const struct block_description *block,
                    GError **error)
{
    struct simulator *simulator = &image->simulator;
    struct block_table *code = &simulator->code;
    if (block_table_is_placed(code, id) && code->blocks[id].era == code->era) {
        image_flush_runs(image);
        interval_attribute_runs(&simulator->interval);
        path_cache_empty(&image->path_cache);
        code->era++;
    }
    interval_forget_block(&simulator->interval, id);
    if (!context_tree_has_room(simulator->tree)) {
        batch_queue_wait(simulator->batches);
        context_tree_make_room(simulator->tree);
    }
    return block_table_describe(code, simulator->tree, id, block, error);
}

static struct thread *start_thread(struct image *image, uint32_t number)
{
    struct thread *thread = thread_new(image->simulator.options);
    uint32_t row = totals_add_thread(&image->analysis->totals, image->process,
                                     image->threads_started++, image->program);
    interval_start_thread(&image->simulator.interval, &thread->counts, row);
    thread->collecting = image->markers.collects_at_start;
    g_hash_table_insert(image->threads, GUINT_TO_POINTER(number), thread);
    return thread;
}

bool image_switch_thread(struct image *image, uint32_t thread, GError **error)
{
    struct simulator *simulator = &image->simulator;
    struct thread *next = g_hash_table_lookup(image->threads, GUINT_TO_POINTER(thread));
    if (next && next == simulator->thread)
        return true;
    if (!next && g_hash_table_size(image->threads) == MAX_LIVE_THREADS)
        return fail(error, "bad_stream", "A process has more than %d threads at once.",
                    MAX_LIVE_THREADS);

    image_flush_runs(image);
    simulator->thread = next ? next : start_thread(image, thread);
    simulator_update_counting(simulator);
    return true;
}

void image_end_thread(struct image *image, uint32_t thread)
{
    struct thread *ending = g_hash_table_lookup(image->threads, GUINT_TO_POINTER(thread));
    if (!ending)
        return;
    if (ending == image->markers.opener)
        markers_end_opening(image);
    if (ending == image->simulator.thread) {
        image_flush_runs(image);
        image->simulator.thread = NULL;
    }
    g_hash_table_remove(image->threads, GUINT_TO_POINTER(thread));
    end_thread(ending, &image->simulator.interval);
}

static bool run_words(struct image *image, const uint32_t *words, size_t count, GError **error)
{
    if (has_fast_paths(image->analysis))
        return plan_run(&image->path_cache, words, count, error);
    for (size_t at = 0, taken; at < count; at += taken)
        if (!(taken = simulator_step(&image->simulator, words + at, count - at, error)))
            return false;
    return true;
}

bool image_run(struct image *image, const uint32_t *words, size_t count, GError **error)
{
    if (!count)
        return true;
    if (!image->simulator.thread)
        return fail(error, "bad_stream", "The probe's stream has blocks that no thread ran.");
    if (count > MAX_PENDING_WORDS)
        return fail(error, "bad_stream", "The probe sent more than %d words at once.",
                    MAX_PENDING_WORDS);
    if (!cases_admit_words(image))
        return true;
    if (image->pending_words > MAX_PENDING_WORDS)
        image_flush_runs(image);
    image->pending_words += count;
    SELF_COUNT(words, count);
    markers_note_words(image, words, count);

    image->simulator.unsampled = words;
    bool valid = run_words(image, words, count, error);
    simulator_sample(&image->simulator, words + count, image->simulator.counting);
    simulator_flush_accesses(&image->simulator); /* the batch may serve another image next */
    return valid;
}

void image_set_stack_pointer(struct image *image, uint64_t stack_pointer)
{
    if (image->simulator.thread)
        image->simulator.thread->call_stack.stack_pointer = (int64_t)stack_pointer;
}

void image_list_calls(const struct image *image, uint32_t thread, GArray *sites)
{
    const struct thread *found = g_hash_table_lookup(image->threads, GUINT_TO_POINTER(thread));
    if (!found || found->missed_words)
        return;
    const struct call_stack *stack = &found->call_stack;
    const struct context_tree *tree = image->simulator.tree;
    uint32_t site = stack->position.last.site;
    for (uint32_t depth = stack->depth; site < tree->site_count && sites->len < MAX_LISTED_CALLS;
         site = depth > 0 ? stack->frames[depth--].call.site : NO_SITE)
        g_array_append_val(sites, tree->sites[site]);
}

void image_set_paused(struct image *image, bool paused)
{
    image->simulator.paused = paused;
    if (image->simulator.thread)
        simulator_update_counting(&image->simulator);
}

void image_enter_signal(struct image *image, uint64_t stack_pointer)
{
    if (image->simulator.thread)
        call_stack_enter_signal(&image->simulator.thread->call_stack, (int64_t)stack_pointer);
}

void image_leave_signal(struct image *image, uint64_t stack_pointer)
{
    if (!image->simulator.thread)
        return;
    call_stack_leave_signal(&image->simulator.thread->call_stack, (int64_t)stack_pointer);
    simulator_update_counting(&image->simulator);
}
