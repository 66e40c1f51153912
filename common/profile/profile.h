/*
 * A profile (docs/profile.md) as plain structs that own their data.
 *
 * Profiles come out of a sandbox, and the reader is the one place that checks them. After it:
 *  - a string is valid UTF-8 and never NULL, and is "" where the profile has none;
 *  - a count is at most STAT_MAX, so a double holds it exactly, and is 0 where there is none;
 *  - a pointer to another row is valid, and is NULL only where its comment says so.
 * A name may still be long or hold control characters, and rows need not add up or be sorted.
 */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "common/profile/options.h"
#include "common/profile/stats.h"
#include "common/profile/suite.h"
#include "common/profile/toolchain.h"
#include "common/profile/variation.h"

enum {
    PROFILE_TOP_FUNCTIONS = 30,  /* how many are read without PROFILE_FUNCTIONS */
    PROFILE_CHECKED_PAIRS = 100, /* of each `by_function`; the server stores these as rows */
    PROFILE_MAX_SECTIONS = 8192, /* threads, and regions; the collector writes no more */
    PROFILE_MAX_STACK = 1024,    /* frames */
    ROW_STATS = 10,
    LAYOUT_MAX_LIBRARIES = 16, /* that get an order, besides the program */
    LAYOUT_MAX_FIT_WITH = 8,   /* other benchmarks that an order is fitted to */
    LAYOUT_MAX_CAVEATS = 32,
};

/* The large tables. One that is not asked for costs nothing, and reads as empty. */
enum profile_parts {
    PROFILE_SUMMARY = 0,
    PROFILE_FUNCTIONS = 1 << 0,
    PROFILE_CONTEXTS = 1 << 1,
    PROFILE_CONTEXT_PAIRS = 1 << 2,
    PROFILE_CALLS = 1 << 3,
    PROFILE_THREADS = 1 << 4,
    PROFILE_LAYOUT_GRAPH = 1 << 5, /* each order's names, sample, symbols and edges */
    PROFILE_EVERYTHING = (1 << 6) - 1,
};

/* The statistics of a function, a source line or a context. Use row_stat(). */
struct row_stats {
    uint64_t count[ROW_STATS];
};

/* The statistics that a row can have, in the order of enum stat_id. */
extern const enum stat_id row_stat_ids[ROW_STATS];

/* The statistic that counts each level's misses. */
extern const enum stat_id level_misses[LEVELS];

/* 0 for a statistic that the row does not have. */
uint64_t row_stat(const struct row_stats *stats, enum stat_id stat);

struct profile_line {
    const char *file; /* "" in a last row that holds the lines that are not listed */
    uint64_t line;
    struct row_stats stats;
};

struct profile_function {
    const char *name, *id, *module, *file;
    const char *offset; /* as the profile writes it: "0x1a40" */
    uint64_t address;   /* the offset as a number */
    uint64_t size, line;
    const char *code_hash;
    bool static_libc;
    struct row_stats stats;
    const struct profile_line *lines;
    size_t line_count;
};

struct profile_frame {
    const char *function, *module, *file, *offset;
    uint64_t address, line;
    bool inlined; /* into the next frame of its chain */
};

/* A call path, from the innermost frame outwards. */
struct profile_chain {
    const struct profile_frame *frames;
    size_t depth;
};

/* The same, of frames that other paths share. */
struct profile_path {
    const struct profile_frame *const *frames;
    size_t depth;
};

struct profile_context_pair {
    uint64_t count;
    struct profile_chain evicted, incoming;
};

struct profile_function_pair {
    uint64_t count;
    const char *evicted, *incoming, *evicted_id, *incoming_id;
    /* Its heaviest call paths, with PROFILE_CONTEXT_PAIRS. Of depth 0 if it has none. */
    struct profile_path evicted_path, incoming_path;
};

struct profile_evictions {
    uint64_t total;
    uint64_t by_function_other;                    /* the evictions that `by_function` leaves out */
    const struct profile_context_pair *by_context; /* `pairs` in the JSON */
    const struct profile_function_pair *by_function;
    size_t by_context_count, by_function_count;
};

/* A node of the calling-context tree. */
struct profile_context {
    const struct profile_context *parent;    /* an earlier node, or NULL for a root */
    const struct profile_frame *frame;       /* the function that runs, at its entry */
    const struct profile_frame *const *call; /* the call site in the parent, innermost first */
    size_t call_depth;
    struct row_stats stats;
    struct row_stats folded; /* the part of `stats` that belongs to callees that are not listed */
};

/* A row of `code_map.calls`. */
struct profile_call {
    const char *caller, *callee, *module;
    uint64_t inlined, called;
    const char *file; /* of the first site that is called */
    uint64_t line;
};

/* A thread or a region. */
struct profile_section {
    const char *name;         /* a region's name, or a thread's program */
    uint64_t process, thread; /* 0 for a region */
    struct stats stats;
    struct histogram reuse[GRAINS];
};

struct profile_module {
    const char *name, *build_id;
    const char *sha256;   /* of a system file that the job brought; else empty */
    const char *compiler; /* as a file of the build names it; else empty */
    bool system;
    bool stripped; /* a file of the build that has no symbol table */
    enum toolchain toolchain;
};

/* An option as the profile spells it. */
struct profile_setting {
    const char *name, *value;
};

struct profile_curve_point {
    uint64_t bytes, misses;
    double ratio;
};

struct profile_advised_function {
    const char *name, *module, *id;
    uint64_t misses;
};

struct profile_advice_step {
    const char *text, *flags;
};

struct profile_advice {
    const char *kind, *summary;
    const char *module; /* of the library that an `order` item is for */
    uint64_t misses;
    const struct profile_advised_function *functions;
    const struct profile_advice_step *steps;
    size_t function_count, step_count;
};

struct profile_strings {
    const char *const *items;
    size_t count;
};

struct profile_symbol {
    const char *name;
    uint64_t copy; /* a local symbol's number among those of its name, or 0 */
    struct profile_strings aliases;
    bool split; /* it has a .cold part */
};

/* A call or a branch. A symbol is NULL for a place in another module. Calls have no offsets. */
struct profile_edge {
    const struct profile_symbol *from, *to;
    uint64_t from_offset, to_offset, count;
};

struct layout_misses {
    uint64_t l1i, itlb;
};

enum ranked_layout {
    LAYOUT_LINKED,
    LAYOUT_CALL_GRAPH, /* lld's own order */
    LAYOUT_ORDER,
    LAYOUT_OLD_ORDER, /* one that was given, or that the module was linked with */
    LAYOUT_NO_ORDER,  /* known whenever the old order is */
    LAYOUTS_RANKED,
};

extern const char *const ranked_layout_names[LAYOUTS_RANKED];

/* A layout's misses on the samples. `shifted` is the mean of copies that start a little later. */
struct layout_score {
    bool known;
    struct layout_misses in_place, shifted, benchmarks[1 + LAYOUT_MAX_FIT_WITH];
};

struct layout_ranking {
    size_t benchmarks; /* at most 1 + LAYOUT_MAX_FIT_WITH */
    struct layout_score scores[LAYOUTS_RANKED];
};

/* What a run with edges gives for one module. */
struct profile_order {
    const char *module;
    bool is_program;
    struct layout_ranking ranking;
    struct profile_strings caveats;
    uint64_t left_out; /* functions that ran, and have no name of their own */

    /* With PROFILE_LAYOUT_GRAPH. */
    struct profile_strings names;
    const char *sample;
    const struct profile_symbol *symbols;
    const struct profile_edge *calls, *branches;
    size_t symbol_count, call_count, branch_count;
};

struct profile_layout {
    const struct profile_advice *advice;
    const struct profile_order *orders; /* the program's first, if it has one */
    size_t advice_count, order_count;
    struct profile_strings caveats; /* of a what-if run */
};

/* The range of the whole run's `l1i.misses` under ordinary layouts of the same code. */
struct profile_placement {
    uint64_t layouts;   /* how many were tried; 0 if the profile has no range */
    uint64_t low, high; /* low <= high; the real count may lie outside */
    double density;     /* 0 to 1: how tightly the hot code is packed as linked */
};

struct profile {
    const char *program;
    struct profile_strings args;
    struct options options; /* the defaults, if the profile's cannot be parsed */
    const char *what_if;    /* as the option is spelled; "none" for an ordinary run */
    const struct profile_setting *settings;
    const struct profile_module *modules;
    size_t setting_count, module_count;

    const char *case_name;          /* if this is the profile of one case of a suite */
    const char *harness;            /* if it is that of a whole suite, and sums these `cases` */
    const char *looks_like_suite;   /* a harness, if it is of a suite that ran as a plain program */
    const struct suite_case *cases; /* without their `json`, and not always with distinct names */
    size_t case_count;

    struct stats stats;
    struct histogram reuse[GRAINS];
    const struct profile_curve_point *miss_curve;
    const struct profile_section *threads, *regions;
    size_t miss_curve_count, thread_count, region_count;

    const struct profile_function *functions;
    size_t function_count;
    size_t function_total; /* in the JSON; above `function_count` only without PROFILE_FUNCTIONS */
    struct profile_evictions evictions[LEVELS];
    const struct profile_context *contexts; /* parents first */
    const struct profile_call *calls;
    size_t context_count, call_count;
    uint64_t code_map_bytes, code_bytes;
    struct profile_layout layout;
    struct profile_placement placement;

    struct profile_strings warnings; /* where the run differed from one without the profiler */
    unsigned variation; /* bits of enum variation; 0 too if the profile is too old to say */
    bool contexts_folded, pairs_folded, regions_folded; /* that table reached its limit */
    bool unstable;                                      /* repeated runs gave different counts */
    double user_seconds, system_seconds;
    uint64_t peak_rss_bytes;

    /* The memory behind all of the above. */
    GPtrArray *arrays;
    GStringChunk *strings;
};

/*
 * Fails with "bad_result", naming the member, if `format`, `stats`, `reuse`, `functions` or the
 * first pairs by function are malformed, whichever `parts` (bits of enum profile_parts) are asked
 * for. Any other member that is absent or malformed reads as empty.
 */
struct profile *profile_read(const json_t *json, unsigned parts, GError **error);

/* The checks of profile_read() alone. */
bool profile_is_valid(const json_t *json, GError **error);

/* The same as profile_read(), but refuses nothing: what a release stored must open. */
struct profile *profile_read_stored(const json_t *json, unsigned parts);

/* Parses a profile's text for profile_read(). Fails with "bad_result". */
json_t *profile_parse_json(const void *text, size_t size, GError **error);

void profile_free(struct profile *profile);

typedef struct profile profile_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(profile_t, profile_free)

/* Fills `stack` with the context's frames, innermost first, and returns how many. */
size_t profile_stack(const struct profile_context *context,
                     const struct profile_frame *stack[PROFILE_MAX_STACK]);

/* A profile's `placement`. A range that is absent, incomplete or upside down reads as none. */
struct profile_placement profile_read_placement(const json_t *json);
