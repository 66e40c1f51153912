/*
 * What the cases of a suite need of the analyser.
 *
 * A case is a region. With harness=auto each region keeps its own costs, pairs and sample, which
 * analysis_case_results() gives. Between cases the caches are emptied, and a harness's own code is
 * not watched: unlike code that is only not counted, it never reaches the model. So contexts start
 * at the function that was running when the watching began.
 */
#pragma once

#include "collector/model/analysis.h"

/* For all threads that image_watch_thread() was not called for. They start out watched. */
void analysis_watch(struct analysis *analysis, bool on);
bool analysis_is_watching(const struct analysis *analysis);

/* For the current thread, whose stack pointer must be up to date. */
void image_watch_thread(struct image *image, bool on);

/* From now on, no image is watched unless this was called for it. */
void image_watch_alone(struct image *image);

/* Keeps a copy of its threads' caches and reuse history, until the next case is opened. */
void image_save_history(struct image *image);

/*
 * Drops what the image has counted since its last dump, empties its call stacks, and puts back the
 * saved caches, or empty ones. The thread that is current now takes over from the one that was
 * then.
 */
void image_rewind(struct image *image);

/* Empties its threads' call stacks. */
void image_restart_contexts(struct image *image);

/* Empties the caches and the reuse history of the image's threads. */
void image_forget(struct image *image);

/*
 * Drops what all images have counted since their last dump, empties their caches and call stacks,
 * and undoes image_watch_thread(). From now on an image that ends dumps to `region`, or to none.
 */
void analysis_open_case(struct analysis *analysis, const char *region);

/* Dumps all images to the open case, and returns all that the case has counted. */
struct costs analysis_dump_case(struct analysis *analysis);

/* For image_run(): whether the current thread's next words enter the model. */
bool cases_admit_words(struct image *image);
