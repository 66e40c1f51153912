/*
 * Follows the timed loops of Criterion's Bencher, and tells Criterion that each took LOOP_SECONDS.
 *
 * A loop reads the clock once before all else, and asks at its end how long ago that was. Between
 * those two, it starts and stops the timer proper: once, or once for each batch. LTO may inline
 * Instant::elapsed(), which leaves a call of Timespec::now() and then one that subtracts.
 */
#pragma once

#include "collector/suite/driver.h"

enum {
    LOOP_SECONDS = 2
};

enum loop_kind {
    LOOP_PLAIN,   /* iter */
    LOOP_BATCHED, /* iter_batched and iter_batched_ref, which also run the set-up */
    LOOP_CUSTOM,  /* iter_custom, where the timer is the user's, if there is one */
};

/* How the timer is known. A case uses the last of these that it shows. */
enum timer_sign {
    TIMER_UNSEEN,      /* the whole loop counts */
    TIMER_INSTANT,     /* the loop's function calls Instant::now(), and elapsed() on the result */
    TIMER_MEASUREMENT, /* Measurement::start() and end(), unless they were inlined */
};

/* A result of Instant::now(). */
struct reading {
    uint64_t frame; /* the caller's stack pointer */
    uint64_t seconds;
    uint32_t nanoseconds;
};

enum {
    LOOP_MAX_EARLY_READINGS = 16
};

struct loop {
    bool running;
    enum loop_kind kind;
    bool async;
    int process;
    uint64_t thread;

    /* An executor may read the clock before the loop does. These are the first of each frame. */
    struct reading early[LOOP_MAX_EARLY_READINGS];
    unsigned early_count;

    struct reading first; /* the loop's own; all zero until it is known */
    struct reading start; /* of the timer */
    bool timing, timed;
    bool subtracting; /* in the middle of an inlined elapsed() */
    bool reported;    /* Criterion has been told how long it took */
};

/* Of the open case. It starts as all zero, but for the driver. */
struct criterion_loops {
    struct driver *driver;
    unsigned begun;
    enum timer_sign sign;
    struct loop loop;
};

/* Handlers for hooks, whose data must start with a struct criterion_loops. */
hook_handler criterion_on_plain_loop, criterion_on_batched_loop, criterion_on_custom_loop;
hook_handler criterion_on_async_plain_loop, criterion_on_async_batched_loop,
    criterion_on_async_custom_loop;
hook_handler criterion_on_now, criterion_on_elapsed, criterion_on_subtraction;
hook_handler criterion_on_start, criterion_on_end;

/* Fails the open case unless it has made all its loops. */
void criterion_check_loops(const struct criterion_loops *loops);
