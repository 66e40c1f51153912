/* The run's edges in one module, in the form that BOLT needs. */
#pragma once

#include "collector/layout/graph.h"

/* A place is a piece and an offset in it. The piece is NO_PIECE outside the named functions. */
struct branch {
    uint32_t from, from_offset, to, to_offset;
    uint64_t count;
};

/*
 * An array of struct branch, sorted by place: calls, branches taken and not, and each step into a
 * basic block that the one before falls through to. Returns are left out.
 */
GArray *branches_find(const struct graph *graph);
