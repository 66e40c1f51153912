#include "collector/model/counts/totals.h"

#include <stdlib.h>

#include "collector/model/counts/case_counts.h"

void totals_init(struct totals *totals, const struct context_tree *tree, uint32_t pair_limit)
{
    *totals = (struct totals){
        .threads = g_array_new(false, false, sizeof(struct thread_result)),
        .regions = g_array_new(false, false, sizeof(struct region_result)),
        .region_rows = g_hash_table_new(g_str_hash, g_str_equal),
        .names = g_string_chunk_new(1024),
        .attribution.budget = &totals->pair_budget,
    };
    pair_budget_init(&totals->pair_budget, tree, pair_limit);
    for (int use = 0; use < SAMPLES; use++)
        sample_init(&totals->samples[use], use);
}

void totals_clear(struct totals *totals)
{
    attribution_clear(&totals->attribution);
    for (int use = 0; use < SAMPLES; use++)
        sample_clear(&totals->samples[use]);
    for (guint i = 0; i < totals->regions->len; i++)
        case_counts_free(g_array_index(totals->regions, struct region_result, i).counts);
    g_array_unref(totals->threads);
    g_array_unref(totals->regions);
    g_hash_table_unref(totals->region_rows);
    g_string_chunk_free(totals->names);
}

void totals_keep_cases(struct totals *totals, uint64_t l1i_lines)
{
    totals->keeps_cases = true;
    /* Code that fills half of the cache hardly ever overfills a set, in any order. */
    totals->sampled_lines = l1i_lines / 2;
}

uint32_t totals_add_thread(struct totals *totals, uint32_t process, uint32_t thread,
                           const char *program)
{
    if (totals->threads->len < RESULTS_MAX_THREADS) {
        struct thread_result row = {
            .process = process,
            .thread = thread,
            .program = g_string_chunk_insert_const(totals->names, program),
        };
        g_array_append_val(totals->threads, row);
    } else {
        totals->last_row_shared = true;
    }
    return totals->threads->len - 1;
}

static int compare_threads(const void *left, const void *right)
{
    const struct thread_result *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

void totals_sort_threads(struct totals *totals)
{
    /* A shared row stays last, whichever process its first thread belongs to. */
    size_t sorted = totals->threads->len - totals->last_row_shared;
    if (sorted)
        qsort(totals->threads->data, sorted, sizeof(struct thread_result), compare_threads);
}

struct region_result *totals_find_region(const struct totals *totals, const char *name)
{
    GArray *regions = totals->regions;
    void *row;
    if (!g_hash_table_lookup_extended(totals->region_rows, name, NULL, &row))
        return NULL;
    return &g_array_index(regions, struct region_result, GPOINTER_TO_UINT(row));
}

struct region_result *totals_region(struct totals *totals, const char *name)
{
    GArray *regions = totals->regions;
    struct region_result *known = totals_find_region(totals, name);
    if (known)
        return known;
    if (regions->len == RESULTS_MAX_REGIONS) {
        totals->regions_folded = true;
        return NULL;
    }
    struct region_result region = {.name = g_string_chunk_insert(totals->names, name)};
    g_hash_table_insert(totals->region_rows, (void *)region.name, GUINT_TO_POINTER(regions->len));
    g_array_append_val(regions, region);
    return &g_array_index(regions, struct region_result, regions->len - 1);
}
