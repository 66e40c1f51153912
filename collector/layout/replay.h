/* Replays a trace through the L1i or the iTLB, with the pieces at given addresses. */
#pragma once

#include "collector/layout/trace.h"

struct replay {
    enum level level;
    struct trace trace;
    size_t copies;
    uint32_t sets, ways;
    void *state;
    size_t state_bytes;
    uint64_t work; /* points replayed so far */
};

/* Takes over the trace. Each copy has a cache of its own. The iTLB takes only one. */
void replay_init(struct replay *replay, struct trace trace, const struct options *options,
                 enum level level, size_t copies);
void replay_clear(struct replay *replay);

/*
 * The misses of all copies in one window. Window 0 starts with empty caches, and each other with
 * what the last call left. Each copy has an address for each piece, and a last for the other
 * modules.
 */
uint64_t replay_window(struct replay *replay, const uint64_t *const *addresses, size_t window);
