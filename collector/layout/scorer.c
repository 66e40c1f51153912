#include "collector/layout/scorer.h"

enum {
    MODULE_SPACING = 1 << 20,
};

/*
 * Each set has every place in a line. Those to fit also lie far apart, so that the code meets that
 * of the other modules in different sets of the cache. Those to test are what small edits give.
 */
static const uint64_t shift_bytes[][SCORER_MAX_COPIES] = {
    [SHIFTS_NONE] = {0},
    [SHIFTS_TO_FIT] = {0, 1024 + 16, 2048 + 32, 3072 + 48},
    [SHIFTS_TO_TEST] = {16, 64 + 32, 192 + 48, 512},
};

void scorer_init(struct scorer *scorer, const struct text_section *text, struct trace lines,
                 const struct options *options, enum shifts shifts)
{
    *scorer = (struct scorer){.text = text,
                              .shifts = shifts,
                              .copies = shifts == SHIFTS_NONE ? 1 : SCORER_MAX_COPIES,
                              .windows = lines.window_ends->len};
    replay_init(&scorer->pages, trace_of_pages(&lines, options), options, LEVEL_ITLB, 1);
    replay_init(&scorer->lines, lines, options, LEVEL_L1I, scorer->copies);
    for (size_t copy = 0; copy < scorer->copies; copy++) {
        scorer->addresses[copy] = g_new(uint64_t, text->count + 1);
        scorer->addresses[copy][text->count] = (text->end / MODULE_SPACING + 16) * MODULE_SPACING;
    }
}

void scorer_clear(struct scorer *scorer)
{
    replay_clear(&scorer->lines);
    replay_clear(&scorer->pages);
    for (size_t copy = 0; copy < scorer->copies; copy++)
        g_free(scorer->addresses[copy]);
}

void scorer_place(struct scorer *scorer, const uint32_t *order, size_t count)
{
    for (size_t copy = 0; copy < scorer->copies; copy++)
        text_section_place(scorer->text, order, count, shift_bytes[scorer->shifts][copy],
                           scorer->addresses[copy]);
}

void scorer_place_ordered(struct scorer *scorer, const uint32_t *order, size_t count)
{
    for (size_t copy = 0; copy < scorer->copies; copy++)
        text_section_place_ordered(scorer->text, order, count, shift_bytes[scorer->shifts][copy],
                                   scorer->addresses[copy]);
}

void scorer_place_as_linked(struct scorer *scorer)
{
    for (size_t copy = 0; copy < scorer->copies; copy++)
        text_section_place_as_linked(scorer->text, shift_bytes[scorer->shifts][copy],
                                     scorer->addresses[copy]);
}

/* Pages are fitted where they lie, since a small shift leaves most code on its page. */
void scorer_run_window(struct scorer *scorer, size_t window, struct score *score)
{
    const uint64_t *const *addresses = (const uint64_t *const *)scorer->addresses;
    score->lines[window] = replay_window(&scorer->lines, addresses, window);
    size_t copy = scorer->shifts == SHIFTS_TO_TEST ? scorer->copies - 1 : 0;
    score->pages[window] = scorer->copies * replay_window(&scorer->pages, &addresses[copy], window);
}

void scorer_run(struct scorer *scorer, struct score *score)
{
    for (size_t window = 0; window < scorer->windows; window++)
        scorer_run_window(scorer, window, score);
}

struct layout_misses scorer_total(const struct scorer *scorer, const struct score *score)
{
    struct layout_misses sum = {0};
    for (size_t window = 0; window < scorer->windows; window++) {
        sum.l1i += score->lines[window];
        sum.itlb += score->pages[window];
    }
    return (struct layout_misses){sum.l1i / scorer->copies, sum.itlb / scorer->copies};
}

uint64_t scorer_work(const struct scorer *scorer)
{
    return scorer->lines.work + scorer->pages.work;
}
