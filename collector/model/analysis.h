/*
 * The analyser: events in, counts out (see results.h). It knows nothing of the engine or of ELF.
 *
 * An analysis holds one run. An image is one address space of it, from the start, a fork or an exec
 * to the next exec or the exit. An image's threads take turns; its calls apply to the current one.
 * Events come from memory that the program can write, so no sequence of calls does worse than fail
 * with "bad_stream". Nothing here is thread-safe.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/model/base/records.h"
#include "common/profile/options.h"

struct analysis;
struct image;

struct analysis_limits {
    uint32_t contexts;  /* nodes of the calling-context tree */
    uint32_t pairs;     /* distinct pairs of contexts, for each level */
    size_t path_bytes;  /* all path caches together; 0 takes the reference path */
    unsigned sightings; /* the most that a piece needs before it gets a path */
    unsigned cores;     /* to keep busy; 0 for all that the process may use */
    unsigned batches;   /* on their way through the stages; 1 does without other threads */
};

extern const struct analysis_limits analysis_default_limits;

struct analysis *analysis_new(const struct options *options, const struct analysis_limits *limits);
void analysis_free(struct analysis *analysis);

/* Replaces it with one that has the same options and limits, and has seen nothing. */
void analysis_renew(struct analysis **analysis);

/* Starts an image with no blocks and no thread. */
struct image *image_start(struct analysis *analysis, const char *program);

/*
 * Starts the image of a forked child. It has the parent's blocks and suspended coroutines, and one
 * current thread, number `thread`, with the calling context and counting state of the parent's
 * current thread.
 */
struct image *image_fork(struct image *parent, uint32_t thread);

/* Ends the image's threads and frees it. */
void image_end(struct image *image);

/* Gives `id` a meaning. Ids count up from 0; an id that was used before may be described anew. */
bool image_describe(struct image *image, uint32_t id, const struct block_description *block,
                    GError **error);

/*
 * Makes `thread` current, and starts it if it is new. The number is the front end's own, and free
 * again after image_end_thread(). Results number threads in the order that they start.
 */
bool image_switch_thread(struct image *image, uint32_t thread, GError **error);
void image_end_thread(struct image *image, uint32_t thread);

/* Runs words of stream.h. They must not end between a block and its payload. */
bool image_run(struct image *image, const uint32_t *words, size_t count, GError **error);

/* The stack pointer, when something other than a block set it: at a thread's start, say. */
void image_set_stack_pointer(struct image *image, uint64_t stack_pointer);

/*
 * A signal handler starts, on any stack, with this stack pointer; it shows as called from the last
 * instruction that ran. It is left by sigreturn, which restores a stack pointer, or by longjmp.
 */
void image_enter_signal(struct image *image, uint64_t stack_pointer);
void image_leave_signal(struct image *image, uint64_t stack_pointer);

/*
 * Adds the struct site of a thread's last instruction, and then those of its innermost calls. It
 * adds none if the thread has run unseen.
 */
void image_list_calls(const struct image *image, uint32_t thread, GArray *sites);

/* While an image is paused it fills the caches, and counts nothing. A new image is not paused. */
void image_set_paused(struct image *image, bool paused);

/* Callgrind's client requests. Toggling is for the current thread, the rest for the image. */
void image_set_instrumentation(struct image *image, bool on);
void image_toggle_collection(struct image *image);
void image_zero(struct image *image);
void image_dump(struct image *image, const char *region); /* NULL for a dump with no name */

/* For the marked cases of a suite. As image_dump(), but what belongs to no region is dropped. */
void image_dump_case(struct image *image, const char *region);

/* After a zero or a dump: the next case starts with empty caches, now or at the marker that does.
 */
void image_await_case(struct image *image);
