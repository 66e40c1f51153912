/* The reasons why a second run of the same program may give other counts. */
#pragma once

#include <jansson.h>

enum variation {
    VARIATION_THREADS = 1 << 0,
    VARIATION_PROCESSES = 1 << 1,
    VARIATION_CLOCK = 1 << 2,
    VARIATION_LOAD = 1 << 3,
};

/* A profile's `variation`, a list of names, to and from these bits. Unknown names are ignored. */
json_t *variation_to_json(unsigned variation);
unsigned variation_read(const json_t *names);

/* Such as "had several threads and read a real clock", or "" for none. The caller frees it. */
char *variation_describe(unsigned variation);
