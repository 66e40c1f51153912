#include <string.h>

#include "collector/model/base/self_stats.h"
#include "collector/model/path_cache/path.h"

bool path_keeps_weight(const struct path *path, const struct units *units)
{
    const struct touches *atoms = path_touches(path).atoms;
    unsigned weight = 0;
    for (size_t group = 0; group < groups_of(path->touch_counts[GRAIN_INSTRUCTION]); group++)
        for (int i = 0; i < GROUP; i++)
            weight += units->atom_lengths[atoms[group].units[i]];
    return weight == path->distinct_instructions;
}

/* Whether the path would leave counting as it is, and drop frames only by returning from them. */
INLINED bool fits_call_stack(const struct path *path, const int32_t *popped_slots,
                             const struct call_stack *call_stack)
{
    if (call_stack->switched || call_stack->depth < path->pop_count ||
        call_stack->depth > CALL_STACK_MAX_DEPTH - PIECE_MAX_WORDS)
        return false;
    uint32_t lowest = call_stack->depth - path->pop_count;
    if (call_stack->inside == NOT_INSIDE ? path->collected : lowest < call_stack->inside)
        return false;
    if (G_UNLIKELY(call_stack->signals) && lowest < call_stack_signal_depth(call_stack))
        return false;
    for (unsigned i = 0; i < path->pop_count; i++)
        if (call_stack->frames[call_stack->depth - i].slot !=
            stack_add(call_stack->stack_pointer, popped_slots[i]))
            return false;
    return call_stack->frames[lowest].slot >= stack_add(call_stack->stack_pointer, path->highest);
}

/* The instructions that the transition's known scope has not yet been given. */
INLINED uint64_t owed_by(const struct transition *transition, uint32_t runs)
{
    return (uint64_t)(runs - transition->known_since) * transition->instructions;
}

/*
 * `near` is a site in the scope of `from`, or NO_SITE. About half of all transitions only go on in
 * the function that the thread was in or returns to, and knowing that site saves their look-ups.
 */
INLINED uint32_t find_scope(struct context_tree *tree, struct transition *transition, uint64_t from,
                            uint32_t near)
{
    struct context context = context_of_key(from);
    bool may_stay = context.site == NO_SITE && near != NO_SITE;
    if (may_stay && near == transition->sibling_site) {
        SELF_COUNT(scopes_known_by_site, 1);
        return context.scope;
    }
    uint32_t scope = context_tree_scope(tree, context, transition->site, transition->function);
    if (may_stay && scope == context.scope)
        transition->sibling_site = near;
    return scope;
}

INLINED void find_scopes(struct path *path, struct transition *transitions,
                         struct simulator *simulator, uint64_t *locals)
{
    const struct call_stack *call_stack = &simulator->thread->call_stack;
    const struct position *position = &call_stack->position;
    struct batch *batch = simulator->batches->filling;
    uint32_t *scopes = batch->locals + batch->local_count;
    uint32_t near[PATH_FIRST_TRANSITION + 1];
    locals[0] = context_key(position->from);
    near[0] = position->last.scope == position->from.scope ? position->last.site : NO_SITE;
    near[PATH_FIRST_TRANSITION] = NO_SITE;
    for (unsigned i = 0; i < path->pop_count; i++) {
        struct context call = call_stack->frames[call_stack->depth - i].call;
        locals[1 + i] = call.scope;
        near[1 + i] = call.site;
    }

    for (unsigned i = 0; i < path->transition_count; i++) {
        struct transition *transition = &transitions[i];
        uint64_t call_site = transition->call_site & -(uint32_t)transition->calls;
        uint64_t from = locals[transition->from_local] | call_site << 32;
        if (from != transition->known_from) {
            if (path->runs != transition->known_since)
                batch_charge(batch, transition->known_scope, owed_by(transition, path->runs));
            transition->known_since = path->runs;
            transition->known_from = from;
            transition->known_scope =
                find_scope(simulator->tree, transition, from,
                           near[MIN(transition->from_local, PATH_FIRST_TRANSITION)]);
        } else {
            SELF_COUNT(scopes_known_to_paths, 1);
        }
        locals[PATH_FIRST_TRANSITION + i] = scopes[i] = transition->known_scope;
    }
}

INLINED void add_users(struct span_queue *queue, const struct local_span *users, unsigned count,
                       uint32_t start, const uint64_t *locals)
{
    struct user_span *span = queue->spans + queue->count;
    queue->count += count;
    for (const struct local_span *user = users; user < users + count; user++)
        *span++ = (struct user_span){start + user->position, {locals[user->local], user->site}};
}

/*
 * A path that stays in the page that was touched last changes nothing but its user. So of several
 * such paths in a row only the last is listed, and for a huge page, which has no user, none is.
 */
INLINED void list_pages(struct batch *batch, const struct path *path,
                        const struct path_touches *touches)
{
    unsigned pages = path->touch_counts[GRAIN_PAGE], huge = path->touch_counts[GRAIN_HUGE_PAGE];
    bool repeats = (pages == 1) & (path->last_page == batch->page.unit);
    bool replaces = repeats & batch->ends_in_repeat;
    batch->lengths[GRAIN_PAGE] -= replaces;
    batch->page = (struct last_page){path->last_page, batch->page.repeats + replaces};
    batch->ends_in_repeat = repeats;
    batch_list(batch, GRAIN_PAGE, touches->pages, sizeof *touches->pages, groups_of(pages),
               batch->local_count);

    repeats = (huge == 1) & (path->last_huge_page == batch->huge_page.unit);
    batch->huge_page = (struct last_page){path->last_huge_page, batch->huge_page.repeats + repeats};
    batch_list(batch, GRAIN_HUGE_PAGE, touches->huge_pages, sizeof *touches->huge_pages,
               groups_of(huge) - repeats, 0);
}

INLINED void list_touches(struct batch *batch, const struct path *path)
{
    struct path_touches touches = path_touches(path);
    unsigned lines = path->touch_counts[GRAIN_LINE];
    batch_list(batch, GRAIN_INSTRUCTION, touches.atoms, sizeof *touches.atoms,
               groups_of(path->touch_counts[GRAIN_INSTRUCTION]), 0);
    batch_list(batch, GRAIN_LINE, touches.lines, sizeof *touches.lines, groups_of(lines),
               batch->local_count);
    batch_list(batch, LIST_CODE_LINES, touches.code_lines, sizeof *touches.code_lines,
               groups_of(path->code_line_count), batch->local_count);
    list_pages(batch, path, &touches);
    batch->local_count += path->transition_count;
    batch->instructions += path->distinct_instructions;
    lines = MAX(lines, path->code_line_count);
    batch->load += MAX(path->distinct_instructions, lines) + path->transition_count;
}

INLINED struct context context_in(const uint64_t *locals, struct local_context context)
{
    return (struct context){locals[context.local], context.site};
}

INLINED void move_call_stack(const struct path *path, const struct pushed_frame *pushes,
                             struct call_stack *call_stack, const uint64_t *locals)
{
    uint32_t depth = call_stack->depth - path->pop_count;
    RESERVE(call_stack->frames, call_stack->capacity, depth + path->push_count + 1);
    for (const struct pushed_frame *push = pushes; push < pushes + path->push_count; push++)
        call_stack->frames[++depth] = (struct call_frame){
            stack_add(call_stack->stack_pointer, push->slot), context_in(locals, push->call)};
    call_stack->depth = depth;
    call_stack->stack_pointer = stack_add(call_stack->stack_pointer, path->stack_delta);
    /* The next path reads `from` whole, which would wait for all earlier writes if it came in
     * halves. */
    uint64_t from = context_key(context_in(locals, path->from));
    memcpy(&call_stack->position.from, &from, sizeof from);
    call_stack->position.last = context_in(locals, path->last);
    call_stack->position.last_end = path->last_end;
}

INLINED void count_run(struct path *path, const struct transition *first,
                       struct simulator *simulator, struct path **pending)
{
    if (!path->runs++) {
        path->next_pending = *pending;
        *pending = path;
    }
    if (G_UNLIKELY(simulator->options->edges))
        batch_add_edge(simulator->batches->filling, &simulator->thread->call_stack.position,
                       first->site);
}

VECTORISED bool path_run(struct path *path, struct simulator *simulator, struct path **pending)
{
    struct call_stack *call_stack = &simulator->thread->call_stack;
    struct path_arrays arrays = path_arrays(path);
    if (!fits_call_stack(path, arrays.popped_slots, call_stack))
        return false;

    uint64_t locals[PATH_LOCALS];
    struct batch *batch = simulator->batches->filling;
    find_scopes(path, arrays.transitions, simulator, locals);
    if (path->first_user_count) {
        struct batch_users *users = &batch->users;
        uint32_t start = batch->instructions;
        add_users(&users->first, arrays.first_users, path->first_user_count, start, locals);
        if (path->last_user_count)
            add_users(&users->last, arrays.last_users, path->last_user_count, start, locals);
        else
            add_users(&users->last, arrays.first_users, path->first_user_count, start, locals);
    }
    list_touches(batch, path);
    if (simulator->counting)
        count_run(path, arrays.transitions, simulator, pending);
    move_call_stack(path, arrays.pushes, call_stack, locals);
    simulator->unsampled_blocks += path->block_count;
    if (batch->load >= BATCH_FULL)
        simulator_flush_accesses(simulator);
    return true;
}

static void count_blocks(const struct path *path, const uint32_t *words,
                         struct simulator *simulator)
{
    const struct block *previous = NULL;
    for (const uint32_t *word = words; word < words + path->word_count; word++) {
        if (*word & STREAM_PAYLOAD)
            continue;
        interval_count_block(&simulator->interval, *word, path->runs);
        const struct block *block = simulator->code.blocks[*word].block;
        if (previous && simulator->options->edges)
            attribution_add_edge(&simulator->interval.attribution,
                                 &(struct edge){previous->instructions[previous->count - 1].site,
                                                block->instructions[0].site, previous->end,
                                                path->runs});
        previous = block;
    }
}

void path_flush_runs(struct path *path, struct simulator *simulator)
{
    struct path_arrays arrays = path_arrays(path);
    struct tally *tally = &simulator->thread->counts.tally;
    uint64_t runs = path->runs;

    for (unsigned i = 0; i < path->inner_reuse_count; i++) {
        const struct inner_reuse *inner = &arrays.inner_reuse[i];
        tally->reuse[inner->grain].bins[inner->bin] += runs * inner->count;
    }
    for (int level = 0; level < CACHE_LEVELS; level++) {
        tally->capacity_misses[level] += runs * path->inner_capacity_misses[level];
        tally->capacity_evictions[level] += runs * path->inner_capacity_misses[level];
    }
    for (unsigned i = 0; i < path->transition_count; i++) {
        struct transition *transition = &arrays.transitions[i];
        attribution_add_instructions(&simulator->interval.attribution.scopes,
                                     transition->known_scope, owed_by(transition, runs));
        transition->known_since = 0;
    }
    count_blocks(path, arrays.words, simulator);
    path->runs = 0;
}
