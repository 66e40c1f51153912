#include "collector/model/plain/capacity_model.h"

#include <string.h>

#include "collector/model/base/self_stats.h"
#include "collector/model/counts/series.h"

enum {
    /* Dropping the spans of holes visits every span, so leave them room in proportion. */
    ROOM_PER_SPAN = 24,
    LEAST_ROOM = 4096,
};

/* The evictions of one level, on their way to the attribution. */
struct evictions {
    const struct user_span *incoming; /* no later than the span of the next miss */
    size_t count;
    struct series series[SERIES_AT_ONCE];
};

/* The positions from the clock on are no holes, so this always ends. */
INLINED uint32_t next_live(const uint64_t *holes, uint32_t position)
{
    size_t word = position / 64;
    uint64_t live = ~holes[word] & UINT64_MAX << position % 64;
    while (!live)
        live = ~holes[++word];
    return word * 64 + __builtin_ctzll(live);
}

/* How many live positions follow one another from this one, as far as its word goes. */
INLINED uint32_t live_in_a_row(const uint64_t *holes, uint32_t position)
{
    uint64_t later = holes[position / 64] >> position % 64;
    return later ? (uint32_t)__builtin_ctzll(later) : 64 - position % 64;
}

INLINED void add_holes(uint64_t *holes, uint32_t position, uint32_t count)
{
    uint32_t last = position + count - 1;
    uint64_t bits = UINT64_MAX << position % 64;
    for (size_t word = position / 64; word < last / 64; word++, bits = UINT64_MAX)
        holes[word] |= bits;
    holes[last / 64] |= bits & UINT64_MAX >> (63 - last % 64);
}

/* The span of `position`, which is `span` or a later one. */
INLINED const struct user_span *span_of(const struct user_span *span, uint32_t position)
{
    while (span[1].position <= position)
        span++;
    return span;
}

static void hand_over(struct evictions *evictions, struct attribution *attribution, int level)
{
    if (attribution)
        series_add(attribution, level, evictions->series, evictions->count);
    evictions->count = 0;
}

/* Each access from `miss` up to `end` displaces the oldest instruction that the level holds. */
INLINED void evict(struct capacity_model *model, int level, uint32_t miss, uint32_t end,
                   struct evictions *evictions, struct attribution *attribution)
{
    uint32_t victim = model->levels[level].oldest;
    const struct user_span *evicted = model->spans + model->levels[level].span;
    const struct user_span *incoming = evictions->incoming;
    for (uint32_t length; miss < end; miss += length, victim += length) {
        victim = next_live(model->holes, victim);
        evicted = span_of(evicted, victim);
        incoming = span_of(incoming, miss);
        length = live_in_a_row(model->holes, victim);
        length = MIN(length, evicted[1].position - victim);
        length = MIN(length, MIN(end, incoming[1].position) - miss);
        struct context user = user_span_at(incoming, miss);
        length = MIN(length, series_room(user));
        evictions->series[evictions->count++] =
            (struct series){user_span_at(evicted, victim), user, length};
        if (evictions->count == SERIES_AT_ONCE)
            hand_over(evictions, attribution, level);
    }
    evictions->incoming = incoming;
    model->levels[level] = (struct capacity_level){victim, evicted - model->spans};
}

/* Keeps only the spans of live positions. With `closing_up`, those move together. */
static void drop_holes(struct capacity_model *model, bool closing_up)
{
    struct capacity_model old = *model;
    model->span_count = 0;
    model->span_capacity = old.spans_kept + 1;
    model->spans = g_new(struct user_span, model->span_capacity);
    const struct user_span *span = old.spans;
    uint32_t at = REUSE_FIRST_POSITION, moved = REUSE_FIRST_POSITION;
    for (uint32_t length; (at = next_live(old.holes, at)) < old.end; at += length) {
        span = span_of(span, at);
        length = MIN(live_in_a_row(old.holes, at), span[1].position - at);
        RESERVE(model->spans, model->span_capacity, model->span_count + 2);
        model->span_count = user_spans_add(model->spans, model->span_count, closing_up ? moved : at,
                                           user_span_at(span, at));
        for (int level = 0; level < CACHE_LEVELS; level++) {
            uint32_t oldest = old.levels[level].oldest;
            if (oldest < at && moved > REUSE_FIRST_POSITION)
                continue;
            uint32_t before = CLAMP(oldest, at, at + length) - at;
            model->levels[level] = (struct capacity_level){closing_up ? moved + before : oldest,
                                                           model->span_count - 1};
        }
        moved += length;
    }
    model->spans_kept = model->span_count;
    /* Back into the old array, whose pages are there for the spans to come. */
    RESERVE(old.spans, old.span_capacity, model->span_count + 1);
    memcpy(old.spans, model->spans, model->span_count * sizeof *old.spans);
    g_free(model->spans);
    model->spans = old.spans;
    model->span_capacity = old.span_capacity;
    SELF_COUNT(span_clean_ups, 1);
}

static void add_spans(struct capacity_model *model, const struct span_queue *last, uint32_t end)
{
    if (!model->span_count)
        for (int level = 0; level < CACHE_LEVELS; level++)
            model->levels[level].oldest = REUSE_FIRST_POSITION;
    RESERVE(model->holes, model->hole_capacity, end / 64 + 1);
    RESERVE(model->spans, model->span_capacity, model->span_count + last->count + 1);
    memcpy(model->spans + model->span_count, last->spans, last->count * sizeof *last->spans);
    model->span_count += last->count;
    model->spans[model->span_count].position = model->end = end;
}

VECTORISED void capacity_model_run(struct capacity_model *model, const uint32_t *capacities,
                                   const struct streak_list *streaks, struct batch_users *users,
                                   struct attribution *attribution)
{
    const struct streak *streak = streaks->streaks, *end = streak + streaks->count;
    if (model->span_count > (size_t)model->spans_kept * ROOM_PER_SPAN + LEAST_ROOM)
        drop_holes(model, false);
    add_spans(model, &users->last, end->now);
    users->first.spans[users->first.count].position = end->now;

    struct evictions evictions[CACHE_LEVELS];
    uint32_t least = UINT32_MAX;
    for (int level = 0; level < CACHE_LEVELS; level++) {
        evictions[level].incoming = users->first.spans;
        evictions[level].count = 0;
        least = MIN(least, capacities[level]);
    }
    for (; streak < end; streak++) {
        uint32_t weight = streak[1].now - streak->now;
        /* Victims come first, since the streak may displace its own later instructions. */
        for (int level = 0; streak->distance >= least && level < CACHE_LEVELS; level++) {
            uint32_t room = capacities[level] - MIN(capacities[level], model->live);
            if (streak->distance >= capacities[level] && room < weight)
                evict(model, level, streak->now + room, streak[1].now, &evictions[level],
                      attribution);
        }
        if (streak->old)
            add_holes(model->holes, streak->old, weight);
        else
            model->live += weight;
    }
    for (int level = 0; level < CACHE_LEVELS; level++)
        hand_over(&evictions[level], attribution, level);
    users->first.count = users->last.count = 0;
}

void capacity_model_compact(struct capacity_model *model)
{
    if (!model->span_count)
        return;
    drop_holes(model, true);
    memset(model->holes, 0, model->hole_capacity * sizeof *model->holes);
    model->spans[model->span_count].position = model->end = REUSE_FIRST_POSITION + model->live;
}

void capacity_model_copy(struct capacity_model *copy, const struct capacity_model *model)
{
    *copy = *model;
    DUPLICATE(copy->holes, model->hole_capacity);
    DUPLICATE(copy->spans, model->span_capacity);
}

void capacity_model_clear(struct capacity_model *model)
{
    g_free(model->holes);
    g_free(model->spans);
}
