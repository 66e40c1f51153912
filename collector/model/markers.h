/*
 * Callgrind's markers, which analysis.h declares, and the two switches that they work:
 * instrumentation for the image, and collection for each thread. A thread counts while both are on.
 * When instrumentation changes, every thread's collection goes back to how it starts.
 *
 * Callgrind is told how each switch starts. Without `instr_at_start`, `collect_at_start=0` says
 * only that counting starts off, and the program's opening shows which switch it means:
 *
 *   TOGGLE ...                             collection
 *   START ...                              instrumentation
 *   START TOGGLE ... TOGGLE ... STOP       instrumentation: the toggles leave something out
 *   START TOGGLE ... TOGGLE STOP           both, as it closes with both
 *   START TOGGLE ... STOP                  both
 *
 * The last three begin alike. Until they part, both readings are counted: each toggle swaps the
 * interval with the one that is set aside.
 *
 * A suite's first start is such an opening too, whatever `collect_at_start` is. What was counted
 * before it is dropped, since the program expected instrumentation to be off.
 */
#pragma once

#include "collector/model/plain/thread.h"

enum opening {
    OPENING_SETTLED,
    OPENING_AWAITED,  /* there has been no start yet */
    OPENING_STARTED,  /* the first start was the last marker to work a switch */
    OPENING_IN_DOUBT, /* a toggle came right behind it */
};

struct markers {
    bool collects_at_start;
    bool starter_toggles; /* a thread that sends a start does not collect until it toggles */
    bool toggled;         /* any thread has, so far */
    bool awaits_case;     /* the next marker to turn a switch on begins a case */

    enum opening opening;
    struct thread *opener; /* sent the first start; NULL unless started or in doubt */
    uint32_t since_marker; /* its instructions since it worked a switch, while they are few */
    bool counting_both;    /* in doubt: the interval is that of the reading "both" */
};

struct image;

/* Sets the switches of a new image. */
void markers_init(struct image *image);

/* Copies them to a forked child, whose thread must have started. */
void markers_inherit(struct image *child, const struct image *parent);

/* Takes note of words that the current thread is about to run. */
void markers_note_words(struct image *image, const uint32_t *words, size_t count);

/* Settles an opening that is still in doubt, because its thread is about to end. */
void markers_end_opening(struct image *image);
