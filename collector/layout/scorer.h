/* Counts the misses that a layout of one module has on a trace, in several shifted copies. */
#pragma once

#include "collector/layout/packed_sample.h"
#include "collector/layout/replay.h"
#include "common/profile/profile.h"

enum {
    /* One for each place in a line at which a function can start. */
    SCORER_MAX_COPIES = 4,
    SCORER_MAX_WINDOWS = SAMPLE_MAX_WINDOWS + LAYOUT_MAX_FIT_WITH * PACKED_SAMPLE_WINDOWS,
};

/* By window, and summed over the copies. */
struct score {
    uint64_t lines[SCORER_MAX_WINDOWS], pages[SCORER_MAX_WINDOWS];
};

/* How far the copies are shifted. */
enum shifts {
    SHIFTS_NONE,
    SHIFTS_TO_FIT,
    SHIFTS_TO_TEST, /* none of these is one that an order was fitted to */
};

struct scorer {
    const struct text_section *text;
    enum shifts shifts;
    size_t copies, windows;
    struct replay lines, pages;
    uint64_t *addresses[SCORER_MAX_COPIES]; /* by piece, and last for the other modules */
};

/* Takes over the L1i's trace. */
void scorer_init(struct scorer *scorer, const struct text_section *text, struct trace lines,
                 const struct options *options, enum shifts shifts);
void scorer_clear(struct scorer *scorer);

/* These place the code as their namesakes in text_section.h do. */
void scorer_place(struct scorer *scorer, const uint32_t *order, size_t count);
void scorer_place_ordered(struct scorer *scorer, const uint32_t *order, size_t count);
void scorer_place_as_linked(struct scorer *scorer);

/* Window 0 starts with empty caches, and each other with what the last call left. */
void scorer_run_window(struct scorer *scorer, size_t window, struct score *score);
void scorer_run(struct scorer *scorer, struct score *score);

/* Over all windows, and for one copy on average. */
struct layout_misses scorer_total(const struct scorer *scorer, const struct score *score);

/* Points replayed so far. */
uint64_t scorer_work(const struct scorer *scorer);
