/*
 * The stages that turn batches into counts. Each has its own part of a thread, of its tally and of
 * the attribution, and needs no other's results. So each takes the batches in order, but any two
 * stages can run at once.
 */
#pragma once

#include "collector/model/plain/batch.h"

enum stage {
    STAGE_LINES, /* their distances, the L1i, L2 and L3 */
    STAGE_ATOMS, /* the distances of instructions, and the capacity model */
    STAGE_PAGES, /* the distances of pages and huge pages, and the iTLB */
    STAGE_CODE,  /* the cache of code lines, the instructions of scopes, and edges */
    STAGES,
};

/* A stage's scratch memory. Free it with g_free(). */
struct workbench *workbench_new(void);

void stage_run(enum stage stage, const struct batch *batch, const struct options *options,
               struct workbench *bench);
