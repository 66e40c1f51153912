/* Describes a deadlock, from what the probe says of each thread that waits. */
#pragma once

#include "collector/codemap/codemap.h"
#include "collector/model/analysis.h"

/* All zero until a thread is added. */
struct deadlock {
    GPtrArray *groups; /* of the threads that wait in the same way */
    bool is_whole;     /* every thread has been added */
};

void deadlock_clear(struct deadlock *deadlock);

/* `sites` is the thread's chain of calls, innermost first. If it is empty, `place` stands in. */
void deadlock_add(struct deadlock *deadlock, const struct codemap *codemap, const char *program,
                  uint32_t call, const GArray *sites, const char *place);

void deadlock_explain(const struct deadlock *deadlock, GError **error);
