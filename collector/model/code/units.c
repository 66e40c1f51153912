#include "collector/model/code/units.h"

#include <string.h>

#include "collector/model/base/self_stats.h"

enum {
    LINES_PER_PAGE = 4096 / LINE_BYTES,
    LINES_PER_HUGE_PAGE = (2 << 20) / LINE_BYTES,
};

/* Keeps the number of a 2 MiB page that stands at the page grain apart from those of 4 KiB. */
#define AS_HUGE (UINT64_C(1) << 63)

void units_init(struct units *units, uint32_t longest_atom)
{
    *units = (struct units){.counts = {1, 1, 1, 1}, .code_lines = 1, .longest_atom = longest_atom};
}

void units_clear(struct units *units)
{
    flat_map_clear(&units->ids);
    flat_map_clear(&units->code_line_ids);
    g_free(units->lines);
    g_free(units->atom_at);
    g_free(units->atom_lengths);
    g_free(units->atom_fetches);
    g_free(units->splits);
    arena_clear(&units->arena);
}

void units_make_room(struct units *units)
{
    RESERVE(units->lines, units->line_capacity, units->counts[GRAIN_LINE] + UNITS_OF_A_BLOCK);
    RESERVE(units->splits, units->split_capacity, units->split_count + UNITS_OF_A_BLOCK);
}

static uint32_t id_of(struct units *units, enum grain grain, uint64_t number)
{
    const uint64_t *known = flat_map_find(&units->ids, grain, number);
    if (known)
        return *known;
    flat_map_insert(&units->ids, grain, number, units->counts[grain]);
    return units->counts[grain]++;
}

static uint32_t line_of(struct units *units, uint64_t address, bool huge)
{
    uint64_t number = address / LINE_BYTES;
    uint32_t next = units->counts[GRAIN_LINE];
    uint32_t id = id_of(units, GRAIN_LINE, number);
    if (id == next) {
        uint64_t huge_page = number / LINES_PER_HUGE_PAGE;
        RESERVE(units->atom_at, units->place_capacity, (id + 1) * LINE_BYTES);
        units->lines[id] = (struct line){
            .number = number,
            .page = id_of(units, GRAIN_PAGE, huge ? huge_page | AS_HUGE : number / LINES_PER_PAGE),
            .huge_page = id_of(units, GRAIN_HUGE_PAGE, huge_page),
        };
    }
    return id;
}

static uint32_t code_line_of(struct units *units, uint64_t start)
{
    const uint64_t *known = flat_map_find(&units->code_line_ids, start, 0);
    if (known)
        return *known;
    flat_map_insert(&units->code_line_ids, start, 0, units->code_lines);
    return units->code_lines++;
}

/* `before` is the fetch of the block's previous instruction, or NULL. It saves most look-ups. */
static struct fetch fetch_of(struct units *units, const struct block_instruction *instruction,
                             const struct fetch *before)
{
    uint64_t address = instruction->address, code_start = address - instruction->code_byte;
    bool same_line = before && address / LINE_BYTES == instruction[-1].address / LINE_BYTES;
    bool same_code_line =
        before && code_start == instruction[-1].address - instruction[-1].code_byte;
    uint32_t line =
        same_line ? before->place / LINE_BYTES : line_of(units, address, instruction->huge);
    uint32_t code_line = same_code_line ? before->code_line : code_line_of(units, code_start);

    struct fetch fetch = {line * LINE_BYTES + address % LINE_BYTES, line, code_line, code_line};
    if (address % LINE_BYTES + instruction->length > LINE_BYTES)
        fetch.last_line = line_of(units, address + LINE_BYTES, instruction->huge);
    if (instruction->code_byte + instruction->length > LINE_BYTES)
        fetch.last_code_line = code_line_of(units, code_start + LINE_BYTES);
    return fetch;
}

static uint32_t add_atom(struct units *units, const struct fetch *fetches)
{
    uint32_t atom = units->counts[GRAIN_INSTRUCTION]++;
    RESERVE(units->atom_lengths, units->length_capacity, atom + 1);
    RESERVE(units->atom_fetches, units->fetches_capacity, atom + 1);
    units->atom_fetches[atom] = fetches;
    return atom;
}

static void extend_atom(struct units *units, uint32_t atom)
{
    units->atom_at[units->atom_fetches[atom][units->atom_lengths[atom]++].place] = atom;
}

/* Leaves `head` its first `length` instructions, and returns the atom of the rest. */
static uint32_t split_atom(struct units *units, uint32_t head, uint32_t length)
{
    uint32_t tail = add_atom(units, units->atom_fetches[head] + length);
    for (uint32_t i = length; i < units->atom_lengths[head]; i++)
        extend_atom(units, tail);
    units->atom_lengths[head] = length;
    units->splits[units->split_count++] = (struct split){head, tail, length};
    units->split_in[units_district(head)] = units->split_in[ANY_DISTRICT] = units->split_count;
    SELF_COUNT(atoms_split, 1);
    return tail;
}

/* Makes an atom start at the first of `count` fetches and stay within them. Returns its length. */
static uint32_t align_atom(struct units *units, const struct fetch *fetches, uint32_t count)
{
    uint32_t atom = units->atom_at[fetches->place];
    if (!atom) {
        atom = add_atom(units, fetches);
        for (uint32_t i = 0;
             i < MIN(count, units->longest_atom) && !units->atom_at[fetches[i].place]; i++)
            extend_atom(units, atom);
        return units->atom_lengths[atom];
    }

    uint32_t before = 0;
    while (units->atom_fetches[atom][before].place != fetches->place)
        before++;
    if (before)
        atom = split_atom(units, atom, before);

    uint32_t shared = 1;
    while (shared < MIN(count, units->atom_lengths[atom]) &&
           units->atom_fetches[atom][shared].place == fetches[shared].place)
        shared++;
    if (shared < units->atom_lengths[atom])
        split_atom(units, atom, shared);
    return shared;
}

_Static_assert(sizeof(struct fetch) >= sizeof(void *), "a spare array starts with the next one");

static struct fetch *take_fetches(struct units *units, uint32_t count)
{
    struct fetch *spare = units->spare_fetches[count];
    if (!spare)
        return arena_take(&units->arena, count * sizeof *spare);
    memcpy(&units->spare_fetches[count], spare, sizeof(void *));
    return spare;
}

/* An atom keeps the array that it was made from, so no more are kept than there are atoms. */
void units_release(struct units *units, const struct fetch *fetches, uint32_t count)
{
    for (const struct fetch *fetch = fetches; fetch < fetches + count; fetch++)
        if (units->atom_fetches[units->atom_at[fetch->place]] == fetch)
            return;
    void *spare = (void *)fetches;
    memcpy(spare, &units->spare_fetches[count], sizeof(void *));
    units->spare_fetches[count] = spare;
}

const struct fetch *units_place(struct units *units, const struct block *block)
{
    if (units->counts[GRAIN_LINE] >= UNITS_MAX_LINES)
        return NULL;
    struct fetch *fetches = take_fetches(units, block->count);
    for (uint32_t i = 0; i < block->count; i++)
        fetches[i] = fetch_of(units, &block->instructions[i], i ? &fetches[i - 1] : NULL);
    for (uint32_t i = 0; i < block->count;)
        i += align_atom(units, fetches + i, block->count - i);
    return fetches;
}
