#include "collector/model/plain/batch.h"

static void resolve_stacks(struct thread *thread, struct batch *batch,
                           const struct options *options, struct tally *tally)
{
    struct streak_list streaks;
    bool with_users = batch->users.last.count > 0;
    for (int grain = 0; grain < GRAINS; grain++) {
        struct reuse_sink sink = {
            .histogram = &tally->reuse[grain],
            .capacities = grain == GRAIN_INSTRUCTION ? options->capacities : NULL,
            .capacity_misses = tally->capacity_misses,
            .capacity_evictions = tally->capacity_evictions,
            .streaks = with_users ? &streaks : NULL,
        };
        reuse_stack_resolve(&thread->stacks[grain].holes, &batch->accesses[grain], &sink);
    }
    if (with_users)
        capacity_model_run(&thread->capacity, options->capacities, &streaks, &batch->users,
                           batch->counted ? batch->attribution : NULL);
}

static void classify_l1i_misses(struct batch *batch, const struct options *options,
                                struct tally *tally)
{
    uint64_t lines = options->caches[LEVEL_L1I].bytes / LINE_BYTES;
    for (uint32_t i = 0; i < batch->l1i.count; i++) {
        struct miss *miss = &batch->l1i.misses[i];
        uint32_t distance = reuse_stack_distance(&batch->accesses[GRAIN_LINE], miss->kind);
        miss->kind = distance >= lines ? MISS_CAPACITY : MISS_CONFLICT;
        miss->kind = distance == REUSE_COLD ? MISS_COLD : miss->kind;
        tally->costs.l1i_misses[miss->kind]++;
    }
}

/* Gives the misses of the level above to `cache`, and leaves its own in their place. */
static void pass_down(struct cache *cache, struct miss_queue *queue)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < queue->count; i++) {
        struct miss miss = queue->misses[i];
        if (G_UNLIKELY(miss.unit >= cache->unit_capacity))
            cache_reserve(cache, miss.unit + 1);
        uint32_t resident = cache->way_of[miss.unit];
        struct way *way =
            resident ? &cache->ways[resident] : cache_admit(cache, miss.unit, miss.number);
        if (!resident) {
            miss.evicted = way->user;
            queue->misses[kept++] = miss;
        }
        *way = (struct way){cache->clock++, miss.incoming};
    }
    queue->count = kept;
}

static void count_misses(struct tally *tally, struct attribution *attribution, enum level level,
                         const struct miss_queue *queue, bool with_pairs)
{
    tally->costs.misses[level] += queue->count;
    for (uint32_t i = 0; i < queue->count; i++)
        tally->evictions[level] += queue->misses[i].evicted.site != NO_SITE;
    attribution_charge(attribution, level, queue->misses, queue->count);
    if (with_pairs)
        attribution_add_pairs(attribution, level, queue->misses, queue->count);
}

void batch_resolve(struct batch *batch, const struct options *options)
{
    struct thread *thread = batch->thread;
    struct attribution *attribution = batch->attribution;
    struct tally *tally = batch->counted ? &thread->counts.tally : &batch->uncounted;

    resolve_stacks(thread, batch, options, tally);
    classify_l1i_misses(batch, options, tally);
    for (int level = 0; level < CACHE_LEVELS && batch->l1i.count; level++) {
        if (level != LEVEL_L1I)
            pass_down(&thread->caches[level], &batch->l1i);
        if (batch->counted)
            count_misses(tally, attribution, level, &batch->l1i, !options->capacity_pairs);
    }
    if (batch->counted && batch->itlb.count)
        count_misses(tally, attribution, LEVEL_ITLB, &batch->itlb, true);
    if (batch->counted) {
        tally->costs.code_misses += batch->code_miss_count;
        attribution_charge_code_misses(attribution, batch->code_misses, batch->code_miss_count);
    }
    for (uint32_t i = 0; i < batch->charge_count; i++)
        attribution_costs(attribution, &attribution->scopes, batch->charges[i].scope)
            ->instructions += batch->charges[i].instructions;
    attribution_add_edges(attribution, batch->edges, batch->edge_count);
    batch->l1i.count = batch->itlb.count = batch->code_miss_count = 0;
    batch->charge_count = batch->edge_count = batch->load = 0;
}
