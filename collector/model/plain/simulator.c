#include "collector/model/plain/simulator.h"

#include "collector/model/base/self_stats.h"
#include "common/util/error.h"

/* Notes that the atoms so far ran with this many splits, unless they have a mark already. */
static void mark_splits(struct batch *batch, uint32_t splits)
{
    uint32_t end = batch->lengths[GRAIN_INSTRUCTION];
    if (end > (batch->mark_count ? batch->marks[batch->mark_count - 1].end : 0))
        batch->marks[batch->mark_count++] = (struct split_mark){end, splits};
}

void simulator_flush_accesses(struct simulator *simulator)
{
    struct batch *batch = simulator->batches->filling;
    if (!batch->load)
        return;
    const struct units *units = &simulator->code.units;
    mark_splits(batch, units->split_count);
    batch->thread = simulator->thread;
    batch->attribution = simulator->counting ? &simulator->interval.attribution : NULL;
    batch->charged = &simulator->interval.attribution.scopes;
    memcpy(batch->unit_counts, units->counts, sizeof units->counts);
    batch->unit_counts[LIST_CODE_LINES] = units->code_lines;
    batch->lines = units->lines;
    batch->splits = units->splits;
    batch_queue_submit(simulator->batches);
}

bool simulator_place(struct simulator *simulator, uint32_t id, GError **error)
{
    struct units *units = &simulator->code.units;
    if (!units_have_room(units)) {
        batch_queue_wait(simulator->batches);
        units_make_room(units);
    }
    mark_splits(simulator->batches->filling, units->split_count);
    return block_table_place(&simulator->code, id, error);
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

/* An instruction lies in one unit or two. */
static struct cached_touches touches_around(const struct units *units, const struct fetch *fetch,
                                            enum grain grain, uint32_t site)
{
    uint32_t first = units_around(units, fetch->place / LINE_BYTES, grain);
    uint32_t last = units_around(units, fetch->last_line, grain);
    return (struct cached_touches){.units = {first, last == first ? 0 : last},
                                   .places = {0, 1},
                                   .first_sites = {site, site},
                                   .last_sites = {site, site}};
}

static void fetch_instruction(struct simulator *simulator, const struct fetch *fetch,
                              struct context user)
{
    const struct units *units = &simulator->code.units;
    struct batch *batch = simulator->batches->filling;
    struct step *step = &batch->steps[batch->step_count++];
    uint32_t local = batch->local_count++, site = user.site;
    batch->locals[local] = user.scope;

    uint32_t atom = units->atom_at[fetch->place];
    if (units->atom_fetches[atom]->place == fetch->place) {
        uint16_t weight = units->atom_lengths[atom];
        step->atom = (struct touches){.units = {atom}, .ends = {weight, weight, weight, weight}};
        batch_list(batch, GRAIN_INSTRUCTION, &step->atom, sizeof step->atom, 1, local);
    }

    step->lines = touches_around(units, fetch, GRAIN_LINE, site);
    step->pages = touches_around(units, fetch, GRAIN_PAGE, site);
    struct cached_touches huge = touches_around(units, fetch, GRAIN_HUGE_PAGE, site);
    uint16_t count = touches_count(huge.units);
    step->huge_pages =
        (struct touches){{huge.units[0], huge.units[1]}, {0, 1}, {1, count, count, count}};
    uint32_t last = fetch->last_code_line;
    int16_t place = (int16_t)(last != fetch->code_line);
    step->code_lines = (struct code_touches){.lines = {fetch->code_line, last, last, last},
                                             .places = {0, place, place, place},
                                             .count = 1 + place,
                                             .first_sites = {site, site, site, site}};
    batch_list(batch, GRAIN_LINE, &step->lines, sizeof step->lines, 1, local);
    batch_list(batch, GRAIN_PAGE, &step->pages, sizeof step->pages, 1, local);
    batch_list(batch, GRAIN_HUGE_PAGE, &step->huge_pages, sizeof step->huge_pages, 1, local);
    batch_list(batch, LIST_CODE_LINES, &step->code_lines, sizeof step->code_lines, 1, local);
    batch->page.unit = batch->huge_page.unit = 0;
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
    uint32_t start = batch->instructions;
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
    batch->instructions += block->count;
    batch->load += BATCH_STEP_LOAD * block->count;
    if (batch->load >= BATCH_FULL)
        simulator_flush_accesses(simulator);
    call_stack_depart(call_stack, &simulator->suspended, block->end, stack_delta);
    update_counting_before(simulator, words + taken);
    SELF_COUNT(blocks_stepped, 1);
    return taken;
}
