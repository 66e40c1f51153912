/* Why the misses happen, from what every run counts. It takes one pass over sites and pairs. */
#pragma once

#include "collector/codemap/codemap.h"

enum {
    MISS_CAUSES_MAX_FUNCTIONS = 10,
    MISS_CAUSES_MAX_RIVALS = 3,
};

struct function_misses {
    const struct function *function;
    uint64_t misses;
};

/* A number of misses, and the functions with most of them. Unused entries have no function. */
struct miss_cause {
    uint64_t misses;
    struct function_misses functions[MISS_CAUSES_MAX_FUNCTIONS];
};

/* Cold misses are in none of these but `main_pages`: no layout saves many of them. */
struct miss_causes {
    struct miss_cause
        dead_bytes; /* L1i misses, each weighed by the share of its line that never ran */
    struct miss_cause capacity;   /* capacity misses, weighed by the share that did */
    struct miss_cause main_pages; /* iTLB misses in the program */
    /* L1i conflict and iTLB misses in the program and its own libraries. */
    struct miss_cause own_conflicts, own_pages;
    struct miss_cause
        rivals[MISS_CAUSES_MAX_RIVALS]; /* two functions each, that evict one another */
};

struct miss_causes miss_causes_find(const struct results *results, const struct codemap *codemap,
                                    const struct options *options, const struct module *program);
