#include "common/profile/stats.h"

#include <glib.h>
#include <string.h>

enum {
    MISS_CURVE_POINTS = 21, /* one line to 64 MiB */
};

const char *const level_names[LEVELS] = {"l1i", "l2", "l3", "itlb"};
const char *const grain_names[GRAINS] = {"instruction", "line", "page", "huge_page"};

#define AT(member) .offset = offsetof(struct tally, member)
#define SCALAR(member) STAT_KIND_SCALAR, AT(member)
#define GROUP .kind = STAT_KIND_GROUP
#define MPKI(level)                                                                                \
    STAT_KIND_RATIO, .numerator = level ".misses", .denominator = "instructions", .scale = 1000
#define OF_CASE(kind) kind, .of_case = true
#define REUSE(grain) STAT_KIND_DISTRIBUTION, AT(reuse[grain])

static const struct statistic table[STATS] = {
    [STAT_INSTRUCTIONS] = {"instructions", "instructions", "Instructions fetched",
                           SCALAR(costs.instructions)},

    [STAT_L1I] = {"l1i", "", "The level 1 instruction cache", GROUP},
    [STAT_L1I_MISSES] = {"l1i.misses", "misses",
                         "Lines fetched that the level 1 cache did not hold", STAT_KIND_SUM,
                         AT(costs.misses[LEVEL_L1I])},
    [STAT_L1I_MISSES_COLD] = {"l1i.misses.cold", "misses",
                              "L1i misses on the first access to a line",
                              SCALAR(costs.l1i_misses[MISS_COLD])},
    [STAT_L1I_MISSES_CAPACITY] = {"l1i.misses.capacity", "misses",
                                  "L1i misses that a fully associative cache has too",
                                  SCALAR(costs.l1i_misses[MISS_CAPACITY])},
    [STAT_L1I_MISSES_CONFLICT] = {"l1i.misses.conflict", "misses",
                                  "L1i misses from lines that compete for a set",
                                  SCALAR(costs.l1i_misses[MISS_CONFLICT])},
    [STAT_L1I_CODE_MISSES] = {"l1i.code_misses", "misses",
                              "L1i misses that do not depend on where functions are placed",
                              SCALAR(costs.code_misses)},
    [STAT_L1I_EVICTIONS] = {"l1i.evictions", "evictions", "L1i misses that displaced a line",
                            SCALAR(evictions[LEVEL_L1I])},
    [STAT_L1I_MPKI] = {"l1i.mpki", "misses/1000 instructions", "L1i misses per 1,000 instructions",
                       MPKI("l1i")},

    [STAT_L2] = {"l2", "", "The level 2 cache, which sees the misses of L1i", GROUP},
    [STAT_L2_MISSES] = {"l2.misses", "misses", "L1i misses that the level 2 cache did not hold",
                        SCALAR(costs.misses[LEVEL_L2])},
    [STAT_L2_EVICTIONS] = {"l2.evictions", "evictions", "L2 misses that displaced a line",
                           SCALAR(evictions[LEVEL_L2])},
    [STAT_L2_MPKI] = {"l2.mpki", "misses/1000 instructions", "L2 misses per 1,000 instructions",
                      MPKI("l2")},

    [STAT_L3] = {"l3", "", "The level 3 cache, which sees the misses of L2", GROUP},
    [STAT_L3_MISSES] = {"l3.misses", "misses", "L2 misses that the level 3 cache did not hold",
                        SCALAR(costs.misses[LEVEL_L3])},
    [STAT_L3_EVICTIONS] = {"l3.evictions", "evictions", "L3 misses that displaced a line",
                           SCALAR(evictions[LEVEL_L3])},
    [STAT_L3_MPKI] = {"l3.mpki", "misses/1000 instructions", "L3 misses per 1,000 instructions",
                      MPKI("l3")},

    [STAT_ITLB] = {"itlb", "", "The instruction TLB", GROUP},
    [STAT_ITLB_MISSES] = {"itlb.misses", "misses",
                          "Fetches from a page that the instruction TLB did not hold",
                          SCALAR(costs.misses[LEVEL_ITLB])},
    [STAT_ITLB_EVICTIONS] = {"itlb.evictions", "evictions", "iTLB misses that displaced a page",
                             SCALAR(evictions[LEVEL_ITLB])},
    [STAT_ITLB_MPKI] = {"itlb.mpki", "misses/1000 instructions",
                        "iTLB misses per 1,000 instructions", MPKI("itlb")},

    [STAT_CAPACITY] = {"capacity", "", "The capacity model, which code addresses do not affect",
                       GROUP},
    [STAT_CAPACITY_L1I] = {"capacity.l1i", "", "A cache of l1i_cap instructions", GROUP},
    [STAT_CAPACITY_L1I_MISSES] = {"capacity.l1i.misses", "misses",
                                  "Fetches that miss a cache of l1i_cap instructions",
                                  SCALAR(capacity_misses[LEVEL_L1I])},
    [STAT_CAPACITY_L1I_EVICTIONS] = {"capacity.l1i.evictions", "evictions",
                                     "Instructions displaced from a cache of l1i_cap",
                                     SCALAR(capacity_evictions[LEVEL_L1I])},
    [STAT_CAPACITY_L2] = {"capacity.l2", "", "A cache of l2_cap instructions", GROUP},
    [STAT_CAPACITY_L2_MISSES] = {"capacity.l2.misses", "misses",
                                 "Fetches that miss a cache of l2_cap instructions",
                                 SCALAR(capacity_misses[LEVEL_L2])},
    [STAT_CAPACITY_L2_EVICTIONS] = {"capacity.l2.evictions", "evictions",
                                    "Instructions displaced from a cache of l2_cap",
                                    SCALAR(capacity_evictions[LEVEL_L2])},
    [STAT_CAPACITY_L3] = {"capacity.l3", "", "A cache of l3_cap instructions", GROUP},
    [STAT_CAPACITY_L3_MISSES] = {"capacity.l3.misses", "misses",
                                 "Fetches that miss a cache of l3_cap instructions",
                                 SCALAR(capacity_misses[LEVEL_L3])},
    [STAT_CAPACITY_L3_EVICTIONS] = {"capacity.l3.evictions", "evictions",
                                    "Instructions displaced from a cache of l3_cap",
                                    SCALAR(capacity_evictions[LEVEL_L3])},

    [STAT_FOOTPRINT] = {"footprint", "", "The code that ran", GROUP},
    [STAT_FOOTPRINT_INSTRUCTIONS] = {"footprint.instructions", "instructions",
                                     "Distinct instructions that ran",
                                     SCALAR(footprint[GRAIN_INSTRUCTION])},
    [STAT_FOOTPRINT_LINES] = {"footprint.lines", "lines", "Distinct 64-byte lines that ran",
                              SCALAR(footprint[GRAIN_LINE])},
    [STAT_FOOTPRINT_PAGES] = {"footprint.pages", "pages", "Distinct 4 KiB pages that ran",
                              SCALAR(footprint[GRAIN_PAGE])},
    [STAT_FOOTPRINT_HUGE_PAGES] = {"footprint.huge_pages", "huge pages",
                                   "Distinct 2 MiB pages that ran",
                                   SCALAR(footprint[GRAIN_HUGE_PAGE])},

    [STAT_REUSE] = {"reuse", "", "Distinct other units accessed between two accesses to one",
                    GROUP},
    [STAT_REUSE_INSTRUCTION] = {"reuse.instruction", "instructions",
                                "Reuse distance of instructions", REUSE(GRAIN_INSTRUCTION)},
    [STAT_REUSE_LINE] = {"reuse.line", "lines", "Reuse distance of 64-byte lines",
                         REUSE(GRAIN_LINE)},
    [STAT_REUSE_PAGE] = {"reuse.page", "pages", "Reuse distance of 4 KiB pages", REUSE(GRAIN_PAGE)},
    [STAT_REUSE_HUGE_PAGE] = {"reuse.huge_page", "huge pages", "Reuse distance of 2 MiB pages",
                              REUSE(GRAIN_HUGE_PAGE)},

    [STAT_MISS_CURVE] = {"miss_curve", "misses", "Misses of a fully associative cache of each size",
                         .kind = STAT_KIND_VECTOR},

    [STAT_ITERATIONS] = {"iterations", "iterations", "Times that a case of a suite ran its code",
                         OF_CASE(STAT_KIND_SCALAR)},

    [STAT_COLD_ITERATION] = {"cold_iteration", "",
                             "A case's first iteration, which starts with empty caches",
                             OF_CASE(STAT_KIND_GROUP)},
    [STAT_COLD_ITERATION_INSTRUCTIONS] = {"cold_iteration.instructions", "instructions",
                                          "Instructions in a case's first iteration",
                                          OF_CASE(STAT_KIND_SCALAR)},
    [STAT_COLD_ITERATION_L1I_MISSES] = {"cold_iteration.l1i.misses", "misses",
                                        "L1i misses in a case's first iteration",
                                        OF_CASE(STAT_KIND_SCALAR)},
    [STAT_COLD_ITERATION_L1I_CODE_MISSES] = {"cold_iteration.l1i.code_misses", "misses",
                                             "L1i code misses in a case's first iteration",
                                             OF_CASE(STAT_KIND_SCALAR)},
    [STAT_COLD_ITERATION_L2_MISSES] = {"cold_iteration.l2.misses", "misses",
                                       "L2 misses in a case's first iteration",
                                       OF_CASE(STAT_KIND_SCALAR)},
    [STAT_COLD_ITERATION_L3_MISSES] = {"cold_iteration.l3.misses", "misses",
                                       "L3 misses in a case's first iteration",
                                       OF_CASE(STAT_KIND_SCALAR)},
    [STAT_COLD_ITERATION_ITLB_MISSES] = {"cold_iteration.itlb.misses", "misses",
                                         "iTLB misses in a case's first iteration",
                                         OF_CASE(STAT_KIND_SCALAR)},

    [STAT_WARM_ITERATION] = {"warm_iteration", "",
                             "The mean of a case's iterations after the first",
                             OF_CASE(STAT_KIND_GROUP)},
    [STAT_WARM_ITERATION_INSTRUCTIONS] = {"warm_iteration.instructions", "instructions",
                                          "Instructions in each later iteration, on average",
                                          OF_CASE(STAT_KIND_RATIO)},
    [STAT_WARM_ITERATION_L1I_MISSES] = {"warm_iteration.l1i.misses", "misses",
                                        "L1i misses in each later iteration, on average",
                                        OF_CASE(STAT_KIND_RATIO)},
    [STAT_WARM_ITERATION_L1I_CODE_MISSES] = {"warm_iteration.l1i.code_misses", "misses",
                                             "L1i code misses in each later iteration, on average",
                                             OF_CASE(STAT_KIND_RATIO)},
    [STAT_WARM_ITERATION_L2_MISSES] = {"warm_iteration.l2.misses", "misses",
                                       "L2 misses in each later iteration, on average",
                                       OF_CASE(STAT_KIND_RATIO)},
    [STAT_WARM_ITERATION_L3_MISSES] = {"warm_iteration.l3.misses", "misses",
                                       "L3 misses in each later iteration, on average",
                                       OF_CASE(STAT_KIND_RATIO)},
    [STAT_WARM_ITERATION_ITLB_MISSES] = {"warm_iteration.itlb.misses", "misses",
                                         "iTLB misses in each later iteration, on average",
                                         OF_CASE(STAT_KIND_RATIO)},
};

#define BY_ITERATION(name) {STAT_##name, STAT_COLD_ITERATION_##name, STAT_WARM_ITERATION_##name}

const struct iteration_stat iteration_stats[ITERATION_STATS] = {
    BY_ITERATION(INSTRUCTIONS), BY_ITERATION(L1I_MISSES), BY_ITERATION(L1I_CODE_MISSES),
    BY_ITERATION(L2_MISSES),    BY_ITERATION(L3_MISSES),  BY_ITERATION(ITLB_MISSES),
};

const struct iteration_stat *stat_by_iteration(enum stat_id stat)
{
    for (const struct iteration_stat *row = iteration_stats;
         row < iteration_stats + ITERATION_STATS; row++)
        if (stat == row->total || stat == row->cold || stat == row->warm)
            return row;
    return NULL;
}

enum stat_id stat_total(enum stat_id stat)
{
    const struct iteration_stat *row = stat_by_iteration(stat);
    return row ? row->total : stat;
}

const struct statistic *stats_at(size_t index)
{
    return index < G_N_ELEMENTS(table) ? &table[index] : NULL;
}

const struct statistic *stats_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (strcmp(table[i].name, name) == 0)
            return &table[i];
    return NULL;
}

const struct statistic *stats_parent(const struct statistic *statistic)
{
    g_autofree char *name = g_strdup(statistic->name);
    const struct statistic *parent = NULL;
    for (char *dot; !parent && (dot = strrchr(name, '.')); parent = stats_find(name))
        *dot = '\0';
    return parent;
}

static bool is_count(const struct statistic *statistic)
{
    return statistic->kind == STAT_KIND_SCALAR || statistic->kind == STAT_KIND_SUM;
}

bool stats_is_number(const struct statistic *statistic)
{
    return is_count(statistic) || statistic->kind == STAT_KIND_RATIO;
}

const char *stat_name(enum stat_id stat)
{
    return table[stat].name;
}

bool stat_named(const char *name, enum stat_id *stat)
{
    const struct statistic *statistic = stats_find(name);
    if (!statistic || !stats_is_number(statistic))
        return false;
    *stat = (enum stat_id)(statistic - table);
    return true;
}

void stats_read(struct stats *stats, const json_t *object)
{
    *stats = (struct stats){0};
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)object, name, value) {
        enum stat_id stat;
        if (stat_named(name, &stat) && json_is_number(value))
            stats_set(stats, stat, CLAMP(json_number_value(value), 0, STAT_MAX));
    }
}

/* `counts` is a struct tally, or the struct costs that one starts with. */
static json_int_t count_of(const struct statistic *statistic, const void *counts)
{
    G_STATIC_ASSERT(offsetof(struct tally, costs) == 0);
    const uint64_t *words = counts;
    return (json_int_t)words[statistic->offset / sizeof *words];
}

static double ratio_of(const struct statistic *ratio, const struct tally *tally)
{
    double numerator = (double)count_of(stats_find(ratio->numerator), tally);
    double denominator = (double)count_of(stats_find(ratio->denominator), tally);
    return denominator > 0 ? ratio->scale * numerator / denominator : 0;
}

json_t *stats_to_json(const struct tally *tally)
{
    json_t *stats = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        if (table[i].of_case)
            continue;
        if (is_count(&table[i]))
            json_object_set_new(stats, table[i].name, json_integer(count_of(&table[i], tally)));
        else if (table[i].kind == STAT_KIND_RATIO)
            json_object_set_new(stats, table[i].name, json_real(ratio_of(&table[i], tally)));
    }
    return stats;
}

json_t *stats_costs_to_json(const struct costs *costs, bool kinds)
{
    size_t end = kinds ? sizeof *costs : offsetof(struct costs, l1i_misses);
    json_t *stats = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (is_count(&table[i]) && !table[i].of_case && table[i].offset < end)
            json_object_set_new_nocheck(stats, table[i].name,
                                        json_integer(count_of(&table[i], costs)));
    return stats;
}

void stats_put_iterations(json_t *stats, uint64_t iterations, const struct costs *cold,
                          const struct costs *all)
{
    json_object_set_new(stats, stat_name(STAT_ITERATIONS), json_integer((json_int_t)iterations));
    for (int i = 0; i < ITERATION_STATS; i++) {
        const struct iteration_stat *row = &iteration_stats[i];
        json_object_set_new(stats, stat_name(row->cold),
                            json_integer(count_of(&table[row->total], cold)));
    }
    for (int i = 0; iterations > 1 && i < ITERATION_STATS; i++) {
        const struct iteration_stat *row = &iteration_stats[i];
        json_int_t warm = count_of(&table[row->total], all) - count_of(&table[row->total], cold);
        json_object_set_new(stats, stat_name(row->warm),
                            json_real((double)warm / (double)(iterations - 1)));
    }
}

json_t *stats_histogram_to_json(const struct histogram *histogram)
{
    json_t *bins = json_array();
    for (int bin = 0; bin < REUSE_BINS; bin++)
        json_array_append_new(bins, json_integer((json_int_t)histogram->bins[bin]));
    return json_pack("{so sI}", "bins", bins, "cold", (json_int_t)histogram->cold);
}

json_t *stats_reuse_to_json(const struct tally *tally)
{
    json_t *reuse = json_object();
    for (int grain = 0; grain < GRAINS; grain++)
        json_object_set_new(reuse, grain_names[grain],
                            stats_histogram_to_json(&tally->reuse[grain]));
    return reuse;
}

json_t *stats_miss_curve_to_json(const struct tally *tally)
{
    const struct histogram *lines = &tally->reuse[GRAIN_LINE];
    uint64_t accesses = lines->cold;
    for (int bin = 0; bin < REUSE_BINS; bin++)
        accesses += lines->bins[bin];

    /* A cache of 2^k lines hits at exactly the distances of bins 0 to k. */
    json_t *curve = json_array();
    uint64_t misses = accesses;
    for (int k = 0; k < MISS_CURVE_POINTS; k++) {
        misses -= lines->bins[k];
        double ratio = accesses ? (double)misses / (double)accesses : 0;
        json_array_append_new(curve, json_pack("{sI sI sf}", "bytes", (json_int_t)LINE_BYTES << k,
                                               "misses", (json_int_t)misses, "ratio", ratio));
    }
    return curve;
}

json_t *stats_catalogue(void)
{
    static const char *const kinds[] = {
        [STAT_KIND_SCALAR] = "scalar", [STAT_KIND_SUM] = "sum",
        [STAT_KIND_RATIO] = "ratio",   [STAT_KIND_GROUP] = "group",
        [STAT_KIND_VECTOR] = "vector", [STAT_KIND_DISTRIBUTION] = "distribution",
    };
    json_t *catalogue = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        const struct statistic *entry = &table[i], *parent = stats_parent(entry);
        json_array_append_new(catalogue,
                              json_pack("{ss ss ss ss ss? sb}", "name", entry->name, "kind",
                                        kinds[entry->kind], "unit", entry->unit, "description",
                                        entry->description, "parent", parent ? parent->name : NULL,
                                        "number", stats_is_number(entry)));
    }
    return catalogue;
}
