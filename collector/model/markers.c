#include "collector/model/markers.h"

#include "collector/model/cases.h"
#include "collector/model/image.h"

enum {
    /* Two markers in a row are this close, even through a function and without optimisation. */
    ADJACENT_INSTRUCTIONS = 32,
};

void markers_init(struct image *image)
{
    const struct options *options = &image->analysis->options;
    bool told = options->instr_at_start != SWITCH_NOT_GIVEN;
    bool opens = !told && (options->suite || !options->collect_at_start);
    image->simulator.instrumenting = options->instr_at_start != SWITCH_OFF;
    image->simulator.collect_toggles = told && *options->collect;
    image->markers = (struct markers){
        .collects_at_start = options->collect_at_start && !image->simulator.collect_toggles,
        .opening = opens ? OPENING_AWAITED : OPENING_SETTLED,
    };
    image->markers.awaits_case =
        options->suite && !(image->simulator.instrumenting && image->markers.collects_at_start);
}

void markers_inherit(struct image *child, const struct image *parent)
{
    const struct thread *forking = parent->simulator.thread;
    struct markers *markers = &child->markers;
    *markers = parent->markers;
    if (markers->opener && markers->opener != forking)
        markers->opening = OPENING_SETTLED;
    markers->opener = forking && markers->opener == forking ? child->simulator.thread : NULL;
    child->simulator.instrumenting = parent->simulator.instrumenting;
    child->simulator.thread->collecting =
        forking ? forking->collecting : markers->collects_at_start;
}

static bool follows_marker(const struct markers *markers)
{
    return markers->since_marker <= ADJACENT_INSTRUCTIONS;
}

void markers_note_words(struct image *image, const uint32_t *words, size_t count)
{
    struct markers *markers = &image->markers;
    if (markers->opener != image->simulator.thread)
        return;
    for (size_t i = 0; i < count && follows_marker(markers); i++) {
        const struct block *block =
            block_table_find(&image->simulator.code, ((const volatile uint32_t *)words)[i]);
        if (block)
            markers->since_marker += block->count;
    }
}

static void update_counting(struct image *image)
{
    if (image->simulator.thread)
        simulator_update_counting(&image->simulator);
}

static void swap_readings(struct image *image)
{
    image_flush_runs(image);
    interval_swap(&image->simulator.interval);
}

static void drop_other_reading(struct image *image)
{
    swap_readings(image);
    interval_drop(&image->simulator.interval);
    swap_readings(image);
}

/* Ends the opening. `closing` says that a stop or a dump does, and not the end of its thread. */
static void settle(struct image *image, bool closing)
{
    struct markers *markers = &image->markers;
    if (markers->opening == OPENING_IN_DOUBT) {
        markers->starter_toggles = markers->counting_both || !closing || follows_marker(markers);
        if (markers->starter_toggles != markers->counting_both) {
            swap_readings(image);
            markers->opener->collecting = false;
            update_counting(image);
        }
        drop_other_reading(image);
    }
    if (markers->opener)
        markers->opening = OPENING_SETTLED;
    markers->opener = NULL;
}

void markers_end_opening(struct image *image)
{
    settle(image, false);
}

static void begin_awaited_case(struct image *image)
{
    if (image->markers.awaits_case)
        image_forget(image);
    image->markers.awaits_case = false;
}

static void change_instrumentation(struct image *image, bool on)
{
    struct simulator *simulator = &image->simulator;
    if (on)
        begin_awaited_case(image);
    simulator->instrumenting = on;
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, image->threads);
    for (void *thread; g_hash_table_iter_next(&threads, NULL, &thread);)
        ((struct thread *)thread)->collecting = image->markers.collects_at_start;
    if (image->markers.starter_toggles && simulator->thread)
        simulator->thread->collecting = false;
    update_counting(image);
}

/* The first start shows that the program expected instrumentation to be off. */
static void begin_opening(struct image *image)
{
    struct markers *markers = &image->markers;
    if (image->analysis->options.suite && markers->collects_at_start) {
        image_zero(image);
        markers->awaits_case = true;
    }
    markers->collects_at_start = true;
    markers->opener = markers->toggled ? NULL : image->simulator.thread;
    markers->opening = markers->opener ? OPENING_STARTED : OPENING_SETTLED;
    change_instrumentation(image, true);
}

void image_set_instrumentation(struct image *image, bool on)
{
    struct markers *markers = &image->markers;
    /* A program that was counting, and stops before it ever starts, expected just that. */
    if (!on && markers->opening == OPENING_AWAITED && markers->collects_at_start)
        markers->opening = OPENING_SETTLED;
    if (!on)
        settle(image, true);
    if (on && markers->opening == OPENING_AWAITED)
        begin_opening(image);
    else if (on != image->simulator.instrumenting)
        change_instrumentation(image, on);
}

void image_toggle_collection(struct image *image)
{
    struct markers *markers = &image->markers;
    struct thread *thread = image->simulator.thread;
    if (!thread)
        return;
    markers->toggled = true;
    if (thread == markers->opener && markers->opening == OPENING_STARTED &&
        !follows_marker(markers))
        settle(image, false);

    if (thread == markers->opener) {
        swap_readings(image);
        markers->opening = OPENING_IN_DOUBT;
        markers->counting_both = !markers->counting_both;
        markers->since_marker = 0;
    } else {
        if (image->simulator.instrumenting && !thread->collecting)
            begin_awaited_case(image);
        thread->collecting = !thread->collecting;
        update_counting(image);
    }
}

void image_zero(struct image *image)
{
    image_flush_runs(image);
    interval_drop(&image->simulator.interval);
    if (image->markers.opening == OPENING_IN_DOUBT)
        drop_other_reading(image);
}

void image_dump(struct image *image, const char *region)
{
    settle(image, true);
    image_flush_runs(image);
    interval_flush(&image->simulator.interval, region);
}

void image_dump_case(struct image *image, const char *region)
{
    settle(image, true);
    if (region)
        image_dump(image, region);
    else
        image_zero(image);
}

void image_await_case(struct image *image)
{
    const struct simulator *simulator = &image->simulator;
    if (simulator->instrumenting)
        image_forget(image);
    image->markers.awaits_case =
        !simulator->instrumenting || !simulator->thread || !simulator->thread->collecting;
}
