/*
 * The trace is cut into epochs that are about as long as a line stays in the cache. A function's
 * start, and each of its last three grains, gets a bit for every epoch in which it runs. Two
 * neighbours save a miss in each epoch that the parts in their common line both have. Pairs are
 * then taken greedily, the greatest saving first.
 */
#include "collector/layout/line_sharing.h"

#include "collector/model/base/compiler.h"
#include "common/util/sorting.h"

enum {
    GRAIN_BYTES = 16,
    TAIL_GRAINS = LINE_BYTES / GRAIN_BYTES - 1,
    EPOCH_WORDS = 32,
    MAX_EPOCHS = 64 * EPOCH_WORDS,
    /* The work grows with the square of this. */
    MAX_FUNCTIONS = 2048,
    /* Longer chains would tie the hands of page packing. */
    MAX_CHAIN_BYTES = 4096,
    /* So would pairs that run together in less than one of this many of their epochs. */
    LIKENESS_DIVISOR = 12,
};

struct epochs {
    uint64_t words[EPOCH_WORDS];
};

struct function_ends {
    uint32_t leader, uses;
    uint64_t bytes;
    struct epochs head;
    struct epochs tails[TAIL_GRAINS]; /* the last grain, the last two, and the last three */

    /* Of its chain, and only true at the chain's two ends. */
    uint32_t other_end;
    uint64_t chain_bytes;
    bool follows;
};

struct pairing {
    uint16_t first, second;
    uint32_t saving;
};

static void mark(struct epochs *epochs, size_t epoch)
{
    epochs->words[epoch / 64] |= UINT64_C(1) << epoch % 64;
}

static void note_point(struct function_ends *ends, uint64_t offset, size_t epoch)
{
    if (offset < GRAIN_BYTES)
        mark(&ends->head, epoch);
    for (uint64_t grain = (ends->bytes - 1 - offset) / GRAIN_BYTES; grain < TAIL_GRAINS; grain++)
        mark(&ends->tails[grain], epoch);
}

INLINED uint32_t count_common(const struct epochs *a, const struct epochs *b)
{
    uint32_t common = 0;
    for (int i = 0; i < EPOCH_WORDS; i++)
        common += __builtin_popcountll(a->words[i] & b->words[i]);
    return common;
}

static int compare_uses(const void *left, const void *right)
{
    const struct function_ends *a = left, *b = right;
    return ORDER(b->uses, a->uses);
}

/* The most used functions. Of too many epochs, evenly spread ones are taken. */
static GArray *find_ends(const struct text_section *text, const struct trace *lines,
                         size_t epoch_points, const uint32_t *leaders, size_t count)
{
    GArray *all = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct function_ends)), count);
    g_autofree struct function_ends **by_leader = g_new0(struct function_ends *, text->count);
    for (size_t i = 0; i < count; i++) {
        struct function_ends *ends = &g_array_index(all, struct function_ends, i);
        ends->leader = leaders[i];
        ends->bytes = ends->chain_bytes = text_section_bytes_moved(text, leaders[i]);
        by_leader[leaders[i]] = ends;
    }
    size_t epochs = lines->points->len / epoch_points + 1, taken = MIN(epochs, MAX_EPOCHS);
    for (size_t epoch = 0; epoch < taken; epoch++) {
        size_t first = epoch * epochs / taken * epoch_points;
        for (size_t i = first; i < MIN(first + epoch_points, lines->points->len); i++) {
            const struct point *point = &g_array_index(lines->points, struct point, i);
            const struct piece *piece = &text->pieces[point->piece];
            if (point->piece < text->count && by_leader[piece->leader])
                note_point(by_leader[piece->leader],
                           piece->start - text->pieces[piece->leader].start + point->offset, epoch);
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct function_ends *ends = &g_array_index(all, struct function_ends, i);
        ends->uses = count_common(&ends->head, &ends->head);
    }
    g_array_sort(all, compare_uses);
    return g_array_set_size(all, MIN(count, MAX_FUNCTIONS));
}

VECTORISED static void find_pairings(const struct function_ends *all, uint16_t count,
                                     GArray *pairings)
{
    for (uint16_t first = 0; first < count; first++) {
        const struct epochs *tails = all[first].tails, *widest = &tails[TAIL_GRAINS - 1];
        uint32_t uses = count_common(widest, widest);
        for (uint16_t second = 0; uses && second < count; second++) {
            uint32_t saving = count_common(widest, &all[second].head);
            if (second == first || LIKENESS_DIVISOR * saving < uses + all[second].uses - saving)
                continue;
            for (int grain = 0; grain < TAIL_GRAINS - 1; grain++)
                saving += count_common(&tails[grain], &all[second].head);
            struct pairing pairing = {first, second, saving};
            g_array_append_val(pairings, pairing);
        }
    }
}

static int compare_pairings(const void *left, const void *right)
{
    const struct pairing *a = left, *b = right;
    return ORDER(b->saving, a->saving);
}

uint32_t *line_sharing_pair(const struct text_section *text, const struct trace *lines,
                            uint32_t cache_lines, const uint32_t *leaders, size_t count)
{
    g_autoptr(GArray) ends = find_ends(text, lines, cache_lines, leaders, count);
    struct function_ends *all = (struct function_ends *)ends->data;
    g_autoptr(GArray) pairings = g_array_new(FALSE, FALSE, sizeof(struct pairing));
    find_pairings(all, ends->len, pairings);
    g_array_sort(pairings, compare_pairings);

    uint32_t *followers = g_new(uint32_t, text->count);
    for (uint32_t i = 0; i < text->count; i++)
        followers[i] = NO_PIECE;
    for (guint i = 0; i < ends->len; i++)
        all[i].other_end = i;
    for (guint i = 0; i < pairings->len; i++) {
        const struct pairing *pairing = &g_array_index(pairings, struct pairing, i);
        struct function_ends *first = &all[pairing->first], *second = &all[pairing->second];
        uint64_t bytes = first->chain_bytes + second->chain_bytes;
        uint32_t start = first->other_end, end = second->other_end;
        if (followers[first->leader] != NO_PIECE || second->follows || start == pairing->second ||
            bytes > MAX_CHAIN_BYTES)
            continue;
        followers[first->leader] = second->leader;
        second->follows = true;
        all[start].other_end = end;
        all[end].other_end = start;
        all[start].chain_bytes = all[end].chain_bytes = bytes;
    }
    return followers;
}
