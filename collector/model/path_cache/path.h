/*
 * A path is a stretch of the stream whose effect has been worked out once.
 *
 * What happens inside it does not depend on what came before: a unit's second and later accesses
 * have fixed distances and always hit, and calls that return inside it leave no frame. Those are
 * multiplied by its number of runs when they are flushed. A run only visits each distinct unit, in
 * the order of first use, and stamps it by the order of last use.
 *
 * The scopes of a run are its locals. Local 0 is where the thread was, the next PATH_MAX_POPS are
 * the callers that it returns to, and each transition adds one. Its touches, which lie apart from
 * it because only the stages read them, count their locals from the first transition's.
 */
#pragma once

#include "collector/model/path_cache/piece.h"
#include "collector/model/plain/simulator.h"

enum {
    PATH_MAX_INSTRUCTIONS = BATCH_FULL / 2,
    PATH_MAX_POPS = 31,
    PATH_FIRST_TRANSITION = 1 + PATH_MAX_POPS,
    PATH_LOCALS = 256,
    PATH_DISTRICTS = 8,
};

/* One context_tree_scope(), with its last answer. */
struct transition {
    uint64_t known_from; /* a context_key() */
    uint32_t known_scope;
    uint32_t known_since; /* the path's runs before that answer */
    union {
        uint32_t call_site;    /* if it `calls` */
        uint32_t sibling_site; /* else some site that is known to be in `function` */
    };
    uint32_t site;
    uint32_t function;
    uint16_t instructions; /* that each run spends in the scope */
    uint8_t from_local;
    bool calls;
};

/* A context in a run. */
struct local_context {
    uint32_t site;
    uint8_t local;
};

/* A struct user_span in a run, at the rank or the offset of an instruction. */
struct local_span {
    uint32_t site;
    uint16_t position;
    uint8_t local;
};

/* A frame that outlasts the path. Slots are counted from the stack pointer at its start. */
struct pushed_frame {
    int32_t slot;
    struct local_context call;
};

struct inner_reuse {
    uint8_t grain;
    uint8_t bin;
    uint16_t count;
};

struct path {
    uint32_t splits; /* the image's split count when its atoms were last known to be whole */
    uint32_t runs;   /* counted, and not yet flushed */
    struct path *next_pending;
    struct cached_touches *touches; /* see struct path_touches */
    uint32_t last_page, last_huge_page;
    uint16_t districts[PATH_DISTRICTS]; /* of its atoms; with too many, ANY_DISTRICT is one */

    uint16_t word_count;
    uint16_t block_count;
    uint16_t touch_counts[GRAINS];
    uint16_t code_line_count;
    uint16_t distinct_instructions;
    uint16_t inner_capacity_misses[CACHE_LEVELS];
    uint16_t first_user_count; /* 0 unless simulator_needs_users() */
    uint16_t last_user_count;  /* 0 if they are the first users too */
    uint8_t inner_reuse_count;
    uint8_t transition_count;
    uint8_t pop_count;
    uint8_t push_count;
    uint8_t last_end; /* enum block_end */
    bool collected;   /* some block is in a function that matches `collect` */

    int32_t stack_delta;
    int32_t highest; /* the frame that it returns to last must have its slot at or above this */
    struct local_context from; /* the position that it leaves */
    struct local_context last;
};

/* These follow a path in memory, in this order. */
struct path_arrays {
    struct transition *transitions;
    uint32_t *words;
    int32_t *popped_slots;
    struct pushed_frame *pushes;
    struct local_span *first_users;
    struct local_span *last_users;
    struct inner_reuse *inner_reuse;
    void *end;
};

INLINED struct path_arrays path_arrays(struct path *path)
{
    struct path_arrays arrays;
    arrays.transitions = (void *)(path + 1);
    arrays.words = (void *)(arrays.transitions + path->transition_count);
    arrays.popped_slots = (void *)(arrays.words + path->word_count);
    arrays.pushes = (void *)(arrays.popped_slots + path->pop_count);
    arrays.first_users = (void *)(arrays.pushes + path->push_count);
    arrays.last_users = arrays.first_users + path->first_user_count;
    arrays.inner_reuse = (void *)(arrays.last_users + path->last_user_count);
    arrays.end = arrays.inner_reuse + path->inner_reuse_count;
    return arrays;
}

struct path_touches {
    struct cached_touches *lines;
    struct cached_touches *pages;
    struct touches *huge_pages;
    struct touches *atoms;
    struct code_touches *code_lines;
};

INLINED struct path_touches path_touches(const struct path *path)
{
    struct path_touches touches;
    touches.lines = path->touches;
    touches.pages = touches.lines + groups_of(path->touch_counts[GRAIN_LINE]);
    touches.huge_pages = (void *)(touches.pages + groups_of(path->touch_counts[GRAIN_PAGE]));
    touches.atoms = touches.huge_pages + groups_of(path->touch_counts[GRAIN_HUGE_PAGE]);
    touches.code_lines = (void *)(touches.atoms + groups_of(path->touch_counts[GRAIN_INSTRUCTION]));
    return touches;
}

INLINED size_t path_touch_bytes(const struct path *path)
{
    const uint16_t *counts = path->touch_counts;
    return (groups_of(counts[GRAIN_LINE]) + groups_of(counts[GRAIN_PAGE])) *
               sizeof(struct cached_touches) +
           (groups_of(counts[GRAIN_HUGE_PAGE]) + groups_of(counts[GRAIN_INSTRUCTION])) *
               sizeof(struct touches) +
           groups_of(path->code_line_count) * sizeof(struct code_touches);
}

INLINED size_t path_bytes(struct path *path)
{
    return (uintptr_t)path_arrays(path).end - (uintptr_t)path;
}

INLINED size_t path_hot_bytes(struct path *path)
{
    return (uintptr_t)path_arrays(path).inner_reuse - (uintptr_t)path;
}

/* NULL if the words cannot be one path: they could evict their own lines, say, or leave a stack. */
struct path *path_build(struct simulator *simulator, struct path_memory *memory,
                        const uint32_t *words, size_t count);

/* Whether its atoms together still weigh what they did. They only shrink. */
bool path_keeps_weight(const struct path *path, const struct units *units);

/* Whether no split has cut one of its atoms. */
INLINED bool path_is_whole(struct path *path, const struct units *units)
{
    uint32_t latest = 0;
#pragma GCC unroll 8
    for (int i = 0; i < PATH_DISTRICTS; i++)
        latest = MAX(latest, units->split_in[path->districts[i]]);
    if (G_UNLIKELY(latest > path->splits) && !path_keeps_weight(path, units))
        return false;
    path->splits = units->split_count;
    return true;
}

/*
 * Runs it for the current thread, and puts it on the list `pending` if it has runs to flush and had
 * none. Returns false, with nothing changed, if the call stack does not fit.
 */
bool path_run(struct path *path, struct simulator *simulator, struct path **pending);

/* Multiplies its inner counts by its runs so far, and moves them into the interval. */
void path_flush_runs(struct path *path, struct simulator *simulator);
