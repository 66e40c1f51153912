/*
 * Covers the stream with the longest paths that there are, and runs them. A piece with no path
 * gives way to its parts, down to single blocks, and a block with none is stepped through.
 *
 * Paths lie far apart in memory. So each stage is done for many pieces before the next begins, and
 * prefetches what the next will read.
 */
#include "collector/model/path_cache/plan.h"

#include "collector/model/base/self_stats.h"
#include "collector/model/path_cache/path.h"

enum {
    WORDS_CUT_AT_ONCE = 32768,
    PIECES_PLANNED_AT_ONCE = 8,
    PATHS_AHEAD = 6,
};

/* Scratch, for one call at a time. */
static struct piece cuts[LONGEST - MIDDLE + 1][WORDS_CUT_AT_ONCE / MIDDLE_WORDS + 1];
static struct piece plans[2][PIECES_PLANNED_AT_ONCE * PIECE_MAX_WORDS];

INLINED void look_up(struct path_cache *cache, struct piece *pieces, size_t count,
                     enum piece_size size)
{
    for (struct piece *piece = pieces; piece < pieces + count; piece++) {
        if (piece->size != size)
            continue;
        uint32_t tag = piece->entry.tag;
        struct path_cache_entry *entry = path_cache_entry_with(cache, tag);
        piece->entry = entry && entry->path
                           ? *entry
                           : path_cache_sight(cache, entry, piece->words, piece->count, tag);
    }
}

INLINED void prefetch_bucket(const struct path_cache *cache, const struct piece *piece)
{
    __builtin_prefetch(path_cache_bucket(cache, piece->entry.tag));
}

/* Copies a plan, with pieces of `size` in place of those with no path. Returns its new length. */
INLINED size_t refine(struct path_cache *cache, const struct piece *plan, size_t count,
                      enum piece_size size, struct piece *finer)
{
    struct piece *next = finer;
    for (const struct piece *piece = plan; piece < plan + count; piece++) {
        if (piece->entry.path) {
            *next++ = *piece;
        } else if (size >= MIDDLE) {
            const struct piece *parts = cuts[size - MIDDLE] + piece->first_part;
            for (size_t i = 0; i < piece->part_count; i++) {
                prefetch_bucket(cache, &parts[i]);
                *next++ = parts[i];
            }
        } else {
            for (size_t at = 0; at < piece->count; at += next++->count) {
                piece_cut(next, piece->words + at, piece->count - at, size);
                prefetch_bucket(cache, next);
            }
        }
    }
    look_up(cache, finer, next - finer, size);
    return next - finer;
}

/* Runs the piece as its path, if that is its path, is up to date, and fits the call stack. */
INLINED bool run_whole(struct path_cache *cache, const struct piece *piece)
{
    struct path *path = piece->entry.path;
    if (!path || path->word_count != piece->count ||
        !piece_has_words(piece, path_arrays(path).words))
        return false;
    const struct units *units = &cache->simulator->code.units;
    if (path->splits != units->split_count && !path_is_whole(path, units)) {
        path_cache_forget(cache, piece->entry.tag, path);
        return false;
    }
    if (!path_run(path, cache->simulator, &cache->pending))
        return false;
    SELF_COUNT(single_paths_run, piece->size == SINGLE);
    SELF_COUNT(short_paths_run, piece->size == SHORT);
    SELF_COUNT(middle_paths_run, piece->size == MIDDLE);
    SELF_COUNT(long_paths_run, piece->size == LONG);
    SELF_COUNT(longest_paths_run, piece->size == LONGEST);
    return true;
}

/* For a piece that has no path, or whose path turned out not to serve. */
static bool run_blocks(struct path_cache *cache, const struct piece *piece, GError **error)
{
    for (size_t at = 0, taken; at < piece->count; at += taken) {
        struct piece block = {0};
        piece_cut(&block, piece->words + at, piece->count - at, SINGLE);
        if (piece->size != SINGLE)
            look_up(cache, &block, 1, SINGLE);
        taken = run_whole(cache, &block)
                    ? block.count
                    : simulator_step(cache->simulator, block.words, piece->count - at, error);
        if (!taken)
            return false;
    }
    return true;
}

/* Most paths fit in the lines that need no loop. */
INLINED void prefetch_path(const struct path_cache_entry *entry)
{
    enum {
        USUAL_LINES = 6
    };
    uintptr_t start = (uintptr_t)entry->path;
#pragma GCC unroll 8
    for (size_t line = 0; line < USUAL_LINES; line++)
        __builtin_prefetch((const void *)(start + MIN(line * CACHE_LINE, entry->bytes)));
    for (size_t at = USUAL_LINES * CACHE_LINE; at < entry->bytes; at += CACHE_LINE)
        __builtin_prefetch((const void *)(start + at));
}

INLINED bool run_plan(struct path_cache *cache, const struct piece *plan, size_t count,
                      GError **error)
{
    for (size_t i = 0; i < count + PATHS_AHEAD; i++) {
        if (i < count)
            prefetch_path(&plan[i].entry);
        if (i < PATHS_AHEAD)
            continue;
        const struct piece *piece = &plan[i - PATHS_AHEAD];
        if (!run_whole(cache, piece) && !run_blocks(cache, piece, error))
            return false;
    }
    return true;
}

INLINED bool plan_and_run(struct path_cache *cache, const struct piece *longest, size_t count,
                          GError **error)
{
    path_cache_make_room(cache);
    for (size_t i = 0; i < count; i++) {
        prefetch_bucket(cache, &longest[i]);
        plans[0][i] = longest[i];
    }
    look_up(cache, plans[0], count, LONGEST);
    count = refine(cache, plans[0], count, LONG, plans[1]);
    count = refine(cache, plans[1], count, MIDDLE, plans[0]);
    count = refine(cache, plans[0], count, SHORT, plans[1]);
    count = refine(cache, plans[1], count, SINGLE, plans[0]);
    return run_plan(cache, plans[0], count, error);
}

INLINED size_t join(const struct piece *parts, size_t count, struct piece *joined)
{
    struct piece *next = joined;
    for (size_t first = 0; first < count; first += next++->part_count)
        piece_join(next, parts, first, count);
    return next - joined;
}

VECTORISED bool plan_run(struct path_cache *cache, const uint32_t *words, size_t count,
                         GError **error)
{
    for (size_t at = 0; at < count;) {
        size_t pieces = 0;
        for (size_t end = MIN(count, at + WORDS_CUT_AT_ONCE); at < end;
             at += cuts[0][pieces++].count)
            piece_cut(&cuts[0][pieces], words + at, count - at, MIDDLE);
        for (int size = MIDDLE; size < LONGEST; size++)
            pieces = join(cuts[size - MIDDLE], pieces, cuts[size - MIDDLE + 1]);

        for (size_t i = 0; i < pieces; i += PIECES_PLANNED_AT_ONCE)
            if (!plan_and_run(cache, cuts[LONGEST - MIDDLE] + i,
                              MIN(pieces - i, PIECES_PLANNED_AT_ONCE), error))
                return false;
    }
    return true;
}
