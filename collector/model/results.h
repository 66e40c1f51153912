/*
 * What an analysis counted. Everything belongs to the analysis, and lasts until its next event.
 * base/records.h explains sites, scopes and contexts.
 */
#pragma once

#include "collector/model/analysis.h"
#include "collector/model/counts/attribution.h"
#include "collector/model/counts/sample.h"

struct results {
    struct tally tally;
    GArray *threads; /* struct thread_result, by process and thread */
    GArray *regions; /* struct region_result, in the order of their first dumps */

    uint32_t site_count;
    const struct site *sites;
    uint32_t scope_count;
    const struct scope *scopes;
    const struct attribution *attribution; /* read it with the two functions below */

    /* Unsorted. With `unlisted`, a level's pairs add up to its evictions in the chosen model. */
    GArray *pairs[LEVELS];        /* struct pair */
    uint64_t unlisted[LEVELS];    /* evictions that no pair holds: all of them with cct=0 */
    GArray *edges;                /* struct edge, unsorted; empty without the `edges` option */
    const struct sample *samples; /* by enum sample_use */

    bool regions_folded;  /* there were more names than RESULTS_MAX_REGIONS */
    bool contexts_folded; /* the tree reached its limit */
    bool pairs_folded;    /* the pair table reached its limit */
};

/* The final results. Every image must have ended, and no other may start. */
const struct results *analysis_results(struct analysis *analysis);

/* Own costs. Over all sites, and over all scopes, they add up to the tally's. */
struct costs results_site_costs(const struct results *results, uint32_t site);
struct costs results_scope_costs(const struct results *results, uint32_t scope);

/*
 * The same for one region of a suite, with only its own sites and scopes, numbered anew. It has no
 * threads, regions or edges. NULL if there is no such region. It lasts until the next call.
 */
const struct results *analysis_case_results(struct analysis *analysis, const char *region);
const struct tally *analysis_case_tally(const struct analysis *analysis, const char *region);

/*
 * A look at a run in progress, cheap enough to take every second: the tally, the sites and scopes,
 * and each level's `top` heaviest pairs so far, summed over all dumps and processes. The other
 * members are empty.
 */
const struct results *analysis_snapshot(struct analysis *analysis, uint32_t top);
