/*
 * Dense ids for the units of one image, from 1 at each grain.
 *
 * Instructions are grouped into atoms: series that every block runs whole or not at all, so that
 * one access stands for them all. When a new block starts or ends inside an atom, the atom is
 * split. It keeps its id for the head, and the split is logged for the threads' stacks to follow.
 *
 * A code line is 64 bytes of one function, counted from the function's start wherever that lies.
 */
#pragma once

#include "collector/model/base/memory.h"
#include "collector/model/code/block.h"

enum {
    UNITS_MAX_LINES = 1 << 23,
    UNITS_DISTRICTS = 2048,
    ANY_DISTRICT = 0,
    UNITS_OF_A_BLOCK = 2 * STREAM_MAX_BLOCK_INSTRUCTIONS,
};

/* Where one instruction lies. */
struct fetch {
    uint32_t place;     /* its first line's id * LINE_BYTES + its byte in that line */
    uint32_t last_line; /* the same line, unless it straddles two */
    uint32_t code_line;
    uint32_t last_code_line;
};

struct line {
    uint64_t number; /* its address / LINE_BYTES */
    uint32_t page;
    uint32_t huge_page;
};

struct split {
    uint32_t head;
    uint32_t tail;
    uint32_t length; /* of the head */
};

struct units {
    uint32_t counts[GRAINS]; /* one more than the last id */
    uint32_t code_lines;     /* likewise */
    uint32_t longest_atom;
    struct flat_map ids;           /* grain, number -> id */
    struct flat_map code_line_ids; /* by the address of the first byte */

    struct line *lines;
    uint32_t *atom_at; /* by place */
    uint8_t *atom_lengths;
    const struct fetch **atom_fetches;
    struct split *splits;
    uint32_t split_count;
    uint32_t split_in[UNITS_DISTRICTS]; /* `split_count` after the last split in each district */

    uint32_t line_capacity, place_capacity, length_capacity, fetches_capacity, split_capacity;
    struct arena arena;                                     /* of the fetches */
    void *spare_fetches[STREAM_MAX_BLOCK_INSTRUCTIONS + 1]; /* a free list for each length */
};

void units_init(struct units *units, uint32_t longest_atom);
void units_clear(struct units *units);

/*
 * Whether a block can be placed without moving `lines` or `splits`, which other threads read. An
 * instruction adds at most two of each.
 */
static inline bool units_have_room(const struct units *units)
{
    return units->counts[GRAIN_LINE] + UNITS_OF_A_BLOCK <= units->line_capacity &&
           units->split_count + UNITS_OF_A_BLOCK <= units->split_capacity;
}

void units_make_room(struct units *units);

/* Gives the block's units their ids. Returns a fetch for each instruction, or NULL when full. */
const struct fetch *units_place(struct units *units, const struct block *block);

/* Takes back what units_place() returned for a block of `count` instructions that is gone. */
void units_release(struct units *units, const struct fetch *fetches, uint32_t count);

/* Atoms that first ran at about the same time share a district, so a path has few. */
static inline uint16_t units_district(uint32_t atom)
{
    return 1 + atom / 256 % (UNITS_DISTRICTS - 1);
}

/* The unit that holds `line` at a grain above the instruction's. */
static inline uint32_t units_around(const struct units *units, uint32_t line, enum grain grain)
{
    if (grain == GRAIN_LINE)
        return line;
    return grain == GRAIN_PAGE ? units->lines[line].page : units->lines[line].huge_page;
}
