/*
 * The code map of a run: which module and function an address belongs to while the program runs,
 * and its file, line and inlined calls afterwards.
 */
#pragma once

#include <stdint.h>

#include "collector/model/results.h"
#include "common/profile/toolchain.h"

struct codemap;

/* The executable mappings of one process image. */
struct address_space;

/* A file of code, or the code that one process image made at run time. */
struct module {
    uint32_t id;
    const char *name;     /* "main" for the main program */
    const char *build_id; /* or NULL */
    const char *sha256;   /* of a system file that the job brought; else NULL */
    const char *compiler; /* as a file of the build names it; else NULL */
    enum toolchain toolchain;
    bool main;
    bool system;   /* of the environment, and not of the build */
    bool stripped; /* a file of the build that has no symbol table of its own */
    bool run_time; /* no file backs it, and its offsets are addresses */
    bool ran;
};

/* A machine-level function: a symbol, a PLT stub, or a stretch of code that has no name. */
struct function {
    uint32_t index; /* below codemap_function_count(); varies between runs */
    const struct module *module;
    uint64_t offset, size;
    const char *symbol; /* the exact linker name, or NULL */
    const char *name;

    /* From codemap_finish() on. */
    const char *file;  /* or NULL */
    uint32_t line;     /* or 0 */
    char id[17];       /* its identity across builds */
    uint32_t family;   /* the `index` of one function, the same for all that share its `id` */
    char code_hash[9]; /* of its machine code, wherever that lies; or empty */
    bool static_libc;  /* a part of the C library that was linked into this module */
};

struct source_frame {
    const char *function;
    const char *file; /* or NULL */
    uint32_t line;    /* or 0 */
    bool inlined;
};

enum {
    CODEMAP_MAX_FRAMES = 64, /* at one address */
    CODEMAP_CALL_SITES = 4,
};

/* An edge between source functions, in code that ran and has debug information. */
struct source_call {
    const struct module *module;
    const char *caller, *callee;
    uint32_t inlined, called;                          /* sites */
    uint64_t weight;                                   /* instructions run at those sites */
    struct source_frame called_at[CODEMAP_CALL_SITES]; /* the first of the `called` */
};

struct codemap *codemap_new(const struct options *options);

/* Whose a file is. The last two are the system's. */
enum origin {
    ORIGIN_BUILD,
    ORIGIN_MACHINE,
    ORIGIN_BROUGHT, /* in a job's runtime or image */
};

struct origins {
    enum origin (*of)(const char *path, const void *data);
    const void *data;
};

/* Without them, what lies in this machine's system folders is its own, and the rest is build. */
void codemap_set_origins(struct codemap *codemap, struct origins origins);
void codemap_free(struct codemap *codemap);

/* Makes this file the main module in place of the one so far, whether or not it has run. */
void codemap_set_main(struct codemap *codemap, const char *path);

/* `program` is the path of the image's executable. The first one given is the main module. */
struct address_space *address_space_new(struct codemap *codemap, const char *program, int pid);
struct address_space *address_space_fork(const struct address_space *parent, int pid);
void address_space_free(struct address_space *space);

/* Replaces whatever lay in the range. `path`, and then the result, are NULL if no file backs it. */
const struct module *address_space_map(struct address_space *space, uint64_t start, uint64_t length,
                                       const char *path, uint64_t file_offset);

/* Fills `instruction` for the `length` bytes at `address`. */
void address_space_locate(struct address_space *space, uint64_t address, uint8_t length,
                          struct instruction *instruction);

/*
 * Appends to `addresses`, an array of uint64_t, where the functions start that lie in the same
 * mapping as `address`, and have a linker name that matches `glob`. It leaves out PLT stubs, and
 * the cold parts of functions.
 */
void address_space_find(const struct address_space *space, uint64_t address, const char *glob,
                        GArray *addresses);

/* The function's name and module at an address, for an error message. The caller frees it. */
char *address_space_describe(struct address_space *space, uint64_t address);

/*
 * Reads debug information for the code that ran, and perf maps. Call it after the last image has
 * ended; a second call does nothing. Until then there are no files, lines or inlined frames.
 */
void codemap_finish(struct codemap *codemap, const struct results *results);

/* What follows lasts as long as the code map. Equal names, and equal files, are equal pointers. */

/* NULL past the last. */
const struct module *codemap_module(const struct codemap *codemap, uint32_t id);

/* NULL if it never ran. */
const struct module *codemap_main_module(const struct codemap *codemap);
enum toolchain codemap_toolchain(const struct codemap *codemap); /* of that module */

/* Use this and not `site->function`, which for run-time code is only provisional. */
const struct function *codemap_function(const struct codemap *codemap, const struct site *site);
bool codemap_is_provisional(const struct codemap *codemap, uint32_t function);
uint32_t codemap_function_count(const struct codemap *codemap);

/* Whether a function whose linker name matches `glob` has run, counted or not. */
bool codemap_ran(const struct codemap *codemap, const char *glob);

struct function_bounds {
    uint64_t start, end; /* offsets */
};

/*
 * A struct function_bounds for each function of a file, ascending, whether or not it ran. A row of
 * PLT stubs is one function here. The caller frees the array.
 */
GArray *codemap_function_bounds(const struct codemap *codemap, const struct module *module);

/* Fills in the frames at a site, innermost first, and returns how many: at least one. */
size_t codemap_frames(const struct codemap *codemap, const struct site *site,
                      struct source_frame frames[CODEMAP_MAX_FRAMES]);

/*
 * Sentences on why no function that ran matches the option `collect`, or NULL if one does. The
 * caller frees them. `all_processes` says that none was left out of the profile.
 */
char *codemap_explain_unmatched(const struct codemap *codemap, const struct results *results,
                                bool all_processes);

/* An unsorted array of struct source_call. */
const GArray *codemap_source_calls(const struct codemap *codemap);

/* The bytes that the map takes for the functions that ran, and the bytes of those functions. */
void codemap_size(const struct codemap *codemap, uint64_t *map_bytes, uint64_t *code_bytes);

/* Orders that are the same in every run: by module name, then by offset. */
int module_compare(const struct module *a, const struct module *b);
int function_compare(const struct function *a, const struct function *b);
