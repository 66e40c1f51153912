#include "collector/model/counts/sample.h"

#include <string.h>

#include "collector/model/code/block_table.h"
#include "common/util/sorting.h"

static const struct shape {
    uint32_t window_blocks;
    uint32_t windows;
    uint32_t growth;     /* a longer run can afford more windows: this many times doublings^2 */
    uint32_t gap_blocks; /* how many are kept after counting stops */
} shapes[SAMPLES] = {
    [SAMPLE_PLACEMENT] = {.window_blocks = 8192, .windows = 12, .growth = 2, .gap_blocks = 2048},
    [SAMPLE_ORDER] = {.window_blocks = SAMPLE_WINDOW_BLOCKS, .windows = SAMPLE_MAX_WINDOWS},
};

void sample_init(struct sample *sample, enum sample_use use)
{
    *sample = (struct sample){
        .use = use,
        .blocks = g_array_new(false, false, sizeof(struct sampled_block)),
        .windows = g_array_new(false, false, sizeof(struct sampled_window)),
    };
}

void sample_clear(struct sample *sample)
{
    g_array_unref(sample->blocks);
    g_array_unref(sample->windows);
}

static bool keeps(const struct sample *sample, uint64_t window)
{
    return window % (UINT64_C(1) << sample->doublings) == 0;
}

/* Adds room for `count` blocks of a window, and returns it. */
static struct sampled_block *extend(struct sample *sample, uint32_t process, uint64_t number,
                                    uint32_t count)
{
    GArray *windows = sample->windows;
    uint32_t start = sample->blocks->len;
    struct sampled_window *last =
        windows->len ? &g_array_index(windows, struct sampled_window, windows->len - 1) : NULL;
    if (last && last->process == process && last->number == number)
        last->count += count;
    else
        g_array_append_vals(windows, &(struct sampled_window){process, number, start, count}, 1);
    return &g_array_index(g_array_set_size(sample->blocks, start + count), struct sampled_block,
                          start);
}

static void copy_windows(struct sample *whole, const struct sample *part)
{
    for (guint i = 0; i < part->windows->len; i++) {
        const struct sampled_window *window =
            &g_array_index(part->windows, struct sampled_window, i);
        if (keeps(whole, window->number))
            memcpy(extend(whole, window->process, window->number, window->count),
                   &g_array_index(part->blocks, struct sampled_block, window->start),
                   window->count * sizeof(struct sampled_block));
    }
}

static void rebuild(struct sample *sample, unsigned doublings)
{
    struct sample old = *sample;
    sample_init(sample, old.use);
    sample->doublings = doublings;
    sample->counted = old.counted;
    copy_windows(sample, &old);
    sample_clear(&old);
}

static void keep_within_limit(struct sample *sample)
{
    const struct shape *shape = &shapes[sample->use];
    while (sample->blocks->len >
           (shape->windows + shape->growth * sample->doublings * sample->doublings) *
               shape->window_blocks)
        rebuild(sample, sample->doublings + 1);
}

void sample_merge(struct sample *whole, const struct sample *part)
{
    if (part->doublings > whole->doublings)
        rebuild(whole, part->doublings);
    copy_windows(whole, part);
    whole->counted += part->counted;
    keep_within_limit(whole);
}

void sample_append(struct sample *whole, struct sample *part, uint64_t *next)
{
    uint64_t stride = UINT64_C(1) << part->doublings;
    uint64_t first = (*next + stride - 1) / stride * stride;
    for (guint i = 0; i < part->windows->len; i++) {
        struct sampled_window *window = &g_array_index(part->windows, struct sampled_window, i);
        window->number += first;
        *next = window->number + stride;
    }
    sample_merge(whole, part);
}

static int compare_windows(const void *left, const void *right)
{
    const struct sampled_window *a = left, *b = right;
    return a->process != b->process ? ORDER(a->process, b->process) : ORDER(a->start, b->start);
}

void sample_sort(struct sample *sample)
{
    g_array_sort(sample->windows, compare_windows);
    rebuild(sample, sample->doublings);
}

void sampler_init(struct sampler *sampler, const struct sample *totals, uint32_t process)
{
    /* Numbers start apart, so that of many short processes some are kept and the rest are not. */
    *sampler = (struct sampler){.totals = totals,
                                .process = process,
                                .position = (uint64_t)process * shapes[totals->use].window_blocks};
    sample_init(&sampler->sample, totals->use);
    sampler_drop(sampler);
}

void sampler_drop(struct sampler *sampler)
{
    g_array_set_size(sampler->sample.blocks, 0);
    g_array_set_size(sampler->sample.windows, 0);
    sampler->sample.counted = 0;
    sampler->sample.doublings = sampler->totals->doublings;
}

void sampler_rewind(struct sampler *sampler)
{
    sampler->position = sampler->gap_left = 0;
}

/* The inner loop has a fixed length, to be vectorised. */
static size_t count_blocks(const uint32_t *words, size_t count)
{
    enum {
        STRIDE = 64
    };
    uint32_t payloads = 0;
    size_t at = 0;
    for (; at + STRIDE <= count; at += STRIDE)
        for (size_t i = 0; i < STRIDE; i++)
            payloads += words[at + i] >> STREAM_PAYLOAD_BITS;
    for (; at < count; at++)
        payloads += words[at] >> STREAM_PAYLOAD_BITS;
    return count - payloads;
}

/* The program can change a word after it has run, so there may be other than `blocks` of them. */
static void keep_blocks(struct sampled_block *kept, size_t blocks, const struct block_table *code,
                        const uint32_t *words, const uint32_t *end, bool counted)
{
    for (size_t i = 0; i < blocks; i++) {
        while (words < end && *words >= STREAM_PAYLOAD)
            words++;
        const struct block *block = words < end ? block_table_find(code, *words++) : NULL;
        kept[i] = block
                      ? (struct sampled_block){block->instructions[0].site,
                                               block->instructions[block->count - 1].site, !counted}
                      : (struct sampled_block){NO_SITE, NO_SITE, !counted};
    }
}

/* Whether none of the next `blocks` is kept. So it is for most, which then need not be read. */
static bool skips(const struct sampler *sampler, size_t blocks)
{
    uint64_t window = shapes[sampler->sample.use].window_blocks;
    uint64_t period = window << sampler->sample.doublings, phase = sampler->position % period;
    return phase >= window && phase + blocks <= period;
}

static void advance(struct sampler *sampler, size_t blocks, bool counted)
{
    sampler->position += blocks;
    sampler->gap_left =
        counted ? shapes[sampler->sample.use].gap_blocks : sampler->gap_left - blocks;
    sampler->sample.counted += counted ? blocks : 0;
}

void sampler_add(struct sampler *sampler, const struct block_table *code, struct stretch stretch)
{
    struct sample *sample = &sampler->sample;
    uint64_t window_blocks = shapes[sample->use].window_blocks;
    const uint32_t *words = stretch.words, *end = words + stretch.word_count;
    size_t left =
        stretch.counted ? stretch.block_count : MIN(stretch.block_count, sampler->gap_left);
    while (left && words < end && !skips(sampler, left)) {
        uint64_t window = sampler->position / window_blocks;
        size_t part = MIN(left, window_blocks - sampler->position % window_blocks);
        part = MIN(part, (size_t)(end - words));
        size_t blocks = count_blocks(words, part);
        if (blocks && keeps(sample, window)) {
            keep_blocks(extend(sample, sampler->process, window, blocks), blocks, code, words,
                        words + part, stretch.counted);
            keep_within_limit(sample);
        }
        advance(sampler, blocks, stretch.counted);
        words += part;
        left -= blocks;
    }
    if (left)
        advance(sampler, left, stretch.counted);
}
