#include "collector/model/plain/simulator.h"

#include "collector/model/base/self_stats.h"
#include "common/util/error.h"

void simulator_flush_accesses(struct simulator *simulator)
{
    struct batch *batch = simulator->batches->filling;
    if (!batch->load)
        return;
    struct reuse_stack *stacks = simulator->thread->stacks;
    batch->thread = simulator->thread;
    batch->attribution = &simulator->interval.attribution;
    batch->counted = simulator->counting;
    for (int grain = 0; grain < GRAINS; grain++)
        batch->accesses[grain].end = stacks[grain].now;
    batch_queue_submit(simulator->batches);

    for (int grain = 0; grain < GRAINS; grain++) {
        if (stacks[grain].now < stacks[grain].window)
            continue;
        batch_queue_wait(simulator->batches);
        reuse_stack_compact(&stacks[grain]);
        if (grain == GRAIN_INSTRUCTION)
            capacity_model_compact(&simulator->thread->capacity);
    }
}

void simulator_update_counting(struct simulator *simulator)
{
    const struct thread *thread = simulator->thread;
    bool inside = thread->call_stack.inside != NOT_INSIDE;
    bool collecting =
        simulator->collect_toggles ? thread->collecting != inside : thread->collecting && inside;
    bool counting = !simulator->paused && simulator->instrumenting && collecting;
    if (counting != simulator->counting)
        simulator_flush_accesses(simulator);
    simulator->counting = counting;
}

void simulator_sample(struct simulator *simulator, const uint32_t *end, bool counted)
{
    struct stretch stretch = {simulator->unsampled, end - simulator->unsampled,
                              simulator->unsampled_blocks, counted};
    for (int use = 0; use < SAMPLES; use++)
        if (use != SAMPLE_ORDER || simulator->options->edges)
            sampler_add(&simulator->interval.samplers[use], &simulator->code, stretch);
    simulator->unsampled = end;
    simulator->unsampled_blocks = 0;
}

/* With `collect`, counting starts and stops among the words. `next` is the first to run after. */
static void update_counting_before(struct simulator *simulator, const uint32_t *next)
{
    bool counted = simulator->counting;
    simulator_update_counting(simulator);
    if (simulator->counting != counted)
        simulator_sample(simulator, next, counted);
}

struct way *simulator_miss(struct simulator *simulator, enum grain grain, uint32_t unit,
                           uint32_t access, struct context incoming)
{
    bool is_line = grain == GRAIN_LINE;
    struct batch *batch = simulator->batches->filling;
    struct miss_queue *queue = is_line ? &batch->l1i : &batch->itlb;
    uint64_t number = is_line ? simulator->code.units.lines[unit].number : 0;
    struct way *way = cache_admit(thread_cache(simulator->thread, grain), unit, number);
    queue->misses[queue->count++] = (struct miss){number, unit, access, incoming, way->user};
    return way;
}

/* Returns the index of the access in the batch. */
static uint32_t access_unit(struct simulator *simulator, enum grain grain, uint32_t unit,
                            uint32_t weight)
{
    struct access_queue *queue = &simulator->batches->filling->accesses[grain];
    reuse_stack_access(&simulator->thread->stacks[grain], queue, unit, weight);
    return queue->count - 1;
}

static void access_around(struct simulator *simulator, enum grain grain, uint32_t unit,
                          struct context user)
{
    uint32_t access = access_unit(simulator, grain, unit, 1);
    if (grain == GRAIN_HUGE_PAGE)
        return;
    struct cache *cache = thread_cache(simulator->thread, grain);
    struct way *way = cache->way_of[unit] ? &cache->ways[cache->way_of[unit]]
                                          : simulator_miss(simulator, grain, unit, access, user);
    *way = (struct way){cache->clock++, user};
}

static void access_code_line(struct simulator *simulator, uint32_t line, struct context user)
{
    if (code_cache_access(&simulator->thread->code_cache, line))
        batch_add_code_miss(simulator->batches->filling, user);
}

static void fetch_instruction(struct simulator *simulator, const struct fetch *fetch,
                              struct context user)
{
    const struct units *units = &simulator->code.units;
    uint32_t atom = units->atom_at[fetch->place];
    if (units->atom_fetches[atom]->place == fetch->place)
        access_unit(simulator, GRAIN_INSTRUCTION, atom, units->atom_lengths[atom]);

    for (int grain = GRAIN_LINE; grain < GRAINS; grain++) {
        uint32_t first = units_around(units, fetch->place / LINE_BYTES, grain);
        uint32_t last = units_around(units, fetch->last_line, grain);
        access_around(simulator, grain, first, user);
        if (last != first)
            access_around(simulator, grain, last, user);
    }
    access_code_line(simulator, fetch->code_line, user);
    if (fetch->last_code_line != fetch->code_line)
        access_code_line(simulator, fetch->last_code_line, user);
}

static void enter_block(struct simulator *simulator, const struct block *block,
                        const uint32_t *word)
{
    struct call_stack *call_stack = &simulator->thread->call_stack;
    uint32_t site = block->instructions[0].site;
    call_stack_arrive(call_stack, &simulator->suspended, simulator->tree, site);
    if (block->collected && call_stack->inside == NOT_INSIDE)
        call_stack->inside = call_stack->depth;
    update_counting_before(simulator, word);
    if (simulator->counting && simulator->options->edges)
        batch_add_edge(simulator->batches->filling, &call_stack->position, site);
}

size_t simulator_step(struct simulator *simulator, const uint32_t *words, size_t count,
                      GError **error)
{
    uint32_t id = *(const volatile uint32_t *)words;
    const struct placed_block *placed = simulator_block(simulator, id, error);
    if (!placed)
        return 0;
    const struct block *block = placed->block;
    int64_t stack_delta;
    size_t taken = block_stack_delta(block, words, count, &stack_delta);
    if (!taken)
        return fail(error, "bad_stream", "The probe's stream lacks the payload of block %u.", id);

    enter_block(simulator, block, words);
    struct call_stack *call_stack = &simulator->thread->call_stack;
    struct context_tree *tree = simulator->tree;
    struct batch *batch = simulator->batches->filling;
    struct context from = call_stack->position.from;
    uint32_t start = simulator->thread->stacks[GRAIN_INSTRUCTION].now;
    for (uint32_t i = 0; i < block->count; i++) {
        uint32_t site = block->instructions[i].site;
        from = (struct context){context_tree_scope(tree, from, site, tree->sites[site].function),
                                NO_SITE};
        call_stack->position.last = (struct context){from.scope, site};
        fetch_instruction(simulator, &placed->fetches[i], call_stack->position.last);
        if (simulator_needs_users(simulator)) {
            span_queue_add(&batch->users.first, start + i, call_stack->position.last);
            span_queue_add(&batch->users.last, start + i, call_stack->position.last);
        }
        if (simulator->counting)
            batch_charge(batch, from.scope, 1);
    }
    if (simulator->counting)
        interval_count_block(&simulator->interval, id, 1);

    simulator->unsampled_blocks++;
    batch->load += 2 * block->count;
    if (batch->load >= BATCH_FULL)
        simulator_flush_accesses(simulator);
    call_stack_depart(call_stack, &simulator->suspended, block->end, stack_delta);
    update_counting_before(simulator, words + taken);
    SELF_COUNT(blocks_stepped, 1);
    return taken;
}
