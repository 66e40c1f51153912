/*
 * Every figure of a profile, declared once. This table drives the JSON, the text report, the API's
 * catalogue, the gate's rules and the dashboard's menus. A statistic's parent is the one with the
 * longest name that its own begins with, up to a dot.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

#include "common/profile/tally.h"

/* In the order of the table. Each is the statistic's name in capitals. */
enum stat_id {
    STAT_INSTRUCTIONS,
    STAT_L1I,
    STAT_L1I_MISSES,
    STAT_L1I_MISSES_COLD,
    STAT_L1I_MISSES_CAPACITY,
    STAT_L1I_MISSES_CONFLICT,
    STAT_L1I_CODE_MISSES,
    STAT_L1I_EVICTIONS,
    STAT_L1I_MPKI,
    STAT_L2,
    STAT_L2_MISSES,
    STAT_L2_EVICTIONS,
    STAT_L2_MPKI,
    STAT_L3,
    STAT_L3_MISSES,
    STAT_L3_EVICTIONS,
    STAT_L3_MPKI,
    STAT_ITLB,
    STAT_ITLB_MISSES,
    STAT_ITLB_EVICTIONS,
    STAT_ITLB_MPKI,
    STAT_CAPACITY,
    STAT_CAPACITY_L1I,
    STAT_CAPACITY_L1I_MISSES,
    STAT_CAPACITY_L1I_EVICTIONS,
    STAT_CAPACITY_L2,
    STAT_CAPACITY_L2_MISSES,
    STAT_CAPACITY_L2_EVICTIONS,
    STAT_CAPACITY_L3,
    STAT_CAPACITY_L3_MISSES,
    STAT_CAPACITY_L3_EVICTIONS,
    STAT_FOOTPRINT,
    STAT_FOOTPRINT_INSTRUCTIONS,
    STAT_FOOTPRINT_LINES,
    STAT_FOOTPRINT_PAGES,
    STAT_FOOTPRINT_HUGE_PAGES,
    STAT_REUSE,
    STAT_REUSE_INSTRUCTION,
    STAT_REUSE_LINE,
    STAT_REUSE_PAGE,
    STAT_REUSE_HUGE_PAGE,
    STAT_MISS_CURVE,
    STAT_ITERATIONS,
    STAT_COLD_ITERATION,
    STAT_COLD_ITERATION_INSTRUCTIONS,
    STAT_COLD_ITERATION_L1I_MISSES,
    STAT_COLD_ITERATION_L1I_CODE_MISSES,
    STAT_COLD_ITERATION_L2_MISSES,
    STAT_COLD_ITERATION_L3_MISSES,
    STAT_COLD_ITERATION_ITLB_MISSES,
    STAT_WARM_ITERATION,
    STAT_WARM_ITERATION_INSTRUCTIONS,
    STAT_WARM_ITERATION_L1I_MISSES,
    STAT_WARM_ITERATION_L1I_CODE_MISSES,
    STAT_WARM_ITERATION_L2_MISSES,
    STAT_WARM_ITERATION_L3_MISSES,
    STAT_WARM_ITERATION_ITLB_MISSES,
    STATS,
};

/* Values are doubles, which hold every count exactly up to this. */
#define STAT_MAX 9007199254740992.0 /* 2^53 */

/* The statistics of a run that are one number each. An older run may lack some, which are 0. */
struct stats {
    double value[STATS];
    bool known[STATS];
};

static inline void stats_set(struct stats *stats, enum stat_id stat, double value)
{
    stats->value[stat] = value;
    stats->known[stat] = true;
}

enum stat_kind {
    STAT_KIND_SCALAR,
    STAT_KIND_SUM, /* a group whose value is the total of its children */
    STAT_KIND_RATIO,
    STAT_KIND_GROUP,
    STAT_KIND_VECTOR,
    STAT_KIND_DISTRIBUTION,
};

struct statistic {
    const char *name;
    const char *unit;
    const char *description;
    enum stat_kind kind;
    size_t offset; /* of a scalar, sum or distribution in struct tally */
    /* A ratio is `scale` * `numerator` / `denominator`, and 0 when the denominator is. */
    const char *numerator, *denominator;
    double scale;
    bool of_case; /* only the cases of a harness have it, and no tally does */
};

/* A count that a case also has for its first iteration, and for the mean of the others. */
struct iteration_stat {
    enum stat_id total, cold, warm;
};

enum {
    ITERATION_STATS = 6,
};

extern const struct iteration_stat iteration_stats[ITERATION_STATS];

/* The row that has `stat` in any of its three members, or NULL. */
const struct iteration_stat *stat_by_iteration(enum stat_id stat);

/* The count over all iterations that `stat` is a part of. Any other statistic is its own. */
enum stat_id stat_total(enum stat_id stat);

/* The names that the JSON uses: "l1i", "huge_page". */
extern const char *const level_names[LEVELS];
extern const char *const grain_names[GRAINS];

/* The table in order, parents before their children, and NULL past its end. */
const struct statistic *stats_at(size_t index);

/* NULL if there is none of that name. */
const struct statistic *stats_find(const char *name);
const struct statistic *stats_parent(const struct statistic *statistic);

/* Whether it is one number: a member of `stats`, which trends can follow and rules can judge. */
bool stats_is_number(const struct statistic *statistic);

const char *stat_name(enum stat_id stat);

/* False unless a statistic that is one number has this name. */
bool stat_named(const char *name, enum stat_id *stat);

/* Reads the numbers of a `stats` object, and brings each within 0 and STAT_MAX. */
void stats_read(struct stats *stats, const json_t *object);

/* A profile's `stats`, `reuse` and `miss_curve`. */
json_t *stats_to_json(const struct tally *tally);
json_t *stats_reuse_to_json(const struct tally *tally);
json_t *stats_miss_curve_to_json(const struct tally *tally);

/*
 * Adds `iterations`, `cold_iteration` and `warm_iteration` to a case's `stats`. `all` includes
 * `cold`, the first iteration. With one iteration there is no warm one.
 */
void stats_put_iterations(json_t *stats, uint64_t iterations, const struct costs *cold,
                          const struct costs *all);

/* One member of `reuse`. */
json_t *stats_histogram_to_json(const struct histogram *histogram);

/* The `stats` of a function, line or context. `kinds` adds the parts of `l1i.misses`. */
json_t *stats_costs_to_json(const struct costs *costs, bool kinds);

/* An array of name, kind, unit, description, parent and number (see stats_is_number). */
json_t *stats_catalogue(void);
