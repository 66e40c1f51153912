/*
 * Windows of the block stream, evenly spread over what was counted, for trying other layouts on.
 * No count in a profile comes from them.
 *
 * Each image numbers its windows, and a sample keeps those whose number is a multiple of its
 * stride. When it has too many, the stride doubles and every other one goes. So a sample depends on
 * the streams alone, and their length need not be known. Like the counts, a sample belongs to an
 * interval first, and is then added to the totals or dropped.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum sample_use {
    SAMPLE_PLACEMENT, /* many short windows, in every run */
    SAMPLE_ORDER,     /* a few long ones, with the `edges` option */
    SAMPLES,
};

enum {
    /* Of SAMPLE_ORDER. */
    SAMPLE_WINDOW_BLOCKS = 1 << 16,
    SAMPLE_MAX_WINDOWS = 128,
};

/* One run of a block, as the sites of its first and last instructions, or NO_SITE. */
struct sampled_block {
    uint32_t first;
    uint32_t last : 31;
    bool uncounted : 1; /* it ran soon after counting stopped, and only changes the caches */
};

struct sampled_window {
    uint32_t process;
    uint64_t number;
    uint32_t start, count; /* in the sample's `blocks` */
};

struct sample {
    enum sample_use use;
    unsigned doublings; /* of the stride */
    uint64_t counted;   /* blocks, kept or not */
    GArray *blocks;     /* struct sampled_block, window after window */
    GArray *windows;    /* struct sampled_window */
};

/* An image's place in its windows, which outlasts its intervals. */
struct sampler {
    struct sample sample; /* of the interval */
    const struct sample *totals;
    uint32_t process;
    uint64_t position; /* in blocks */
    uint32_t gap_left; /* uncounted blocks that still belong to the stream */
};

/* Words that an image has just run, all counted or all not. */
struct stretch {
    const uint32_t *words;
    size_t word_count, block_count;
    bool counted;
};

struct block_table;

void sample_init(struct sample *sample, enum sample_use use);
void sample_clear(struct sample *sample);

void sample_merge(struct sample *whole, const struct sample *part);

/* The same for a part whose windows are numbered from 0. They get numbers after `*next`. */
void sample_append(struct sample *whole, struct sample *part, uint64_t *next);

/* Puts the windows in the order of their processes, and joins the parts of each. */
void sample_sort(struct sample *sample);

void sampler_init(struct sampler *sampler, const struct sample *totals, uint32_t process);

/* `code` has the stretch's blocks. */
void sampler_add(struct sampler *sampler, const struct block_table *code, struct stretch stretch);

/* Empties the interval's sample. */
void sampler_drop(struct sampler *sampler);

/* Numbers windows from 0 again, so that the next sample does not depend on what ran before. */
void sampler_rewind(struct sampler *sampler);
