/* An analysis's life, and its results. */
#include <sched.h>

#include "collector/model/base/self_stats.h"
#include "collector/model/counts/heaviest_pairs.h"
#include "collector/model/counts/series.h"
#include "collector/model/image.h"

const struct analysis_limits analysis_default_limits = {
    .contexts = 4000000,
    .pairs = 1500000,
    .path_bytes = 176 << 20,
    .sightings = UINT_MAX,
    .batches = 192,
};

static void results_init(struct results *results)
{
    results->threads = g_array_new(false, false, sizeof(struct thread_result));
    results->regions = g_array_new(false, false, sizeof(struct region_result));
    results->edges = g_array_new(false, false, sizeof(struct edge));
    for (int level = 0; level < LEVELS; level++)
        results->pairs[level] = g_array_new(false, false, sizeof(struct pair));
}

static void results_clear(struct results *results)
{
    g_array_unref(results->threads);
    g_array_unref(results->regions);
    g_array_unref(results->edges);
    for (int level = 0; level < LEVELS; level++)
        g_array_unref(results->pairs[level]);
}

static unsigned usable_cores(void)
{
    cpu_set_t cores; /* too small only on a host with more than a thousand */
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

struct analysis *analysis_new(const struct options *options, const struct analysis_limits *limits)
{
    struct analysis *analysis = g_new(struct analysis, 1);
    *analysis = (struct analysis){
        .options = *options,
        .limits = *limits,
        .path_budget = {.bytes = limits->path_bytes, .most_sightings = limits->sightings},
        .images = g_ptr_array_new(),
        .watching = true,
    };
    analysis->batches =
        batch_queue_new(&analysis->options, limits->path_bytes ? limits->batches : 1,
                        limits->cores ? limits->cores : usable_cores());
    totals_init(&analysis->totals, &analysis->tree, options->cct ? limits->pairs : 0);
    if (options->suite)
        totals_keep_cases(&analysis->totals, options->caches[LEVEL_L1I].bytes / LINE_BYTES);
    context_tree_init(&analysis->tree, options->cct ? limits->contexts : 0);
    results_init(&analysis->results);
    results_init(&analysis->snapshot);
    results_init(&analysis->case_results);
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    while (analysis->images->len)
        image_end(analysis->images->pdata[0]);
    self_stats_print();
    context_tree_clear(&analysis->tree);
    totals_clear(&analysis->totals);
    results_clear(&analysis->results);
    results_clear(&analysis->snapshot);
    results_clear(&analysis->case_results);
    unpacked_case_clear(&analysis->unpacked_case);
    g_free(analysis->open_region);
    g_ptr_array_unref(analysis->images);
    batch_queue_free(analysis->batches);
    g_free(analysis);
}

void analysis_renew(struct analysis **analysis)
{
    struct analysis *old = *analysis;
    *analysis = analysis_new(&old->options, &old->limits);
    analysis_free(old);
}

/* Fills in what follows from the tree, the tally and the listed pairs. */
static const struct results *complete(struct results *results, const struct analysis *analysis)
{
    results->sites = analysis->tree.sites;
    results->site_count = analysis->tree.site_count;
    results->scopes = analysis->tree.scopes;
    results->scope_count = analysis->tree.scope_count;
    results->regions_folded = analysis->totals.regions_folded;
    results->attribution = &analysis->totals.attribution;
    results->contexts_folded = analysis->tree.folded;
    results->pairs_folded = attribution_has_folded_pairs(results->attribution);
    for (guint i = 0; i < analysis->images->len; i++) {
        const struct image *image = analysis->images->pdata[i];
        results->pairs_folded |=
            attribution_has_folded_pairs(&image->simulator.interval.attribution);
    }
    for (int level = 0; level < LEVELS; level++) {
        const GArray *pairs = results->pairs[level];
        results->unlisted[level] = analysis->options.capacity_pairs && level < CACHE_LEVELS
                                       ? results->tally.capacity_evictions[level]
                                       : results->tally.evictions[level];
        for (guint i = 0; i < pairs->len; i++)
            results->unlisted[level] -= g_array_index(pairs, struct pair, i).count;
    }
    return results;
}

static void copy_rows(GArray *copy, const GArray *rows)
{
    g_array_append_vals(g_array_set_size(copy, 0), rows->data, rows->len);
}

const struct results *analysis_results(struct analysis *analysis)
{
    struct results *results = &analysis->results;
    struct attribution *attribution = &analysis->totals.attribution;
    g_assert(!analysis->images->len);
    if (analysis->finished)
        return results;
    analysis->finished = true;
    totals_sort_threads(&analysis->totals);
    for (int use = 0; use < SAMPLES; use++)
        sample_sort(&analysis->totals.samples[use]);
    results->samples = analysis->totals.samples;
    results->tally = analysis->totals.tally;
    copy_rows(results->threads, analysis->totals.threads);
    copy_rows(results->regions, analysis->totals.regions);

    for (int level = 0; level < LEVELS; level++)
        attribution_move_pairs(attribution, level, results->pairs[level]);
    struct edge *edge = (void *)g_array_set_size(results->edges, attribution->edges.count)->data;
    for (const struct flat_map_entry *entry = NULL;
         (entry = flat_map_next(&attribution->edges, entry));)
        *edge++ = (struct edge){entry->first, entry->first >> 32, entry->second, entry->value};
    return complete(results, analysis);
}

const struct tally *analysis_case_tally(const struct analysis *analysis, const char *region)
{
    const struct region_result *found = totals_find_region(&analysis->totals, region);
    return found ? &found->tally : NULL;
}

const struct results *analysis_case_results(struct analysis *analysis, const char *region)
{
    const struct region_result *found = totals_find_region(&analysis->totals, region);
    if (!found || !found->counts)
        return NULL;
    struct results *results = &analysis->case_results;
    struct unpacked_case *unpacked = &analysis->unpacked_case;
    unpacked_case_clear(unpacked);
    case_counts_unpack(found->counts, &analysis->tree, unpacked, results->pairs);
    results->tally = found->tally;
    complete(results, analysis);
    results->regions_folded = false;
    results->sites = (const struct site *)unpacked->sites->data;
    results->site_count = unpacked->sites->len;
    results->scopes = (const struct scope *)unpacked->scopes->data;
    results->scope_count = unpacked->scopes->len;
    results->attribution = &unpacked->attribution;
    results->samples = unpacked->samples;
    return results;
}

struct costs results_site_costs(const struct results *results, uint32_t site)
{
    return cost_array_read(&results->attribution->sites, site);
}

struct costs results_scope_costs(const struct results *results, uint32_t scope)
{
    return cost_array_read(&results->attribution->scopes, scope);
}

static void add_if_used(GPtrArray *tables, struct attribution *attribution, enum level level)
{
    struct pair_table *table = &attribution->pairs[level].tables[PAIRS_OF_CONTEXTS];
    if (table->count)
        g_ptr_array_add(tables, table);
}

/*
 * Series are spelt out in a copy: what a full table keeps must not depend on when it was read.
 * Returns whether that copy lost pairs.
 */
static bool find_heaviest_pairs(struct analysis *analysis, enum level level, uint32_t top)
{
    struct pair_budget budget;
    pair_budget_init(&budget, &analysis->tree, analysis->limits.pairs);
    struct attribution unsettled = {.budget = &budget};
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    add_if_used(tables, &analysis->totals.attribution, level);
    for (guint i = 0; i < analysis->images->len; i++) {
        struct image *image = analysis->images->pdata[i];
        struct attribution *attribution = &image->simulator.interval.attribution;
        add_if_used(tables, attribution, level);
        series_spell_out(&attribution->pairs[level].series, &unsettled, level);
    }
    add_if_used(tables, &unsettled, level);
    heaviest_pairs_find(analysis->snapshot.pairs[level], tables, top);
    bool folded = attribution_has_folded_pairs(&unsettled);
    attribution_clear(&unsettled);
    return folded;
}

const struct results *analysis_snapshot(struct analysis *analysis, uint32_t top)
{
    struct results *snapshot = &analysis->snapshot;
    struct image **images = (struct image **)analysis->images->pdata;
    snapshot->tally = analysis->totals.tally;
    for (guint i = 0; i < analysis->images->len; i++) {
        image_flush_runs(images[i]);
        interval_read(&images[i]->simulator.interval, &snapshot->tally);
    }
    bool folded = false;
    for (int level = 0; level < LEVELS; level++)
        folded |= find_heaviest_pairs(analysis, level, top);
    complete(snapshot, analysis);
    snapshot->pairs_folded |= folded;
    return snapshot;
}
