/*
 * Follows one call of a Go benchmark's function, and has the analyser watch it while its timer runs
 * and it is outside the package `testing`.
 *
 * The timer runs from the start, so set-up is known only when ResetTimer() ends it. All that was
 * watched is then taken back, from the caches too.
 */
#pragma once

#include "collector/suite/driver.h"

enum {
    GO_B_WORDS = 128, /* more than a testing.B has */
};

struct go_timer {
    struct driver *driver;
    bool expected;       /* the harness is about to call a function that will be measured */
    uint64_t b;          /* the testing.B, or 0 if nothing is being measured */
    uint64_t iterations; /* of the pass that is running */
    bool running;
    unsigned harness_calls; /* that have not returned */

    uint64_t parallel_body; /* the function that RunParallel() is running, or 0 */
    unsigned parallel_calls;

    unsigned loop_checks; /* how often Loop() has taken its slow path */
    uint64_t loop_target; /* where it keeps its number of iterations, if that was changed */
    uint64_t before_loop[GO_B_WORDS];
};

/* At the function's entry. The passes belong to the open case. */
void go_timer_begin(struct go_timer *timer, const struct stop *stop, uint64_t iterations);

/* When the function has returned. */
void go_timer_end(struct go_timer *timer, const struct stop *stop);

/* Watches no more of this call. */
void go_timer_abandon(struct go_timer *timer);

/* The package's functions that it follows. Their handlers take a struct go_timer. */
extern const struct hook go_timer_hooks[];
