/*
 * A program's or a library's code as a linker sees it: a row of pieces, most of them functions with
 * a section each. Given an order, text_section_place() works out the addresses that a relink would
 * give.
 */
#pragma once

#include <stdint.h>

#include "collector/codemap/elf_file.h"

#define NO_PIECE UINT32_MAX

enum {
    PAGE_BYTES = 4096,
};

enum linker {
    LINKER_LLD,
    LINKER_GOLD,
    LINKER_OTHER, /* takes no order, so the relink is with lld and -z separate-code */
};

struct piece {
    uint64_t start, size;
    uint32_t alignment;
    const char *name;   /* NULL for code that no symbol covers */
    GPtrArray *aliases; /* its other names, or NULL */
    uint32_t copy;      /* for a local symbol, its number from 1 among those of its name; else 0 */
    uint32_t symbol;    /* its place in the symbol table */
    /*
     * The first of the pieces that an order moves together. For lld those share a section, and for
     * gold a name, and `next_namesake` links them.
     */
    uint32_t leader, next_namesake;
    /*
     * For a leader, a name that moves those and no others, or NULL. lld sorts the sections that
     * share a name in a way that depends on its own build, so our orders for lld leave them alone.
     */
    const char *order_name;
    bool in_text;     /* else it is a whole other section, such as the PLT */
    bool is_function; /* and not start-up code, or code with no name */
    bool joined;      /* the padding before it is the assembler's, so it starts no section */
};

struct text_section {
    struct elf_file *file;
    enum linker linker;
    uint64_t start, end; /* of the .text section */
    uint64_t file_offset;
    uint32_t alignment;   /* the greatest that any of its pieces has */
    struct piece *pieces; /* by address, and apart */
    uint32_t count;
    GHashTable *by_name;   /* a name or alias, to a GSList of the functions that have it */
    GArray *link_order;    /* the sections of .text, in the order of their object files */
    GArray *earlier_order; /* those that an order for lld put first; else empty */
    uint32_t displaced; /* the pieces before this one have only a guessed place in `link_order` */
    GStringChunk *names;
};

/* NULL unless the file is an ELF file with a .text section and a symbol table. */
struct text_section *text_section_read(const char *path);
void text_section_free(struct text_section *text);

/* As far as is known. Only lld's padding shows where every section ends. */
bool text_section_starts_section(const struct text_section *text, uint32_t piece);

/* NO_PIECE if there is none. */
uint32_t text_section_piece_at(const struct text_section *text, uint64_t offset);

/* The pieces with this name, as GUINT_TO_POINTER, by address. */
const GSList *text_section_named(const struct text_section *text, const char *name);

/* The leaders that the names of an order file move. Names that move none are passed over. */
GArray *text_section_find_order(const struct text_section *text, char *const *names);

/* The room that the pieces of a leader take, with their padding. */
uint64_t text_section_bytes_moved(const struct text_section *text, uint32_t leader);

/* The bytes of a piece in .text, or NULL if the file has been cut short. The caller frees them. */
uint8_t *text_section_read_code(const struct text_section *text, const struct piece *piece);

/*
 * Sets `addresses`, by piece, to where a relink puts each one. `order` holds distinct leaders. They
 * go first, and the rest follow in the linker's own order. .text starts `shift` bytes later.
 */
void text_section_place(const struct text_section *text, const uint32_t *order, size_t count,
                        uint64_t shift, uint64_t *addresses);

/* The same for the ordered pieces alone, which is cheaper. Returns where they end. */
uint64_t text_section_place_ordered(const struct text_section *text, const uint32_t *order,
                                    size_t count, uint64_t shift, uint64_t *addresses);

/* The same for the pieces as they lie now. */
void text_section_place_as_linked(const struct text_section *text, uint64_t shift,
                                  uint64_t *addresses);
