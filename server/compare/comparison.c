#include "server/compare/comparison.h"

#include <math.h>
#include <string.h>

#include "server/compare/advice.h"
#include "server/compare/cases.h"
#include "server/compare/inlining.h"
#include "server/compare/libraries.h"
#include "server/compare/pairs.h"
#include "server/compare/placement.h"
#include "server/compare/suspects.h"

static bool is_cold_misses(enum stat_id stat)
{
    const struct iteration_stat *row = stat_by_iteration(stat);
    return row && stat == row->cold && row->total != STAT_INSTRUCTIONS;
}

/*
 * Functions have no counts for one iteration. If the warm iterations hide the change in the cold
 * one, what is left to go by is the amount of code that ran.
 */
static enum stat_id over_all_iterations(const comparison *self, enum stat_id stat)
{
    double asked = change_amount(comparison_change(self, stat));
    double total = change_amount(comparison_change(self, stat_total(stat)));
    return is_cold_misses(stat) && 2 * total * asked < asked * asked ? STAT_FOOTPRINT_INSTRUCTIONS
                                                                     : stat_total(stat);
}

static bool is_kind_of_miss(enum stat_id stat)
{
    return stats_parent(stats_at(stat)) == stats_at(STAT_L1I_MISSES);
}

static enum stat_id nearest_by_function(const comparison *self, enum stat_id stat)
{
    stat = over_all_iterations(self, stat);
    if ((stat == STAT_L1I_CODE_MISSES && comparison_knows(self, stat)) || is_kind_of_miss(stat))
        return stat;
    if (stat == STAT_CAPACITY_L2_MISSES || stat == STAT_CAPACITY_L2_EVICTIONS)
        return STAT_L2_MISSES;
    if (stat == STAT_CAPACITY_L3_MISSES || stat == STAT_CAPACITY_L3_EVICTIONS)
        return STAT_L3_MISSES;
    const struct statistic *group = stats_at(stat);
    while (stats_parent(group))
        group = stats_parent(group);
    static const enum stat_id nearest[][2] = {
        {STAT_INSTRUCTIONS, STAT_INSTRUCTIONS},
        {STAT_FOOTPRINT, STAT_FOOTPRINT_INSTRUCTIONS},
        {STAT_L2, STAT_L2_MISSES},
        {STAT_L3, STAT_L3_MISSES},
        {STAT_ITLB, STAT_ITLB_MISSES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(nearest); i++)
        if (group == stats_at(nearest[i][0]))
            return nearest[i][1];
    return STAT_L1I_MISSES;
}

/* Only a rise in misses has pairs to blame. */
static GArray *blamed_pairs(comparison *self, const struct profile *base,
                            const struct profile *head)
{
    const char *culprit_id =
        self->suspects->len ? g_array_index(self->suspects, struct suspect, 0).function.id : "";
    enum stat_id misses = self->stat == STAT_L1I_CODE_MISSES || is_kind_of_miss(self->stat)
                              ? STAT_L1I_MISSES
                              : self->stat;
    for (enum level level = 0; level < LEVELS; level++)
        if (misses == level_misses[level] && change_amount(comparison_change(self, self->stat)) > 0)
            return pairs_to_blame(base, head, level, culprit_id, &self->arena);
    return g_array_new(FALSE, FALSE, sizeof(struct pair_change));
}

static bool only_libraries_moved(const GPtrArray *functions)
{
    bool any = false;
    for (guint i = 0; i < functions->len; i++) {
        const struct function *function = functions->pdata[i];
        bool moved = function_stat(function, BASE, STAT_INSTRUCTIONS) !=
                     function_stat(function, HEAD, STAT_INSTRUCTIONS);
        if (function->code == CODE_CHANGED || (moved && !function->library))
            return false;
        any |= moved;
    }
    return any;
}

static comparison *explain(const struct profile *base, const struct profile *head,
                           GPtrArray *functions, enum stat_id stat)
{
    comparison *self = g_atomic_rc_box_new0(comparison);
    self->arena = arena_new(base, head);
    self->stats[BASE] = base->stats;
    self->stats[HEAD] = head->stats;
    memcpy(self->reuse[BASE], base->reuse, sizeof base->reuse);
    memcpy(self->reuse[HEAD], head->reuse, sizeof head->reuse);

    self->asked = stat;
    self->stat = nearest_by_function(self, stat);
    self->of_cold_misses = is_cold_misses(stat);
    self->toolchain = toolchain_of_program(head);
    libraries_mark(functions, base, head);
    self->only_libraries =
        comparison_knows(self, STAT_ITERATIONS) && only_libraries_moved(functions);
    g_autoptr(inlining) edges = inlining_compare(base, head, functions);
    self->suspects = suspects_find((const struct profile *const[]){base, head}, functions, edges,
                                   self->stat, &self->arena);
    self->pairs = blamed_pairs(self, base, head);
    self->inlining = inlining_list(edges, &self->arena);
    self->placement = placement_compare(functions, &self->arena);
    self->advice = advice_for(self);
    return self;
}

comparison *explain_profiles(const struct profile *base, const struct profile *head,
                             enum stat_id stat)
{
    g_autoptr(GPtrArray) functions = functions_match(base, head);
    comparison *self = explain(base, head, functions, stat);
    arena_finish(&self->arena);
    return self;
}

comparison *compare_profiles(const struct profile *base, const struct profile *head,
                             enum stat_id stat, size_t max_functions)
{
    g_autoptr(GPtrArray) functions = functions_match(base, head);
    comparison *self = explain(base, head, functions, stat);
    self->functions = g_array_new(FALSE, FALSE, sizeof(struct function_change));
    for (guint i = 0; i < functions->len; i++) {
        self->function_counts[function_status(functions->pdata[i])]++;
        if (i < max_functions) {
            struct function_change row = function_describe(functions->pdata[i], &self->arena);
            g_array_append_val(self->functions, row);
        }
    }
    for (enum level level = 0; level < LEVELS; level++) {
        self->evictions[level] = pairs_compare(base, head, level, &self->arena);
        self->eviction_totals[level] = (struct change){(double)base->evictions[level].total,
                                                       (double)head->evictions[level].total};
    }
    self->cases = cases_compare(base, head, &self->arena);
    arena_finish(&self->arena);
    return self;
}

static int by_change_in(const void *left, const void *right, void *stat)
{
    return largest_first(fabs(change_amount(function_change_in(left, *(enum stat_id *)stat))),
                         fabs(change_amount(function_change_in(right, *(enum stat_id *)stat))));
}

void comparison_order_by_stat(comparison *self, size_t max_functions)
{
    g_array_sort_with_data(self->functions, by_change_in, &self->stat);
    g_array_set_size(self->functions, MIN(self->functions->len, max_functions));
}

comparison *comparison_ref(comparison *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void comparison_clear(void *data)
{
    comparison *self = data;
    g_array_unref(self->suspects);
    g_array_unref(self->pairs);
    g_array_unref(self->inlining);
    g_ptr_array_unref(self->advice);
    g_clear_pointer(&self->functions, g_array_unref);
    g_clear_pointer(&self->cases, g_array_unref);
    for (enum level level = 0; level < LEVELS; level++)
        g_clear_pointer(&self->evictions[level], g_array_unref);
    arena_clear(&self->arena);
}

void comparison_unref(comparison *self)
{
    if (self)
        g_atomic_rc_box_release_full(self, comparison_clear);
}
