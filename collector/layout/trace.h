/*
 * A sample of the run as points in pieces, so that it can be replayed at any addresses.
 *
 * Code that runs straight becomes a point for each line's or page's length and one at its end,
 * which touch the same lines or pages wherever it lies. A point that was seen a moment ago would
 * hit under nearly any layout, and is left out.
 */
#pragma once

#include "collector/layout/graph.h"

/* The piece after the last holds all other code. It does not move. */
struct point {
    uint32_t piece, offset;
};

struct trace {
    GArray *points;
    GArray *window_ends; /* guint, in `points` */
};

/* The code that a sample's blocks lie in. */
struct traced_code {
    const struct site *sites;
    const uint32_t *site_pieces; /* NO_PIECE for other code */
    const struct piece *pieces;
    uint32_t piece_count;
    /* If given, each piece's real address. No point that misses the L1i there is left out. */
    const uint64_t *addresses;
    const int32_t *site_moves; /* if given, how far each site of the other code has been moved */
};

struct tracer;

/* `level` is LEVEL_L1I or LEVEL_ITLB. A point is left out while it is among the last `recent`. */
struct tracer *tracer_new(const struct traced_code *code, const struct options *options,
                          enum level level, uint32_t recent);
void tracer_add(struct tracer *tracer, const struct sampled_block *block);
void tracer_end_window(struct tracer *tracer);

/* Frees the tracer. */
struct trace tracer_finish(struct tracer *tracer);

/*
 * The L1i's trace for the order search, with at most `windows` evenly spread windows. An `exact`
 * one leaves no point out of them.
 */
struct trace trace_of_graph(const struct graph *graph, const struct options *options,
                            const int32_t *site_moves, size_t windows, bool exact);

/* The iTLB's trace from the L1i's. */
struct trace trace_of_pages(const struct trace *lines, const struct options *options);

struct trace trace_new(void);

/* The points of a window, and their number. */
const struct point *trace_window(const struct trace *trace, size_t window, size_t *count);
void trace_add_window(struct trace *trace, const struct point *points, size_t count);

/* The window to take `turn`th of `count`, so that any first few are spread over the run. */
size_t trace_spread_window(size_t turn, size_t count);

void trace_clear(struct trace *trace);
