/*
 * The loops here read all that a group needs before they write any of it. Its units differ, and a
 * read that follows a write to a computed address may have to wait for that address.
 */
#include "collector/model/plain/stages.h"

#include "collector/model/base/self_stats.h"

enum {
    GROUPS_AHEAD = 12, /* paths lie far apart in memory */
    MISSES_AHEAD = 12,
};

_Static_assert(BATCH_LIST_SLACK - GROUPS_AHEAD >= 0, "a prefetch reads past the list's end");

typedef uint32_t group_positions __attribute__((vector_size(4 * GROUP), aligned(4), may_alias));

struct miss {
    uint32_t unit;
    uint16_t access; /* its index in the queue of accesses */
    uint16_t kind;   /* enum miss_kind, while the L1i's are charged; else 0 */
    struct context incoming;
    struct context evicted; /* NO_SITE if it displaced nothing */
};

struct workbench {
    struct tally uncounted; /* takes the counts of a batch that is not counted; never read */
    uint32_t miss_count;
    struct miss misses[REUSE_BATCH];
    struct pair pairs[REUSE_BATCH];
    struct access_queue accesses;
    struct streak_list streaks;
    struct batch_users users;
};

/* One stage's work on one batch. */
struct work {
    const struct batch *batch;
    const struct options *options;
    struct workbench *bench;
    struct thread *thread;
    struct attribution *attribution; /* or NULL */
    struct tally *tally;
};

struct workbench *workbench_new(void)
{
    return g_new0(struct workbench, 1);
}

INLINED void prefetch_first_groups(const struct batch *batch, int list)
{
    for (uint32_t i = 0; i < MIN(batch->lengths[list], GROUPS_AHEAD); i++)
        __builtin_prefetch(batch_group(batch->lists[list].entries[i]));
}

/* Gives a group's units their new positions, and leaves their old ones in `old`. */
INLINED void swap_stamps(uint32_t *stamps, const uint32_t units[GROUP], const int16_t places[GROUP],
                         uint32_t now, uint32_t *old)
{
    size_t a = units[0], b = units[1], c = units[2], d = units[3];
    *(group_positions *)old = (group_positions){stamps[a], stamps[b], stamps[c], stamps[d]};
    stamps[a] = now + places[0];
    stamps[b] = now + places[1];
    stamps[c] = now + places[2];
    stamps[d] = now + places[3];
}

/* Queues the accesses of the groups from `first` up to `end`. */
INLINED void touch_units(const struct work *work, enum grain grain, uint32_t first, uint32_t end)
{
    struct reuse_stack *stack = &work->thread->stacks[grain];
    struct access_queue *queue = &work->bench->accesses;
    const uint64_t *entries = work->batch->lists[grain].entries;
    uint32_t *stamps = stack->stamps, now = stack->now;
    size_t count = queue->count;
    queue->now[count] = now;
    for (const uint64_t *entry = entries + first; entry < entries + end; entry++) {
        const struct touches *group = batch_group(*entry);
        __builtin_prefetch(batch_group(entry[GROUPS_AHEAD]));
        __m128i ends = _mm_loadl_epi64((const void *)group->ends);
        unsigned touched = touches_count(group->units), weight = group->ends[GROUP - 1];
        swap_stamps(stamps, group->units, group->places, now, queue->old + count);
        if (grain == GRAIN_INSTRUCTION)
            *(group_positions *)(queue->now + count + 1) =
                now + (group_positions)_mm_unpacklo_epi16(ends, _mm_setzero_si128());
        count += touched;
        now += weight;
    }
    queue->count = count;
    queue->end = stack->now = now;
}

/*
 * A path has no more lines in a set than the set has ways, so a victim is never one of its own,
 * and each line can get its final stamp and user at its first use.
 */
INLINED void touch_cached_units(const struct work *work, enum grain grain, struct cache *cache)
{
    const struct batch *batch = work->batch;
    struct reuse_stack *stack = &work->thread->stacks[grain];
    struct access_queue *queue = &work->bench->accesses;
    struct miss *miss = work->bench->misses;
    reuse_stack_reserve(stack, batch->unit_counts[grain]);
    cache_prepare(cache, batch->unit_counts[grain]);
    prefetch_first_groups(batch, grain);

    uint32_t *stamps = stack->stamps, *old = queue->old, now = stack->now;
    uint32_t lead = cache->clock - now;
    const int32_t *way_of = cache->way_of;
    uint32_t *ages = cache->stamps;
    struct context *users = cache->users;
    const uint64_t *entry = batch->lists[grain].entries;
    for (const uint64_t *end = entry + batch->lengths[grain]; entry < end; entry++) {
        const struct cached_touches *group = batch_group(*entry);
        const uint32_t *units = group->units, *locals = batch_locals(batch, *entry);
        __builtin_prefetch(batch_group(entry[GROUPS_AHEAD]));
        int32_t held[GROUP] = {way_of[units[0]], way_of[units[1]], way_of[units[2]],
                               way_of[units[3]]};
        unsigned touched = touches_count(units);
        swap_stamps(stamps, units, group->places, now, old);
#pragma GCC unroll 4
        for (int i = 0; i < GROUP; i++) {
            if (G_UNLIKELY(held[i] <= 0)) {
                uint32_t way = cache_admit(cache, units[i], batch->lines);
                ages = cache->stamps;
                users = cache->users;
                *miss++ = (struct miss){units[i],
                                        old + i - queue->old,
                                        0,
                                        {locals[group->first_locals[i]], group->first_sites[i]},
                                        users[way]};
#pragma GCC unroll 4
                for (int later = i; later < GROUP; later++) /* one may have been the victim */
                    held[later] = way_of[units[later]];
            }
            ages[held[i]] = now + lead + group->places[i];
            users[held[i]] = (struct context){locals[group->last_locals[i]], group->last_sites[i]};
        }
        old += touched;
        now += touched;
    }
    queue->count = old - queue->old;
    queue->end = stack->now = now;
    cache->clock = now + lead;
    work->bench->miss_count = miss - work->bench->misses;
}

static void resolve(const struct work *work, enum grain grain)
{
    struct reuse_stack *stack = &work->thread->stacks[grain];
    struct reuse_sink sink = {.histogram = &work->tally->reuse[grain]};
    reuse_stack_resolve(&stack->holes, &work->bench->accesses, &sink);
    if (reuse_stack_is_full(stack))
        reuse_stack_compact(stack);
}

static void count_evictions(const struct work *work, enum level level)
{
    struct workbench *bench = work->bench;
    size_t count = 0;
    for (const struct miss *miss = bench->misses; miss < bench->misses + bench->miss_count;
         miss++) {
        bench->pairs[count] = (struct pair){miss->evicted, miss->incoming, 1};
        count += miss->evicted.site != NO_SITE;
    }
    work->tally->costs.misses[level] += bench->miss_count;
    work->tally->evictions[level] += count;
    if (level == LEVEL_ITLB || !work->options->capacity_pairs)
        attribution_add_pairs(work->attribution, level, bench->pairs, count);
}

/* Each miss goes to the counter that is its `kind` after `first`. */
static void charge_misses(const struct work *work, enum counter first)
{
    struct attribution *attribution = work->attribution;
    const struct miss *misses = work->bench->misses;
    for (uint32_t i = 0, count = work->bench->miss_count; i < count + MISSES_AHEAD; i++) {
        if (i < count)
            attribution_prefetch(attribution, first + misses[i].kind, misses[i].incoming);
        if (i >= MISSES_AHEAD)
            attribution_charge(attribution, first + misses[i - MISSES_AHEAD].kind,
                               misses[i - MISSES_AHEAD].incoming);
    }
}

static void classify_l1i_misses(const struct work *work)
{
    struct workbench *bench = work->bench;
    uint64_t lines = work->options->caches[LEVEL_L1I].bytes / LINE_BYTES;
    uint32_t cold = 0, far = 0;
    for (struct miss *miss = bench->misses; miss < bench->misses + bench->miss_count; miss++) {
        uint32_t distance = reuse_stack_distance(&bench->accesses, miss->access);
        miss->kind = (MISS_CONFLICT - (distance >= lines)) * (distance != REUSE_COLD);
        cold += miss->kind == MISS_COLD;
        far += miss->kind == MISS_CAPACITY;
    }
    work->tally->costs.l1i_misses[MISS_COLD] += cold;
    work->tally->costs.l1i_misses[MISS_CAPACITY] += far;
    work->tally->costs.l1i_misses[MISS_CONFLICT] += bench->miss_count - cold - far;
}

_Static_assert(MISS_COLD == 0 && MISS_CAPACITY == MISS_CONFLICT - 1, "a kind needs no branch");

/* Gives the misses of the level above to `cache`, and leaves its own in their place. */
static void pass_down(const struct work *work, struct cache *cache)
{
    struct workbench *bench = work->bench;
    struct miss *kept = bench->misses;
    cache_prepare(cache, work->batch->unit_counts[GRAIN_LINE]);
    for (uint32_t i = 0, count = bench->miss_count; i < count; i++) {
        struct miss miss = bench->misses[i];
        int32_t way = cache->way_of[miss.unit];
        if (way <= 0) {
            way = (int32_t)cache_admit(cache, miss.unit, work->batch->lines);
            miss.evicted = cache->users[way];
            miss.kind = 0;
            *kept++ = miss;
        }
        cache->stamps[way] = cache->clock + i;
        cache->users[way] = miss.incoming;
    }
    cache->clock += bench->miss_count;
    bench->miss_count = kept - bench->misses;
}

VECTORISED static void run_lines(const struct work *work)
{
    static const enum counter counters[] = {COUNTER_L1I_MISSES, COUNTER_L2_MISSES,
                                            COUNTER_L3_MISSES};
    touch_cached_units(work, GRAIN_LINE, &work->thread->caches[LEVEL_L1I]);
    resolve(work, GRAIN_LINE);
    for (int level = 0; level < CACHE_LEVELS && work->bench->miss_count; level++) {
        if (level != LEVEL_L1I)
            pass_down(work, &work->thread->caches[level]);
        if (!work->attribution)
            continue;
        if (level == LEVEL_L1I)
            classify_l1i_misses(work);
        charge_misses(work, counters[level]);
        count_evictions(work, level);
    }
}

VECTORISED static void run_pages(const struct work *work)
{
    const struct batch *batch = work->batch;
    touch_cached_units(work, GRAIN_PAGE, &work->thread->caches[LEVEL_ITLB]);
    resolve(work, GRAIN_PAGE);
    reuse_stack_reserve(&work->thread->stacks[GRAIN_HUGE_PAGE],
                        batch->unit_counts[GRAIN_HUGE_PAGE]);
    prefetch_first_groups(batch, GRAIN_HUGE_PAGE);
    touch_units(work, GRAIN_HUGE_PAGE, 0, batch->lengths[GRAIN_HUGE_PAGE]);
    resolve(work, GRAIN_HUGE_PAGE);
    if (!work->attribution)
        return;
    SELF_COUNT(page_accesses_saved, batch->page.repeats + batch->huge_page.repeats);
    work->tally->reuse[GRAIN_PAGE].bins[0] += batch->page.repeats;
    work->tally->reuse[GRAIN_HUGE_PAGE].bins[0] += batch->huge_page.repeats;
    charge_misses(work, COUNTER_ITLB_MISSES);
    count_evictions(work, LEVEL_ITLB);
}

/* A batch counts positions from its own start. */
static void place_spans(struct span_queue *placed, const struct span_queue *spans, uint32_t start)
{
    placed->count = spans->count;
    for (uint32_t i = 0; i < spans->count; i++)
        placed->spans[i] =
            (struct user_span){start + spans->spans[i].position, spans->spans[i].first};
}

VECTORISED static void run_atoms(const struct work *work)
{
    const struct batch *batch = work->batch;
    struct thread *thread = work->thread;
    struct workbench *bench = work->bench;
    struct reuse_stack *stack = &thread->stacks[GRAIN_INSTRUCTION];
    reuse_stack_reserve(stack, batch->unit_counts[GRAIN_INSTRUCTION]);
    prefetch_first_groups(batch, GRAIN_INSTRUCTION);
    place_spans(&bench->users.first, &batch->users.first, stack->now);
    place_spans(&bench->users.last, &batch->users.last, stack->now);
    for (uint32_t i = 0, first = 0; i < batch->mark_count; first = batch->marks[i++].end) {
        while (thread->splits_followed < batch->marks[i].splits) {
            const struct split *split = &batch->splits[thread->splits_followed++];
            reuse_stack_split(stack, split->head, split->tail, split->length);
        }
        touch_units(work, GRAIN_INSTRUCTION, first, batch->marks[i].end);
    }

    struct reuse_sink sink = {
        .histogram = &work->tally->reuse[GRAIN_INSTRUCTION],
        .capacities = work->options->capacities,
        .capacity_misses = work->tally->capacity_misses,
        .capacity_evictions = work->tally->capacity_evictions,
        .streaks = bench->users.last.count ? &bench->streaks : NULL,
    };
    reuse_stack_resolve(&stack->holes, &bench->accesses, &sink);
    if (sink.streaks)
        capacity_model_run(&thread->capacity, sink.capacities, sink.streaks, &bench->users,
                           work->attribution);
    if (reuse_stack_is_full(stack)) {
        reuse_stack_compact(stack);
        capacity_model_compact(&thread->capacity);
    }
}

/* A path has no more code lines than the cache holds, so here too a victim is never its own. */
INLINED void touch_code_lines(const struct work *work)
{
    const struct batch *batch = work->batch;
    uint32_t groups = batch->lengths[LIST_CODE_LINES];
    code_cache_prepare(&work->thread->code_cache, batch->unit_counts[LIST_CODE_LINES],
                       groups * GROUP);
    prefetch_first_groups(batch, LIST_CODE_LINES);

    struct code_cache cache = work->thread->code_cache; /* which the stores below cannot change */
    struct miss *miss = work->bench->misses;
    const uint64_t *entry = batch->lists[LIST_CODE_LINES].entries;
    for (const uint64_t *end = entry + groups; entry < end; entry++) {
        const struct code_touches *group = batch_group(*entry);
        const uint32_t *lines = group->lines, *position_of = cache.position_of;
        __builtin_prefetch(batch_group(entry[GROUPS_AHEAD]));
        __builtin_prefetch(
            batch_group(entry[GROUPS_AHEAD] + ((sizeof *group - 1) << BATCH_LOCALS_BITS)));
        uint32_t old[GROUP] = {position_of[lines[0]], position_of[lines[1]], position_of[lines[2]],
                               position_of[lines[3]]};
#pragma GCC unroll 4
        for (int i = 0; i < GROUP; i++) {
            uint32_t position = cache.now + group->places[i];
            if (G_UNLIKELY(!old[i])) {
                code_cache_admit(&cache);
                miss++->incoming = (struct context){
                    batch_locals(batch, *entry)[group->first_locals[i]], group->first_sites[i]};
                code_cache_move(&cache, lines[i], 0, position);
#pragma GCC unroll 4
                for (int later = i; later < GROUP; later++)
                    old[later] = position_of[lines[later]];
            }
            code_cache_move(&cache, lines[i], old[i], position);
        }
        cache.now += group->count;
    }
    work->thread->code_cache = cache;
    work->bench->miss_count = miss - work->bench->misses;
}

VECTORISED static void run_code(const struct work *work)
{
    const struct batch *batch = work->batch;
    touch_code_lines(work);
    if (work->attribution) {
        work->tally->costs.code_misses += work->bench->miss_count;
        charge_misses(work, COUNTER_CODE_MISSES);
        attribution_add_edges(work->attribution, batch->edges, batch->edge_count);
    }
    struct column *column = &batch->charged->columns[COUNTER_INSTRUCTIONS];
    for (uint32_t i = 0; i < batch->charge_count + MISSES_AHEAD; i++) {
        if (i < batch->charge_count)
            column_prefetch(column, batch->charges[i].scope);
        if (i >= MISSES_AHEAD)
            column_add(column, batch->charges[i - MISSES_AHEAD].scope,
                       batch->charges[i - MISSES_AHEAD].instructions);
    }
}

void stage_run(enum stage stage, const struct batch *batch, const struct options *options,
               struct workbench *bench)
{
    struct tally *tally = batch->attribution ? &batch->thread->counts.tally : &bench->uncounted;
    struct work work = {batch, options, bench, batch->thread, batch->attribution, tally};
    if (stage == STAGE_LINES)
        run_lines(&work);
    else if (stage == STAGE_ATOMS)
        run_atoms(&work);
    else if (stage == STAGE_PAGES)
        run_pages(&work);
    else
        run_code(&work);
}
