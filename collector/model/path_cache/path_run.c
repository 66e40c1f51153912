#include <emmintrin.h>
#include <string.h>

#include "collector/model/base/self_stats.h"
#include "collector/model/path_cache/path.h"

typedef uint32_t group_positions __attribute__((vector_size(4 * GROUP), aligned(4), may_alias));

bool path_is_whole(struct path *path, const struct units *units)
{
    /* Atoms only shrink, so they are all whole if they still weigh the same together. */
    const struct touches *atoms = path_arrays(path).atoms;
    unsigned weight = 0;
    for (size_t group = 0; group < groups_of(path->touch_counts[GRAIN_INSTRUCTION]); group++)
        for (int i = 0; i < GROUP; i++)
            weight += units->atom_lengths[atoms[group].units[i]];
    bool changed = weight != path->distinct_instructions;
    if (!changed)
        path->splits = units->split_count;
    return !changed;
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
                batch_charge(simulator->batches->filling, transition->known_scope,
                             owed_by(transition, path->runs));
            transition->known_since = path->runs;
            transition->known_from = from;
            transition->known_scope =
                find_scope(simulator->tree, transition, from,
                           near[MIN(transition->from_local, PATH_FIRST_TRANSITION)]);
        } else {
            SELF_COUNT(scopes_known_to_paths, 1);
        }
        locals[PATH_FIRST_TRANSITION + i] = transition->known_scope;
    }
}

/*
 * The loops below read all that a group needs before they write any of it. Its units differ, and a
 * read that follows a write to a computed address may have to wait for that address.
 */

INLINED group_positions widen(const uint16_t offsets[GROUP])
{
    return (group_positions)_mm_unpacklo_epi16(_mm_loadl_epi64((const void *)offsets),
                                               _mm_setzero_si128());
}

/* Gives a group's units their new positions, and leaves their old ones in `old`. */
INLINED void swap_stamps(uint32_t *stamps, const uint32_t units[GROUP], const uint16_t ranks[GROUP],
                         uint32_t start, uint32_t *old)
{
    size_t a = units[0], b = units[1], c = units[2], d = units[3];
    *(group_positions *)old = (group_positions){stamps[a], stamps[b], stamps[c], stamps[d]};
    stamps[a] = start + ranks[0];
    stamps[b] = start + ranks[1];
    stamps[c] = start + ranks[2];
    stamps[d] = start + ranks[3];
}

INLINED void touch_units(struct simulator *simulator, enum grain grain,
                         const struct touches *groups, unsigned count, unsigned weight)
{
    struct reuse_stack *stack = &simulator->thread->stacks[grain];
    struct access_queue *queue = &simulator->batches->filling->accesses[grain];
    uint32_t *stamps = stack->stamps, *old = queue->old + queue->count;
    uint32_t start = stack->now;
    stack->now = start + weight;
    queue->count += count;
    const struct touches *group = groups;
    for (const uint32_t *end = old + count; old < end; old += GROUP, group++) {
        if (grain == GRAIN_INSTRUCTION)
            *(group_positions *)(queue->now + (old - queue->old)) = start + widen(group->offsets);
        swap_stamps(stamps, group->units, group->ranks, start, old);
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

INLINED void use_way(struct way *way, const struct cached_touches *group, int i, uint64_t clock,
                     const uint64_t *locals)
{
    *way = (struct way){clock + group->ranks[i],
                        {locals[group->last_locals[i]], group->last_sites[i]}};
}

/*
 * A path has no more lines in a set than the set has ways, so a victim is never one of its own,
 * and each line can get its final stamp and user at its first use.
 */
INLINED void touch_cached_units(struct simulator *simulator, enum grain grain,
                                const struct cached_touches *groups, unsigned count,
                                const uint64_t *locals)
{
    struct thread *thread = simulator->thread;
    struct reuse_stack *stack = &thread->stacks[grain];
    struct access_queue *queue = &simulator->batches->filling->accesses[grain];
    struct cache *cache = thread_cache(thread, grain);
    uint32_t *stamps = stack->stamps, *old = queue->old + queue->count;
    const uint32_t *way_of = cache->way_of;
    struct way *ways = cache->ways;
    uint32_t start = stack->now;
    uint64_t clock = cache->clock;
    cache->clock = clock + count;
    stack->now = start + count;
    queue->count += count;

    const struct cached_touches *group = groups;
    for (const uint32_t *end = old + count; old < end; old += GROUP, group++) {
        const uint32_t *units = group->units;
        uint32_t held[GROUP] = {way_of[units[0]], way_of[units[1]], way_of[units[2]],
                                way_of[units[3]]};
        swap_stamps(stamps, units, group->ranks, start, old);
#pragma GCC unroll 4
        for (int i = 0; i < GROUP; i++) {
            if (G_UNLIKELY(!held[i])) {
                struct context user = {locals[group->first_locals[i]], group->first_sites[i]};
                simulator_miss(simulator, grain, units[i], old + i - queue->old, user);
                ways = cache->ways;
#pragma GCC unroll 4
                for (int later = i; later < GROUP; later++) /* one may have been the victim */
                    held[later] = way_of[units[later]];
            }
            use_way(&ways[held[i]], group, i, clock, locals);
        }
    }
}

/* A path has no more code lines than the cache holds, so here too a victim is never its own. */
INLINED void touch_code_lines(struct simulator *simulator, const struct code_touches *groups,
                              unsigned count, const uint64_t *locals)
{
    struct code_cache *cache = &simulator->thread->code_cache;
    uint32_t start = code_cache_advance(cache, count);
    for (const struct code_touches *group = groups; group < groups + groups_of(count); group++) {
        const uint32_t *lines = group->lines, *position_of = cache->position_of;
        uint32_t old[GROUP] = {position_of[lines[0]], position_of[lines[1]], position_of[lines[2]],
                               position_of[lines[3]]};
#pragma GCC unroll 4
        for (int i = 0; i < GROUP; i++) {
            uint32_t position = start + group->ranks[i];
            if (G_UNLIKELY(!old[i])) {
                code_cache_admit(cache);
                batch_add_code_miss(
                    simulator->batches->filling,
                    (struct context){locals[group->first_locals[i]], group->first_sites[i]});
                code_cache_move(cache, lines[i], 0, position);
#pragma GCC unroll 4
                for (int later = i; later < GROUP; later++)
                    old[later] = position_of[lines[later]];
            }
            code_cache_move(cache, lines[i], old[i], position);
        }
    }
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
    const uint16_t *counts = path->touch_counts;
    find_scopes(path, arrays.transitions, simulator, locals);
    if (path->first_user_count) {
        struct batch_users *users = &simulator->batches->filling->users;
        uint32_t start = simulator->thread->stacks[GRAIN_INSTRUCTION].now;
        add_users(&users->first, arrays.first_users, path->first_user_count, start, locals);
        if (path->last_user_count)
            add_users(&users->last, arrays.last_users, path->last_user_count, start, locals);
        else
            add_users(&users->last, arrays.first_users, path->first_user_count, start, locals);
    }
    touch_units(simulator, GRAIN_INSTRUCTION, arrays.atoms, counts[GRAIN_INSTRUCTION],
                path->distinct_instructions);
    touch_cached_units(simulator, GRAIN_LINE, arrays.lines, counts[GRAIN_LINE], locals);
    touch_cached_units(simulator, GRAIN_PAGE, arrays.pages, counts[GRAIN_PAGE], locals);
    touch_units(simulator, GRAIN_HUGE_PAGE, arrays.huge_pages, counts[GRAIN_HUGE_PAGE],
                counts[GRAIN_HUGE_PAGE]);
    touch_code_lines(simulator, arrays.code_lines, path->code_line_count, locals);
    if (simulator->counting)
        count_run(path, arrays.transitions, simulator, pending);
    move_call_stack(path, arrays.pushes, call_stack, locals);
    simulator->unsampled_blocks += path->block_count;

    struct batch *batch = simulator->batches->filling;
    unsigned lines = MAX(counts[GRAIN_LINE], path->code_line_count);
    batch->load += MAX(path->distinct_instructions, lines) + path->transition_count;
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
        attribution_costs(&simulator->interval.attribution, &simulator->interval.attribution.scopes,
                          transition->known_scope)
            ->instructions += owed_by(transition, runs);
        transition->known_since = 0;
    }
    count_blocks(path, arrays.words, simulator);
    path->runs = 0;
}
