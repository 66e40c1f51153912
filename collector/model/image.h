/*
 * The insides of an analysis and its images.
 *
 * Counts reach the totals in three flushes. Each is put off for as long as nothing needs it.
 *
 *   accesses   from a batch into the interval, when the batch is full or the words run out
 *   runs       of paths and blocks into the interval, before another thread runs or anyone reads it
 *   interval   into the totals, at a dump or the image's end
 */
#pragma once

#include "collector/model/counts/case_counts.h"
#include "collector/model/markers.h"
#include "collector/model/path_cache/path_cache.h"
#include "collector/model/plain/simulator.h"
#include "collector/model/results.h"

struct analysis {
    struct options options;
    struct analysis_limits limits;
    struct context_tree tree;
    struct totals totals;
    struct batch_queue *batches;
    struct path_budget path_budget;
    GPtrArray *images; /* those that have not ended */
    uint32_t images_started;
    bool finished; /* `results` are filled in */
    struct results results;
    struct results snapshot;

    /* Of a suite: see cases.h. */
    bool watching;
    bool watches_one_image;
    char *open_region;
    struct results case_results;
    struct unpacked_case unpacked_case;
};

struct image {
    struct simulator simulator;
    struct path_cache path_cache;
    struct analysis *analysis;
    char *program;
    uint32_t process;

    GHashTable *threads; /* by the front end's number */
    uint32_t threads_started;
    struct markers markers;
    bool watched_alone;
    struct thread *saved;   /* of the thread that was current in image_save_history(), or NULL */
    uint64_t pending_words; /* run since the runs were last flushed */
};

/* Brings the image's interval up to date, so that it can be read. */
void image_flush_runs(struct image *image);
