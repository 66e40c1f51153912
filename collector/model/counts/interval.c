#include "collector/model/counts/interval.h"

#include <string.h>

#include "collector/model/base/self_stats.h"
#include "collector/model/counts/case_counts.h"
#include "collector/model/counts/series.h"

/* What a thread had counted in the interval when it ended, with its footprints filled in. */
struct ended_thread {
    uint32_t row;
    struct tally tally;
};

static void add_counts(uint64_t *sums, const uint64_t *parts, int count)
{
    for (int i = 0; i < count; i++)
        sums[i] += parts[i];
}

static void tally_add(struct tally *sum, const struct tally *part)
{
    costs_add(&sum->costs, &part->costs);
    add_counts(sum->evictions, part->evictions, LEVELS);
    add_counts(sum->capacity_misses, part->capacity_misses, CACHE_LEVELS);
    add_counts(sum->capacity_evictions, part->capacity_evictions, CACHE_LEVELS);
    add_counts(sum->footprint, part->footprint, GRAINS);
    for (int grain = 0; grain < GRAINS; grain++) {
        add_counts(sum->reuse[grain].bins, part->reuse[grain].bins, REUSE_BINS);
        sum->reuse[grain].cold += part->reuse[grain].cold;
    }
}

void interval_init(struct interval *interval, struct totals *totals, const struct block_table *code,
                   uint32_t process)
{
    *interval = (struct interval){
        .totals = totals,
        .code = code,
        .attribution.budget = &totals->pair_budget,
        .pending_blocks = g_array_new(false, false, sizeof(uint32_t)),
        .flushed_blocks = g_array_new(false, false, sizeof(uint32_t)),
        .ended_threads = g_array_new(false, false, sizeof(struct ended_thread)),
        .aside.attribution.budget = &totals->pair_budget,
        .aside.ended_threads = g_array_new(false, false, sizeof(struct ended_thread)),
    };
    for (int use = 0; use < SAMPLES; use++) {
        sampler_init(&interval->samplers[use], &totals->samples[use], process);
        sample_init(&interval->aside.samples[use], use);
    }
}

void interval_clear(struct interval *interval)
{
    attribution_clear(&interval->attribution);
    attribution_clear(&interval->aside.attribution);
    for (int use = 0; use < SAMPLES; use++) {
        sample_clear(&interval->samplers[use].sample);
        sample_clear(&interval->aside.samples[use]);
    }
    g_free(interval->runs);
    g_array_unref(interval->pending_blocks);
    g_array_unref(interval->flushed_blocks);
    g_array_unref(interval->ended_threads);
    footprint_clear(&interval->footprint);
    footprint_clear(&interval->earlier_footprint);
    flat_map_clear(&interval->region_footprints);
    g_array_unref(interval->aside.ended_threads);
    footprint_clear(&interval->aside.footprint);
}

void interval_start_thread(struct interval *interval, struct thread_counts *thread, uint32_t row)
{
    *thread = (struct thread_counts){.id = ++interval->last_id, .row = row, .link.data = thread};
    g_queue_push_tail_link(&interval->threads, &thread->link);
}

/* The thread's tally, with the units that are new to the thread as its footprints. */
static struct tally tally_of(const struct thread_counts *thread)
{
    struct tally tally = thread->tally;
    footprint_count_new(&thread->earlier_footprint, &thread->footprint, tally.footprint);
    return tally;
}

static void swap_thread(struct thread_counts *thread)
{
    SWAP(thread->tally, thread->tally_aside);
    SWAP(thread->footprint, thread->footprint_aside);
}

static void keep_ended(struct thread_counts *thread, GArray *all, struct footprint *footprint)
{
    struct ended_thread ended = {thread->row, tally_of(thread)};
    struct ended_thread *last =
        all->len ? &g_array_index(all, struct ended_thread, all->len - 1) : NULL;
    if (last && last->row == ended.row) /* past the limit on rows */
        tally_add(&last->tally, &ended.tally);
    else
        g_array_append_val(all, ended);

    footprint_merge(footprint, &thread->footprint);
    footprint_clear(&thread->footprint);
}

void interval_end_thread(struct interval *interval, struct thread_counts *thread)
{
    keep_ended(thread, interval->ended_threads, &interval->footprint);
    swap_thread(thread);
    if (thread->tally.costs.instructions)
        keep_ended(thread, interval->aside.ended_threads, &interval->aside.footprint);
    footprint_clear(&thread->earlier_footprint);
    g_queue_unlink(&interval->threads, &thread->link);
}

void interval_count_block(struct interval *interval, uint32_t id, uint64_t runs)
{
    RESERVE(interval->runs, interval->runs_capacity, id + 1);
    if (!interval->runs[id].pending)
        g_array_append_val(interval->pending_blocks, id);
    interval->runs[id].pending += runs;
}

void interval_flush_runs(struct interval *interval, struct thread_counts *thread)
{
    const struct block_table *code = interval->code;
    for (guint i = 0; i < interval->pending_blocks->len; i++) {
        uint32_t id = g_array_index(interval->pending_blocks, uint32_t, i);
        struct block_runs *runs = &interval->runs[id];
        uint32_t count = code->blocks[id].block->count;
        if (runs->marked_in != thread->id)
            footprint_mark(&thread->footprint, &code->units, code->blocks[id].fetches, count);
        else
            SELF_COUNT(footprint_marks_saved, 1);
        if (!runs->flushed)
            g_array_append_val(interval->flushed_blocks, id);
        thread->tally.costs.instructions += runs->pending * count;
        *runs = (struct block_runs){0, runs->flushed + runs->pending, thread->id};
    }
    g_array_set_size(interval->pending_blocks, 0);
}

void interval_attribute_runs(struct interval *interval)
{
    struct attribution *attribution = &interval->attribution;
    for (guint i = 0; i < interval->flushed_blocks->len; i++) {
        uint32_t id = g_array_index(interval->flushed_blocks, uint32_t, i);
        const struct block *block = interval->code->blocks[id].block;
        uint64_t runs = interval->runs[id].flushed;
        for (uint32_t j = 0; j < block->count; j++)
            attribution_add_instructions(&attribution->sites, block->instructions[j].site, runs);
        interval->runs[id].flushed = 0;
    }
    g_array_set_size(interval->flushed_blocks, 0);
}

void interval_forget_block(struct interval *interval, uint32_t id)
{
    if (id < interval->runs_capacity)
        interval->runs[id].marked_in = 0;
}

/* Sums the threads' tallies, leaving the footprints 0, and completes the interval's footprint. */
static struct tally sum_threads(struct interval *interval)
{
    struct tally sum = {0};
    for (const GList *link = interval->threads.head; link; link = link->next) {
        const struct thread_counts *thread = link->data;
        tally_add(&sum, &thread->tally);
        footprint_merge(&interval->footprint, &thread->footprint);
    }
    for (guint i = 0; i < interval->ended_threads->len; i++)
        tally_add(&sum, &g_array_index(interval->ended_threads, struct ended_thread, i).tally);
    memset(sum.footprint, 0, sizeof sum.footprint);
    return sum;
}

void interval_read(struct interval *interval, struct tally *tally)
{
    struct tally sum = sum_threads(interval);
    footprint_count_new(&interval->earlier_footprint, &interval->footprint, sum.footprint);
    tally_add(tally, &sum);
}

/* Adds the interval's sum to `tally`, whose units in this image so far are `footprint`. */
static void add_sum(const struct interval *interval, const struct tally *sum, struct tally *tally,
                    struct footprint *footprint)
{
    tally_add(tally, sum);
    footprint_count_new(footprint, &interval->footprint, tally->footprint);
    footprint_merge(footprint, &interval->footprint);
}

static void add_to_region(struct interval *interval, const struct tally *sum, const char *name)
{
    struct region_result *region = totals_region(interval->totals, name);
    if (!region)
        return;
    region->dumps++;
    tally_add(&region->tally, sum);
    footprint_merge_sparse(&interval->region_footprints, (uintptr_t)region->name,
                           &interval->footprint, region->tally.footprint);
    if (!interval->totals->keeps_cases)
        return;
    if (!region->counts)
        region->counts = case_counts_new();
    case_counts_add(region->counts, &interval->attribution);
    if (region->tally.footprint[GRAIN_LINE] > interval->totals->sampled_lines)
        case_counts_add_sample(region->counts, &interval->samplers[SAMPLE_PLACEMENT].sample);
}

static void add_to_thread_rows(struct interval *interval)
{
    struct thread_result *rows = (struct thread_result *)interval->totals->threads->data;
    for (const GList *link = interval->threads.head; link; link = link->next) {
        struct thread_counts *thread = link->data;
        struct tally tally = tally_of(thread);
        tally_add(&rows[thread->row].tally, &tally);
        footprint_merge(&thread->earlier_footprint, &thread->footprint);
    }
    for (guint i = 0; i < interval->ended_threads->len; i++) {
        const struct ended_thread *ended =
            &g_array_index(interval->ended_threads, struct ended_thread, i);
        tally_add(&rows[ended->row].tally, &ended->tally);
    }
}

void interval_flush(struct interval *interval, const char *region)
{
    struct tally sum = sum_threads(interval);
    add_sum(interval, &sum, &interval->totals->tally, &interval->earlier_footprint);
    interval_attribute_runs(interval);
    series_settle(&interval->attribution);
    if (region)
        add_to_region(interval, &sum, region);
    add_to_thread_rows(interval);
    attribution_merge(&interval->totals->attribution, &interval->attribution);
    for (int use = 0; use < SAMPLES; use++)
        if (use != SAMPLE_PLACEMENT || !interval->totals->keeps_cases)
            sample_merge(&interval->totals->samples[use], &interval->samplers[use].sample);
    interval_drop(interval);
}

void interval_drop(struct interval *interval)
{
    for (const GList *link = interval->threads.head; link; link = link->next) {
        struct thread_counts *thread = link->data;
        thread->tally = (struct tally){0};
        thread->id = ++interval->last_id;
        footprint_clear(&thread->footprint);
    }
    for (guint i = 0; i < interval->flushed_blocks->len; i++)
        interval->runs[g_array_index(interval->flushed_blocks, uint32_t, i)].flushed = 0;
    g_array_set_size(interval->flushed_blocks, 0);
    g_array_set_size(interval->ended_threads, 0);
    footprint_clear(&interval->footprint);
    attribution_clear(&interval->attribution);
    for (int use = 0; use < SAMPLES; use++)
        sampler_drop(&interval->samplers[use]);
    if (interval->totals->keeps_cases)
        sampler_rewind(&interval->samplers[SAMPLE_PLACEMENT]);
}

void interval_swap(struct interval *interval)
{
    interval_attribute_runs(interval);
    for (const GList *link = interval->threads.head; link; link = link->next) {
        struct thread_counts *thread = link->data;
        swap_thread(thread);
        thread->id = ++interval->last_id;
    }
    SWAP(interval->attribution, interval->aside.attribution);
    for (int use = 0; use < SAMPLES; use++)
        SWAP(interval->samplers[use].sample, interval->aside.samples[use]);
    SWAP(interval->ended_threads, interval->aside.ended_threads);
    SWAP(interval->footprint, interval->aside.footprint);
}
