/* The reasons why a second run of the same program may give other counts. */
#pragma once

#include <jansson.h>

enum variation {
    /* Under clock=real. */
    VARIATION_THREADS = 1 << 0,
    VARIATION_PROCESSES = 1 << 1,
    VARIATION_CLOCK = 1 << 2,

    VARIATION_LOAD = 1 << 3,

    /* What lies outside the fixed schedule of clock=virtual. */
    VARIATION_INPUT = 1 << 4,
    VARIATION_NETWORK = 1 << 5,
    VARIATION_SIGNAL = 1 << 6,
    VARIATION_WAIT = 1 << 7,
    VARIATION_HOST = 1 << 8,

    /* Threads or processes took turns in that schedule. It repeats, but another seed differs. */
    VARIATION_SEED = 1 << 9,

    VARIATION_OF_REAL_CLOCK = VARIATION_THREADS | VARIATION_PROCESSES | VARIATION_CLOCK,
};

/* A list of names, as a measurement keeps it, to and from these bits. Unknown names are ignored. */
json_t *variation_to_json(unsigned variation);
unsigned variation_read(const json_t *names);

/* A profile or a case has such a list in `variation`, but VARIATION_SEED in `scheduled`. */
void variation_add_to_profile(json_t *profile, unsigned variation);
unsigned variation_of_profile(const json_t *profile);

/*
 * Such as "had several threads and read a real clock", or "" if the run repeats. The caller frees
 * it.
 */
char *variation_describe(unsigned variation);

/* A sentence, after a space, on what would make such a run steadier; or "". */
const char *variation_advise(unsigned variation);
