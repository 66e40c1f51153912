#include "common/profile/report/flat_costs.h"

GHashTable *flat_costs_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static uint64_t *costs_at(GHashTable *shown, const char *module, const char *offset)
{
    g_autofree char *key = g_strdup_printf("%.32s %.256s", offset, module);
    uint64_t *costs = g_hash_table_lookup(shown, key);
    if (!costs)
        g_hash_table_insert(shown, g_steal_pointer(&key), costs = g_new0(uint64_t, COSTS));
    return costs;
}

void flat_costs_of_context(GHashTable *shown, const struct profile_context *context,
                           uint64_t costs[COSTS])
{
    uint64_t folded[COSTS], *sum = costs_at(shown, context->frame->module, context->frame->offset);
    report_costs(&context->stats, costs);
    report_costs(&context->folded, folded);
    for (int cost = 0; cost < COSTS; cost++) {
        costs[cost] -= MIN(costs[cost], folded[cost]);
        sum[cost] += costs[cost];
    }
}

void flat_costs_left_over(GHashTable *shown, const struct profile_function *function,
                          uint64_t costs[COSTS])
{
    uint64_t *sum = costs_at(shown, function->module, function->offset);
    report_costs(&function->stats, costs);
    for (int cost = 0; cost < COSTS; cost++) {
        uint64_t covered = MIN(costs[cost], sum[cost]);
        costs[cost] -= covered;
        sum[cost] -= covered;
    }
}
