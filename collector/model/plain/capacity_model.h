/*
 * Whom each miss of the capacity model displaces. Its miss counts follow from distances, so this
 * runs only for model=capacity.
 *
 * The instructions lie along the reuse stack's clock in the order of their last use. A level holds
 * those from some position on, and its victim is the first of them. So a hit only leaves holes, and
 * a streak of misses takes as many victims in a row. All zero is an empty model.
 */
#pragma once

#include "collector/model/counts/attribution.h"
#include "collector/model/plain/reuse_stack.h"

/* From `position` up to that of the next span, the users are sites with consecutive ids. */
struct user_span {
    uint32_t position;
    struct context first;
};

struct span_queue {
    uint32_t count;
    struct user_span spans[REUSE_BATCH + 1];
};

/* Who used each position that a batch took. The two differ where a path repeats an instruction. */
struct batch_users {
    struct span_queue first; /* by the positions of the access queue: these may miss */
    struct span_queue last;  /* by the positions that the instructions keep */
};

struct capacity_level {
    uint32_t oldest; /* it holds nothing below this position */
    uint32_t span;   /* no later than the span of that position */
};

struct capacity_model {
    _Alignas(CACHE_LINE) uint64_t *holes; /* a bit for each position */
    struct user_span *spans;              /* the last users, and one more that ends them */
    uint32_t span_count;
    uint32_t spans_kept; /* when those of holes were last dropped */
    uint32_t live;       /* instructions seen */
    uint32_t end;        /* the clock */
    struct capacity_level levels[CACHE_LEVELS];
    uint32_t hole_capacity, span_capacity;
};

/* Follows the streaks of one batch, and adds their pairs to `attribution` unless that is NULL. */
void capacity_model_run(struct capacity_model *model, const uint32_t *capacities,
                        const struct streak_list *streaks, struct batch_users *users,
                        struct attribution *attribution);

/* Closes up the holes, as reuse_stack_compact() does. */
void capacity_model_compact(struct capacity_model *model);

void capacity_model_copy(struct capacity_model *copy, const struct capacity_model *model);
void capacity_model_clear(struct capacity_model *model);

INLINED struct context user_span_at(const struct user_span *span, uint32_t position)
{
    return (struct context){span->first.scope, span->first.site + (position - span->position)};
}

/* Gives `user` to the position after those that `count` spans cover. Returns the new count. */
INLINED uint32_t user_spans_add(struct user_span *spans, uint32_t count, uint32_t position,
                                struct context user)
{
    if (count && context_key(user_span_at(&spans[count - 1], position)) == context_key(user))
        return count;
    spans[count] = (struct user_span){position, user};
    return count + 1;
}

INLINED void span_queue_add(struct span_queue *queue, uint32_t position, struct context user)
{
    queue->count = user_spans_add(queue->spans, queue->count, position, user);
}
