#include "collector/layout/trace.h"

enum {
    SIGHTING_BITS = 14,
    /* Points this close count as one. Functions are aligned, so no layout parts them. */
    GRAIN_BYTES = 16,
    /* The order search leaves out a point while it is among this share of the cache's lines. */
    RECENT_LINES_DIVISOR = 4,
};

struct sighting {
    struct point grain;
    uint32_t position; /* in the trace, from 1 */
    uint32_t turns;    /* of its set */
};

/* A set of the L1i at the real addresses, and how often its newest line has changed. */
struct set {
    uint32_t line, turns;
};

struct tracer {
    struct trace trace;
    struct traced_code code;
    uint32_t unit_bytes, recent;
    uint64_t reach;            /* straight code of fewer bytes fits the cache wherever it lies */
    GHashTable *foreign_pages; /* a module and a page of it, to its number from 1 */
    struct point run;          /* the straight run that is not yet in the trace */
    uint32_t run_last;
    struct set *sets;
    uint32_t set_count, ways;
    struct sighting sightings[1 << SIGHTING_BITS];
};

static void add_point(struct tracer *tracer, struct point point)
{
    GArray *points = tracer->trace.points;
    struct point grain = {point.piece, point.offset / GRAIN_BYTES};
    uint32_t hash = (grain.piece * 0x9e3779b1U + grain.offset) * 0x85ebca6bU;
    struct sighting *sighting = &tracer->sightings[hash >> (32 - SIGHTING_BITS)];
    const uint64_t *addresses = tracer->code.addresses;
    uint32_t line = addresses ? (addresses[point.piece] + point.offset) / LINE_BYTES : 0;
    struct set *set = &tracer->sets[line % tracer->set_count];
    if (sighting->position && sighting->grain.piece == grain.piece &&
        sighting->grain.offset == grain.offset &&
        points->len - sighting->position < tracer->recent &&
        set->turns - sighting->turns < tracer->ways)
        return;
    g_array_append_val(points, point);
    *set = (struct set){line, set->turns + (set->line != line)};
    *sighting = (struct sighting){grain, points->len, set->turns};
}

static void end_run(struct tracer *tracer)
{
    struct point point = tracer->run;
    if (point.piece == NO_PIECE)
        return;
    for (; point.offset < tracer->run_last; point.offset += tracer->unit_bytes)
        add_point(tracer, point);
    add_point(tracer, (struct point){point.piece, tracer->run_last});
    tracer->run.piece = NO_PIECE;
}

/*
 * A jump forward by less than a line or page skips none, so it does not end a run. Nor does a jump
 * back into a run that the cache still holds.
 */
static void add_bytes(struct tracer *tracer, struct point first, uint32_t last)
{
    bool misses_again =
        first.offset < tracer->run_last && tracer->run_last - tracer->run.offset >= tracer->reach;
    if (misses_again || first.piece != tracer->run.piece || first.offset < tracer->run.offset ||
        first.offset > tracer->run_last + tracer->unit_bytes) {
        end_run(tracer);
        tracer->run = first;
        tracer->run_last = last;
    }
    tracer->run_last = MAX(tracer->run_last, last);
}

/* Pages of other modules are numbered as they turn up, and keep their offsets within the page. */
static void add_foreign_bytes(struct tracer *tracer, uint32_t id, uint32_t length)
{
    const struct site *site = &tracer->code.sites[id];
    uint64_t offset = site->offset + (tracer->code.site_moves ? tracer->code.site_moves[id] : 0);
    void *key = GSIZE_TO_POINTER(offset / PAGE_BYTES ^ (uint64_t)site->module << 40);
    uint32_t page = GPOINTER_TO_UINT(g_hash_table_lookup(tracer->foreign_pages, key));
    if (!page) {
        page = g_hash_table_size(tracer->foreign_pages) + 1;
        g_hash_table_insert(tracer->foreign_pages, key, GUINT_TO_POINTER(page));
    }
    uint32_t start = (page - 1) * PAGE_BYTES, within = offset % PAGE_BYTES;
    add_bytes(tracer, (struct point){tracer->code.piece_count, start + within},
              start + MIN(within + length, PAGE_BYTES) - 1);
}

void tracer_add(struct tracer *tracer, const struct sampled_block *block)
{
    const struct traced_code *code = &tracer->code;
    const struct site *first = &code->sites[block->first], *last = &code->sites[block->last];
    uint64_t length = last->offset + last->length - first->offset;
    if (block->first == NO_SITE || length == 0 || length > PAGE_BYTES)
        return;
    uint32_t index = code->site_pieces[block->first];
    if (index == NO_PIECE) {
        add_foreign_bytes(tracer, block->first, length);
        return;
    }
    const struct piece *piece = &code->pieces[index];
    uint64_t offset = first->offset - piece->start;
    add_bytes(tracer, (struct point){index, offset}, MIN(offset + length, piece->size) - 1);
}

struct tracer *tracer_new(const struct traced_code *code, const struct options *options,
                          enum level level, uint32_t recent)
{
    const struct geometry *l1i = &options->caches[LEVEL_L1I];
    struct tracer *tracer = g_new0(struct tracer, 1);
    tracer->trace = trace_new();
    tracer->code = *code;
    tracer->unit_bytes = level == LEVEL_L1I ? LINE_BYTES : PAGE_BYTES;
    uint64_t units = level == LEVEL_L1I ? l1i->bytes / LINE_BYTES : options->capacities[level];
    tracer->reach = (units - 1) * tracer->unit_bytes;
    tracer->recent = recent;
    tracer->foreign_pages = g_hash_table_new(NULL, NULL);
    tracer->run.piece = NO_PIECE;
    tracer->ways = l1i->ways;
    tracer->set_count = l1i->bytes / LINE_BYTES / l1i->ways;
    tracer->sets = g_new0(struct set, tracer->set_count);
    return tracer;
}

void tracer_end_window(struct tracer *tracer)
{
    end_run(tracer);
    g_array_append_val(tracer->trace.window_ends, tracer->trace.points->len);
}

struct trace tracer_finish(struct tracer *tracer)
{
    struct trace trace = tracer->trace;
    g_hash_table_unref(tracer->foreign_pages);
    g_free(tracer->sets);
    g_free(tracer);
    return trace;
}

struct trace trace_of_graph(const struct graph *graph, const struct options *options,
                            const int32_t *site_moves, size_t windows, bool exact)
{
    struct traced_code code = {.sites = graph->results->sites,
                               .site_pieces = graph->site_pieces,
                               .pieces = graph->text->pieces,
                               .piece_count = graph->text->count,
                               .site_moves = site_moves};
    uint32_t recent = options->caches[LEVEL_L1I].bytes / LINE_BYTES / RECENT_LINES_DIVISOR;
    struct tracer *tracer = tracer_new(&code, options, LEVEL_L1I, exact ? 0 : recent);
    const GArray *blocks = graph->results->samples[SAMPLE_ORDER].blocks;
    size_t sampled = (blocks->len + SAMPLE_WINDOW_BLOCKS - 1) / SAMPLE_WINDOW_BLOCKS;
    windows = MIN(windows, sampled);
    for (size_t window = 0; window < windows; window++) {
        size_t first = window * sampled / windows * SAMPLE_WINDOW_BLOCKS;
        for (size_t i = first; i < MIN(first + SAMPLE_WINDOW_BLOCKS, blocks->len); i++)
            tracer_add(tracer, &g_array_index(blocks, struct sampled_block, i));
        tracer_end_window(tracer);
    }
    return tracer_finish(tracer);
}

struct trace trace_of_pages(const struct trace *lines, const struct options *options)
{
    struct tracer *tracer =
        tracer_new(&(struct traced_code){0}, options, LEVEL_ITLB, options->capacities[LEVEL_ITLB]);
    for (size_t window = 0, count; window < lines->window_ends->len; window++) {
        const struct point *points = trace_window(lines, window, &count);
        for (size_t i = 0; i < count; i++)
            add_bytes(tracer, points[i], points[i].offset);
        tracer_end_window(tracer);
    }
    return tracer_finish(tracer);
}

struct trace trace_new(void)
{
    return (struct trace){g_array_sized_new(FALSE, FALSE, sizeof(struct point), 1),
                          g_array_new(FALSE, FALSE, sizeof(guint))};
}

const struct point *trace_window(const struct trace *trace, size_t window, size_t *count)
{
    const guint *ends = (const guint *)trace->window_ends->data;
    size_t start = window ? ends[window - 1] : 0;
    *count = ends[window] - start;
    return (const struct point *)trace->points->data + start;
}

void trace_add_window(struct trace *trace, const struct point *points, size_t count)
{
    g_array_append_vals(trace->points, points, count);
    g_array_append_val(trace->window_ends, trace->points->len);
}

/* A step of about 0.38 of the way round, with no factor in common, visits each window once. */
size_t trace_spread_window(size_t turn, size_t count)
{
    if (count == 0)
        return 0;
    for (size_t step = count * 38 / 100 + 1;; step++) {
        size_t a = step, b = count;
        for (size_t rest; b; a = b, b = rest)
            rest = a % b;
        if (a == 1)
            return (count / 2 + turn * step) % count;
    }
}

void trace_clear(struct trace *trace)
{
    g_array_unref(trace->points);
    g_array_unref(trace->window_ends);
}
