/*
 * Profile options. Each has one name, as a form field (l1i_cap) and as a flag (--l1i-cap), and one
 * parser, so that the server refuses at upload exactly what the collector would refuse.
 */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/profile/isa.h"
#include "common/profile/tally.h"

enum {
    OPTIONS_MAX_CACHE_BYTES = 512 << 20,
    OPTIONS_MAX_WAYS = 64,
    OPTIONS_MAX_CAPACITY = 1 << 30,
    OPTIONS_MAX_TOPN = 10000,
    OPTIONS_MAX_GLOB = 1024,
    OPTIONS_MAX_ITERATIONS = 1000000,
};

/* `bytes` is a multiple of 64 * `ways`. The number of sets need not be a power of two. */
struct geometry {
    uint64_t bytes;
    uint32_t ways;
};

/* Changes that a run simulates in the main program. */
enum what_if {
    WHAT_IF_ORDER = 1,
    WHAT_IF_HUGE_PAGES = 2,
};

/* An option of 0 or 1 that has no default. */
enum optional_switch {
    SWITCH_NOT_GIVEN,
    SWITCH_OFF,
    SWITCH_ON,
};

struct options {
    struct geometry caches[CACHE_LEVELS];
    uint32_t capacities[LEVELS]; /* in instructions; for the iTLB, in entries */
    bool capacity_pairs;         /* model=capacity */
    bool cct;
    uint32_t topn;
    char collect[OPTIONS_MAX_GLOB + 1]; /* empty for everything */
    char process[OPTIONS_MAX_GLOB + 1];
    bool collect_at_start;
    enum optional_switch instr_at_start;
    uint64_t seed;
    bool virtual_clock;
    enum isa isa;
    bool edges;       /* count every branch and call */
    unsigned what_if; /* bits of enum what_if */

    bool suite; /* harness=auto */
    uint32_t iterations;
    char cases[OPTIONS_MAX_GLOB + 1]; /* empty for all */
};

/*
 * Fills `options` from the defaults and `given`, an object of option names and values (strings as
 * users type them, or integers), which may be NULL. Fails with "bad_option".
 */
bool options_parse(struct options *options, const json_t *given, GError **error);

/* Changes only what is `given`, as a rerun does. An empty value changes nothing but a glob. */
bool options_apply(struct options *options, const json_t *given, GError **error);

/*
 * Every option in its canonical spelling, with `cpu` resolved into the geometries that it stands
 * for, those of suites only for a suite, and one with no default only if it was given. `isa` is
 * left out at its default, so that runs from before the option have the same text and hashes.
 * options_parse() reads it back to the same options.
 */
json_t *options_to_json(const struct options *options);

/* Whether the option `cases` lets a case of this name run. */
bool options_select_case(const struct options *options, const char *name);

bool options_is_name(const char *name);

struct option_help {
    const char *name;     /* as a form field; the flag has '-' for '_' */
    const char *argument; /* such as "BYTES,WAYS" */
    const char *initial;  /* the default, or "" */
    const char *summary;
};

/* The options in the manual's order, and NULL past the last. */
const struct option_help *options_help(size_t index);

/* A seed that the option `seed` accepts. */
static inline uint64_t options_shift_seed(uint64_t seed, uint64_t offset)
{
    return (seed + offset) & INT64_MAX;
}
