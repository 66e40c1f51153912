/*
 * Where one case's counts arose. A suite has thousands of cases, and each runs little of the
 * program, so only the counts that are not zero are kept, and a case is unpacked when it is needed.
 */
#pragma once

#include "collector/model/code/context_tree.h"
#include "collector/model/counts/attribution.h"
#include "collector/model/counts/sample.h"

struct case_counts;

/* A case by itself, with its own numbers for sites and scopes. All zero is none. */
struct unpacked_case {
    GArray *sites;  /* struct site */
    GArray *scopes; /* struct scope */
    struct pair_budget no_pairs;
    struct attribution attribution; /* the costs alone */
    struct sample samples[SAMPLES];
};

struct case_counts *case_counts_new(void);
void case_counts_free(struct case_counts *counts); /* takes NULL */

/* Adds an interval's costs and pairs. */
void case_counts_add(struct case_counts *counts, const struct attribution *interval);

/* Adds an interval's sample for placement, and changes its windows' numbers. */
void case_counts_add_sample(struct case_counts *counts, struct sample *interval);

/* Also replaces the contents of `pairs`, which are arrays of struct pair. */
void case_counts_unpack(const struct case_counts *counts, const struct context_tree *tree,
                        struct unpacked_case *unpacked, GArray *pairs[LEVELS]);

void unpacked_case_clear(struct unpacked_case *unpacked);
