/* Works a path out by running its blocks once against empty stacks and a symbolic call stack. */
#include <string.h>

#include "collector/model/base/self_stats.h"
#include "collector/model/path_cache/path.h"

enum {
    MAX_UNITS = 1024,
    FILTER_BITS = 4096,
    INNER_BINS = 16,
    SET_COUNTERS = 256,
    FARTHEST_SLOT = 1 << 30,
};

struct use {
    uint32_t unit;
    uint16_t weight;
    uint16_t rank;
    uint16_t first_run, last_run; /* of an atom: where it starts among the draft's `users` */
    struct local_context first;
    struct local_context last;
};

static const struct use scrap;

/* An LRU stack small enough to search. */
struct recency {
    uint32_t count;
    uint32_t weight;
    uint16_t bins[INNER_BINS];
    uint64_t filter[FILTER_BITS / 64]; /* no bit, no need to search */
    uint16_t order[MAX_UNITS];         /* indexes of `uses`, the most recent last */
    struct use uses[MAX_UNITS];
};

struct draft {
    struct simulator *simulator;
    bool refused;
    struct path path;
    uint32_t instructions;
    uint32_t line;      /* the last one accessed */
    uint32_t code_line; /* likewise */
    uint32_t stays;     /* instructions wholly in the line of the one before */
    struct transition transitions[PATH_LOCALS];
    uint32_t words[PIECE_MAX_WORDS];
    int32_t popped_slots[PATH_MAX_POPS];
    struct pushed_frame frames[UINT8_MAX];
    struct recency grains[GRAINS];
    struct recency code_lines;
    struct local_context users[PATH_MAX_INSTRUCTIONS];  /* of each instruction that runs */
    struct local_span spans[2 * PATH_MAX_INSTRUCTIONS]; /* the first users, and then the last */
};

static struct use *newest(struct recency *recency)
{
    return &recency->uses[recency->order[recency->count - 1]];
}

/* Moves a unit to the top. Returns its distance, or REUSE_COLD if it is not there. */
static uint32_t reuse_inside(struct recency *recency, uint32_t unit)
{
    if (!(recency->filter[unit % FILTER_BITS / 64] >> unit % 64 & 1))
        return REUSE_COLD;
    uint32_t weight = 0;
    for (uint32_t at = recency->count; at-- > 0;) {
        uint16_t index = recency->order[at];
        weight += recency->uses[index].weight;
        if (recency->uses[index].unit != unit)
            continue;
        for (; at + 1 < recency->count; at++)
            recency->order[at] = recency->order[at + 1];
        recency->order[at] = index;
        return weight - 1;
    }
    return REUSE_COLD;
}

static void add_unit(struct draft *draft, struct recency *recency, uint32_t unit, uint16_t weight)
{
    if (recency->count == MAX_UNITS) {
        draft->refused = true;
        return;
    }
    recency->filter[unit % FILTER_BITS / 64] |= UINT64_C(1) << unit % 64;
    recency->order[recency->count] = recency->count;
    recency->uses[recency->count++] = (struct use){
        .unit = unit, .weight = weight, .first_run = UINT16_MAX, .first = draft->path.last};
    recency->weight += weight;
}

static void access_unit(struct draft *draft, enum grain grain, uint32_t unit, uint16_t weight)
{
    struct recency *recency = &draft->grains[grain];
    uint32_t distance = reuse_inside(recency, unit);
    if (distance != REUSE_COLD) {
        const uint32_t *capacities = draft->simulator->options->capacities;
        recency->bins[reuse_stack_bin(distance)] += weight;
        for (int level = 0; grain == GRAIN_INSTRUCTION && level < CACHE_LEVELS; level++)
            draft->path.inner_capacity_misses[level] += distance >= capacities[level] ? weight : 0;
    } else {
        add_unit(draft, recency, unit, weight);
    }
}

INLINED void access_code_line(struct draft *draft, uint32_t line)
{
    if (line != draft->code_line && reuse_inside(&draft->code_lines, line) == REUSE_COLD)
        add_unit(draft, &draft->code_lines, line, 1);
    draft->code_line = line;
}

/* The instruction that ran last is the last user so far of the newest line and page. */
static void note_last_user(struct draft *draft)
{
    for (int grain = GRAIN_LINE; draft->line && grain < GRAINS; grain++)
        newest(&draft->grains[grain])->last = draft->path.last;
}

/* For an instruction, `path.last`, that is not wholly in the line of the one before. */
static void access_lines(struct draft *draft, const struct fetch *fetch)
{
    const struct units *units = &draft->simulator->code.units;
    for (int grain = GRAIN_LINE; grain < GRAINS; grain++) {
        uint32_t first = units_around(units, fetch->place / LINE_BYTES, grain);
        uint32_t last = units_around(units, fetch->last_line, grain);
        access_unit(draft, grain, first, 1);
        if (last != first) {
            newest(&draft->grains[grain])->last = draft->path.last;
            access_unit(draft, grain, last, 1);
        }
    }
    draft->line = fetch->last_line;
}

/* The local in which `site` runs next. */
static uint8_t local_of(struct draft *draft, uint32_t site)
{
    struct path *path = &draft->path;
    uint32_t function = draft->simulator->tree->sites[site].function;
    if (path->from.site == NO_SITE && path->from.local >= PATH_FIRST_TRANSITION &&
        draft->transitions[path->from.local - PATH_FIRST_TRANSITION].function == function)
        return path->from.local;

    unsigned index = 0;
    while (index < path->transition_count &&
           (draft->transitions[index].call_site != path->from.site ||
            draft->transitions[index].from_local != path->from.local ||
            draft->transitions[index].function != function))
        index++;
    if (PATH_FIRST_TRANSITION + index == PATH_LOCALS) {
        draft->refused = true;
        return PATH_FIRST_TRANSITION;
    }
    if (index == path->transition_count) {
        draft->transitions[path->transition_count++] = (struct transition){
            .known_from = UINT64_MAX,
            .call_site = path->from.site,
            .site = site,
            .function = function,
            .from_local = path->from.local,
            .calls = path->from.site != NO_SITE,
        };
    }
    return PATH_FIRST_TRANSITION + index;
}

static void add_instructions(struct draft *draft, const struct placed_block *placed)
{
    const struct block *block = placed->block;
    struct path *path = &draft->path;
    uint8_t local = 0;
    for (uint32_t i = 0; i < block->count; i++) {
        const struct fetch *fetch = &placed->fetches[i];
        uint32_t site = block->instructions[i].site;
        if (!i || block->several_functions) {
            local = local_of(draft, site);
            path->from = (struct local_context){NO_SITE, local};
        }
        draft->transitions[local - PATH_FIRST_TRANSITION].instructions++;
        bool stays = fetch->place / LINE_BYTES == draft->line && fetch->last_line == draft->line;
        if (!stays)
            note_last_user(draft);
        path->last = (struct local_context){site, local};
        draft->users[draft->instructions + i] = path->last;
        if (stays)
            draft->stays++;
        else
            access_lines(draft, fetch);
        access_code_line(draft, fetch->code_line);
        access_code_line(draft, fetch->last_code_line);
    }
}

static void add_atoms(struct draft *draft, const struct placed_block *placed)
{
    const struct units *units = &draft->simulator->code.units;
    for (uint32_t i = 0; i < placed->block->count;) {
        uint32_t atom = units->atom_at[placed->fetches[i].place];
        access_unit(draft, GRAIN_INSTRUCTION, atom, units->atom_lengths[atom]);
        struct use *use = newest(&draft->grains[GRAIN_INSTRUCTION]);
        use->last_run = draft->instructions + i;
        use->first_run = MIN(use->first_run, use->last_run);
        i += units->atom_lengths[atom];
    }
}

static void add_return(struct draft *draft, int32_t slot)
{
    struct path *path = &draft->path;
    if (path->push_count) {
        const struct pushed_frame *frame = &draft->frames[--path->push_count];
        draft->refused |= frame->slot != slot;
        path->from.local = frame->call.local;
    } else if (path->pop_count == PATH_MAX_POPS || path->highest > slot) {
        draft->refused = true;
    } else {
        draft->popped_slots[path->pop_count++] = slot;
        path->from.local = path->pop_count;
        path->highest = -FARTHEST_SLOT;
    }
}

/* Mirrors call_stack_depart(), and refuses whatever that would set aside. */
static void add_departure(struct draft *draft, enum block_end end, int64_t stack_delta)
{
    struct path *path = &draft->path;
    int64_t pointer = path->stack_delta + stack_delta;
    if (ABS(pointer) >= FARTHEST_SLOT || (end == BLOCK_JUMP && stack_delta < -CALL_STACK_LEAP) ||
        path->push_count == G_N_ELEMENTS(draft->frames)) {
        draft->refused = true;
        return;
    }
    path->stack_delta = pointer;
    path->last_end = end;
    if (end == BLOCK_FALLS)
        return;
    if (end == BLOCK_RETURN)
        add_return(draft, pointer - RETURN_ADDRESS_BYTES);

    int32_t before = end == BLOCK_CALL ? pointer + RETURN_ADDRESS_BYTES : pointer;
    if (path->push_count)
        draft->refused |= draft->frames[path->push_count - 1].slot < before;
    else
        path->highest = MAX(path->highest, before);
    if (end == BLOCK_CALL) {
        draft->frames[path->push_count++] = (struct pushed_frame){pointer, path->last};
        path->from = path->last;
    }
}

static void add_blocks(struct draft *draft)
{
    size_t count = draft->path.word_count;
    for (size_t at = 0, taken; at < count && !draft->refused; at += taken) {
        const struct placed_block *placed = &draft->simulator->code.blocks[draft->words[at]];
        int64_t stack_delta;
        taken = block_stack_delta(placed->block, draft->words + at, count - at, &stack_delta);
        if (!taken || draft->instructions + placed->block->count > PATH_MAX_INSTRUCTIONS) {
            draft->refused = true;
            return;
        }
        draft->path.block_count++;
        draft->path.collected |= placed->block->collected;
        add_atoms(draft, placed);
        add_instructions(draft, placed);
        add_departure(draft, placed->block->end, stack_delta);
        draft->instructions += placed->block->count;
    }
}

/*
 * Placing a block may split atoms, so all are placed before any atom is looked at. What is read of
 * them then lies far apart, and is fetched here.
 */
static bool place_blocks(struct draft *draft)
{
    struct simulator *simulator = draft->simulator;
    for (size_t at = 0; at < draft->path.word_count;) {
        const struct placed_block *placed = simulator_block(simulator, draft->words[at], NULL);
        if (!placed)
            return false;
        __builtin_prefetch(&simulator->code.units.atom_at[placed->fetches->place]);
        __builtin_prefetch(&simulator->code.units.lines[placed->fetches->last_line]);
        __builtin_prefetch(&simulator->tree->sites[placed->block->instructions->site]);
        __builtin_prefetch(placed->block->instructions + placed->block->count - 1);
        at += placed->block->dynamic_stack ? 3 : 1;
    }
    return true;
}

/* Sets that share a counter only make this refuse more. */
static bool could_evict_itself(const struct draft *draft)
{
    const struct thread *thread = draft->simulator->thread;
    const struct cache *l1i = &thread->caches[LEVEL_L1I];
    const struct recency *lines = &draft->grains[GRAIN_LINE];
    if (draft->code_lines.count > l1i->set_count * l1i->ways_per_set)
        return true;
    for (int level = 0; simulator_needs_users(draft->simulator) && level < CACHE_LEVELS; level++)
        if (draft->grains[GRAIN_INSTRUCTION].weight > draft->simulator->options->capacities[level])
            return true;
    uint16_t in_set[SET_COUNTERS] = {0};
    for (uint32_t i = 0; lines->count > l1i->ways_per_set && i < lines->count; i++) {
        uint64_t number = draft->simulator->code.units.lines[lines->uses[i].unit].number;
        if (++in_set[cache_set_of(l1i->set_count, number) % SET_COUNTERS] > l1i->ways_per_set)
            return true;
    }
    return draft->grains[GRAIN_PAGE].count > thread->caches[LEVEL_ITLB].ways_per_set;
}

static void rank_units(struct recency *recency)
{
    for (uint32_t at = 0, rank = 0; at < recency->count; at++) {
        struct use *use = &recency->uses[recency->order[at]];
        use->rank = rank;
        rank += use->weight;
    }
}

/* The atoms' first users in the order of first use, or their last in the order of last use. */
static uint16_t list_users(const struct draft *draft, bool last, struct local_span *spans)
{
    const struct recency *atoms = &draft->grains[GRAIN_INSTRUCTION];
    struct local_context next = {NO_SITE, 0};
    uint16_t count = 0, position = 0;
    for (uint32_t at = 0; at < atoms->count; at++) {
        const struct use *use = &atoms->uses[last ? atoms->order[at] : at];
        const struct local_context *user = draft->users + (last ? use->last_run : use->first_run);
        for (const struct local_context *end = user + use->weight; user < end; user++, position++) {
            if (user->site != next.site || user->local != next.local)
                spans[count++] = (struct local_span){user->site, position, user->local};
            next = (struct local_context){user->site + 1, user->local};
        }
    }
    return count;
}

/* Ranks the units, and fills in the counts that fix the path's size. */
static void measure(struct draft *draft)
{
    struct path *path = &draft->path;
    note_last_user(draft);
    path->distinct_instructions = draft->grains[GRAIN_INSTRUCTION].weight;
    for (int grain = 0; grain < GRAINS; grain++) {
        struct recency *recency = &draft->grains[grain];
        recency->bins[0] += grain == GRAIN_INSTRUCTION ? 0 : draft->stays;
        rank_units(recency);
        path->touch_counts[grain] = recency->count;
        for (int bin = 0; bin < INNER_BINS; bin++)
            path->inner_reuse_count += recency->bins[bin] != 0;
    }
    rank_units(&draft->code_lines);
    path->code_line_count = draft->code_lines.count;
    if (simulator_needs_users(draft->simulator)) {
        path->first_user_count = list_users(draft, false, draft->spans);
        if (path->distinct_instructions < draft->instructions)
            path->last_user_count = list_users(draft, true, draft->spans + path->first_user_count);
    }
}

static void write_touches(struct touches *groups, const struct recency *recency)
{
    for (uint32_t i = 0, start = 0, weight = 0; i < groups_of(recency->count) * GROUP; i++) {
        const struct use *use = i < recency->count ? &recency->uses[i] : &scrap;
        start = i % GROUP ? start : weight;
        weight += use->weight;
        groups[i / GROUP].units[i % GROUP] = use->unit;
        groups[i / GROUP].places[i % GROUP] = (int16_t)(use->rank - start);
        groups[i / GROUP].ends[i % GROUP] = weight - start;
    }
}

static void write_cached_touches(struct cached_touches *groups, const struct recency *recency)
{
    for (uint32_t i = 0; i < recency->count; i++) {
        const struct use *use = &recency->uses[i];
        struct cached_touches *group = &groups[i / GROUP];
        group->units[i % GROUP] = use->unit;
        group->places[i % GROUP] = (int16_t)(use->rank - i / GROUP * GROUP);
        group->first_locals[i % GROUP] = use->first.local - PATH_FIRST_TRANSITION;
        group->last_locals[i % GROUP] = use->last.local - PATH_FIRST_TRANSITION;
        group->first_sites[i % GROUP] = use->first.site;
        group->last_sites[i % GROUP] = use->last.site;
    }
}

static void write_code_touches(struct code_touches *groups, const struct recency *recency)
{
    for (uint32_t i = 0; i < groups_of(recency->count) * GROUP; i++) {
        const struct use *use = &recency->uses[MIN(i, recency->count - 1)];
        struct code_touches *group = &groups[i / GROUP];
        group->lines[i % GROUP] = use->unit;
        group->places[i % GROUP] = (int16_t)(use->rank - i / GROUP * GROUP);
        group->first_locals[i % GROUP] = use->first.local - PATH_FIRST_TRANSITION;
        group->first_sites[i % GROUP] = use->first.site;
        group->count += i < recency->count;
    }
}

static void list_districts(struct path *path, const struct recency *atoms)
{
    for (int i = 0; i < PATH_DISTRICTS; i++)
        path->districts[i] = units_district(atoms->uses[0].unit);
    for (uint32_t i = 1, count = 1; i < atoms->count; i++) {
        uint16_t district = units_district(atoms->uses[i].unit);
        bool known = false;
        for (int j = 0; j < PATH_DISTRICTS; j++)
            known |= path->districts[j] == district;
        if (!known && count == PATH_DISTRICTS)
            path->districts[0] = ANY_DISTRICT;
        else if (!known)
            path->districts[count++] = district;
    }
}

static void write_all_touches(struct path *path, struct draft *draft, struct arena *arena)
{
    size_t size = (path_touch_bytes(path) + CACHE_LINE - 1) & -CACHE_LINE;
    path->touches = arena_take(arena, size);
    path->last_page = newest(&draft->grains[GRAIN_PAGE])->unit;
    path->last_huge_page = newest(&draft->grains[GRAIN_HUGE_PAGE])->unit;
    struct path_touches touches = path_touches(path);
    write_cached_touches(touches.lines, &draft->grains[GRAIN_LINE]);
    write_cached_touches(touches.pages, &draft->grains[GRAIN_PAGE]);
    write_touches(touches.huge_pages, &draft->grains[GRAIN_HUGE_PAGE]);
    write_touches(touches.atoms, &draft->grains[GRAIN_INSTRUCTION]);
    write_code_touches(touches.code_lines, &draft->code_lines);
    SELF_COUNT(path_bytes, size);
}

static struct path *write_path(struct draft *draft, struct path_memory *memory)
{
    size_t size = path_bytes(&draft->path);
    struct path *path = arena_take(&memory->paths, size);
    *path = draft->path;
    path->splits = draft->simulator->code.units.split_count;

    struct path_arrays arrays = path_arrays(path);
    memcpy(arrays.transitions, draft->transitions,
           path->transition_count * sizeof *arrays.transitions);
    memcpy(arrays.words, draft->words, path->word_count * sizeof *arrays.words);
    memcpy(arrays.popped_slots, draft->popped_slots, path->pop_count * sizeof *arrays.popped_slots);
    write_all_touches(path, draft, &memory->touches);
    list_districts(path, &draft->grains[GRAIN_INSTRUCTION]);
    memcpy(arrays.pushes, draft->frames, path->push_count * sizeof *arrays.pushes);
    memcpy(arrays.first_users, draft->spans,
           (path->first_user_count + path->last_user_count) * sizeof *draft->spans);
    for (int grain = 0; grain < GRAINS; grain++)
        for (int bin = 0; bin < INNER_BINS; bin++)
            if (draft->grains[grain].bins[bin])
                *arrays.inner_reuse++ =
                    (struct inner_reuse){grain, bin, draft->grains[grain].bins[bin]};
    SELF_COUNT(paths_built, 1);
    SELF_COUNT(path_bytes, size);
    return path;
}

struct path *path_build(struct simulator *simulator, struct path_memory *memory,
                        const uint32_t *words, size_t count)
{
    struct draft draft; /* large, so only what is read before it is written is set */
    draft.simulator = simulator;
    draft.refused = false;
    draft.path = (struct path){.word_count = count, .highest = -FARTHEST_SLOT};
    draft.instructions = draft.line = draft.code_line = draft.stays = 0;
    for (int grain = 0; grain < GRAINS; grain++)
        memset(&draft.grains[grain], 0, offsetof(struct recency, order));
    memset(&draft.code_lines, 0, offsetof(struct recency, order));
    memcpy(draft.words, words, count * sizeof *words); /* the program can change the original */

    if (!place_blocks(&draft))
        return NULL;
    add_blocks(&draft);
    if (draft.refused || could_evict_itself(&draft))
        return NULL;
    measure(&draft);
    return write_path(&draft, memory);
}
