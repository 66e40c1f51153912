/* An order for one module, fitted to one or more benchmarks, and how it ranks among other layouts.
 */
#pragma once

#include "collector/layout/graph.h"
#include "common/profile/profile.h"

struct proposal_request {
    const struct graph *graph;
    const struct options *options;
    const int32_t *site_moves; /* by site, how far the orders of other modules move it */
    const GPtrArray *samples;  /* packed, of other benchmarks */
    const GArray *old_order;   /* leaders; NULL for the one that the module was linked with */
    double effort;             /* up to 1 */
};

struct proposal {
    GArray *order; /* leaders; empty if none was found that is as good as the linker's */
    char *sample;  /* this run's, packed */
    struct layout_ranking ranking;
};

struct proposal proposal_make(const struct proposal_request *request);
void proposal_clear(struct proposal *proposal);
