/* The inside of the code map, shared by the files of this folder. */
#pragma once

#include "collector/codemap/codemap.h"
#include "collector/codemap/dwarf_file.h"
#include "collector/codemap/perf_map.h"
#include "collector/codemap/source_map.h"
#include "collector/codemap/symbols.h"

enum {
    GRANULE_BYTES = 64, /* until it can be named, run-time code is split into parts of this size */
};

/* A loadable part of an ELF file. */
struct segment {
    uint64_t file_offset, size, offset;
};

struct module_state {
    struct module public;
    const char *file_name;           /* its name unless it is the main module */
    GArray *segments;                /* struct segment, executable ones first */
    uint64_t fixed_start, fixed_end; /* its addresses, unless it can be loaded anywhere */
    struct symbols symbols;
    /*
     * For symbol i, [2i] is the index of its function and [2i + 1] that of the gap after it, or 0
     * until code there has run.
     */
    uint32_t *slots;

    /* Held for an upload, and where there is debug information. `debug` is NULL if `file` has it.
     */
    struct elf_file *file, *debug;
    struct dwarf_file *dwarf;
    struct source_map *sources;

    /* For run-time code. */
    int pid;
    const struct module_state *forked_from;
    GHashTable *granules; /* address / GRANULE_BYTES, to a provisional function index */
    struct function_state *nameless;
};

struct function_state {
    struct function public;
    bool collected;
    uint64_t origin;         /* as in struct extent */
    bool described;          /* by debug information, which then decides `static_file` */
    const char *static_file; /* the source file of a static function */
    const Dwarf_CU *unit;    /* its compilation unit, until the module's files are closed */
};

struct codemap {
    char *collect;
    char *bundle_root;
    struct origins origins;
    struct perf_maps *perf_maps;
    GStringChunk *strings;
    GPtrArray *modules;   /* struct module_state */
    GHashTable *by_key;   /* a file's identity on disk, or its name and build id, to its module */
    GPtrArray *functions; /* struct function_state, or NULL for an index that is only provisional */
    bool has_main;
    struct stat main_file;
    unsigned held_files;
    GArray *source_calls; /* struct source_call */
    bool finished;
};

/* A stretch of offsets that all belong to one function. */
struct extent {
    uint64_t start, end;
    uint32_t function;
    bool collected;
    uint64_t origin; /* the offset from which the function is divided into code lines */
};

/* The module of a mapped file, or NULL if it holds run-time code. */
struct module_state *module_for_file(struct codemap *codemap, const char *path);
struct module_state *module_for_run_time(struct codemap *codemap, int pid,
                                         const struct module_state *forked_from);
struct module_state *module_new(struct codemap *codemap, const char *name);

/* Adds module 0, which NO_SITE belongs to: what ran after the analyser's table of sites filled. */
void module_add_unknown(struct codemap *codemap);

/* For a module that has `dwarf`. Maps its file too. NULL if either cannot be read. */
Dwarf *module_open_dwarf(struct module_state *module);

/* The bytes at an offset, once the module's file is mapped. NULL if it does not hold them all. */
const uint8_t *module_code(const struct module_state *module, uint64_t offset, uint64_t size);

void module_close_files(struct module_state *module);
void module_free(struct module_state *module);

/* The name of the function at `start`. `symbol` is NULL for a gap. The caller frees it. */
char *module_symbol_name(const struct module_state *module, const struct symbol *symbol,
                         uint64_t start, bool parameters);

/* Gives the module another name, and with it the functions that are named after it. */
void module_rename(struct codemap *codemap, struct module_state *module, const char *name);

/* Makes the function at an offset if it is new. */
struct extent module_extent(struct codemap *codemap, struct module_state *module, uint64_t offset);

/* The function at an offset, or NULL if it never ran. */
struct function_state *module_function(const struct codemap *codemap,
                                       const struct module_state *module, uint64_t offset);

/* Reads the perf map of a run-time module, and makes the function that it names at an offset. */
void module_read_perf_map(struct codemap *codemap, struct module_state *module);
void module_name_run_time(struct codemap *codemap, struct module_state *module, uint64_t offset);
