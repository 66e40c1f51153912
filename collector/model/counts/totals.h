/* The counts that are final: those of all the intervals that have ended, in any image. */
#pragma once

#include "collector/model/counts/attribution.h"
#include "collector/model/counts/sample.h"

struct totals {
    struct tally tally;
    GArray *threads;         /* struct thread_result */
    GArray *regions;         /* struct region_result */
    GHashTable *region_rows; /* from a name to its index in `regions` */
    bool regions_folded;     /* a name came after the limit */
    bool last_row_shared;    /* by threads past the limit on rows */
    GStringChunk *names;
    struct pair_budget pair_budget;
    struct attribution attribution;
    struct sample samples[SAMPLES];

    bool keeps_cases; /* each region has its own `counts`, and the placement sample is theirs */
    uint64_t sampled_lines; /* a case with no more lines than this keeps no sample */
};

void totals_init(struct totals *totals, const struct context_tree *tree, uint32_t pair_limit);
void totals_clear(struct totals *totals);

/* For a suite, before anything is counted. */
void totals_keep_cases(struct totals *totals, uint64_t l1i_lines);

/* Returns the row of `threads` that a new thread counts in. */
uint32_t totals_add_thread(struct totals *totals, uint32_t process, uint32_t thread,
                           const char *program);

/* Sorts `threads` for the results. No thread may count in a row after that. */
void totals_sort_threads(struct totals *totals);

/* NULL if nothing was dumped under the name. */
struct region_result *totals_find_region(const struct totals *totals, const char *name);

/* Adds the region if it is new. NULL if there are too many. */
struct region_result *totals_region(struct totals *totals, const char *name);
