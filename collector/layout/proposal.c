#include "collector/layout/proposal.h"

#include <math.h>

#include "collector/layout/lld_order.h"
#include "collector/layout/packed_sample.h"
#include "collector/layout/search.h"

enum {
    /* Of a trace to fit to. The windows that are left over still have a say in the ranking. */
    FITTED_POINTS = 1000 * 1000,
    WHOLE_SAMPLE_DIVISOR = 8,
};

/* This run is the first. */
struct benchmarks {
    struct trace traces[1 + LAYOUT_MAX_FIT_WITH];
    size_t count;
};

/* A module with few of the misses is not worth the whole sample. */
static struct trace own_trace(const struct proposal_request *request, bool exact)
{
    double share = MIN(request->effort * WHOLE_SAMPLE_DIVISOR, 1);
    return trace_of_graph(request->graph, request->options, request->site_moves,
                          (size_t)ceil(share * SAMPLE_MAX_WINDOWS), exact);
}

static void copy_window(struct trace *whole, const struct trace *part, size_t window)
{
    size_t count;
    const struct point *points = trace_window(part, window, &count);
    trace_add_window(whole, points, count);
}

/* A move is judged by its first few windows, so those come from all benchmarks. */
static struct trace take_turns(const struct benchmarks *benchmarks)
{
    struct trace whole = trace_new();
    size_t turns = benchmarks->count > 1 ? PACKED_SAMPLE_WINDOWS : SAMPLE_MAX_WINDOWS;
    for (size_t turn = 0; turn < turns && whole.points->len < FITTED_POINTS; turn++) {
        for (size_t i = 0; i < benchmarks->count; i++) {
            size_t windows = benchmarks->traces[i].window_ends->len;
            if (turn < windows)
                copy_window(&whole, &benchmarks->traces[i], trace_spread_window(turn, windows));
        }
    }
    return whole;
}

/* One benchmark after another, with this run's exact trace. */
static struct trace join(const struct proposal_request *request,
                         const struct benchmarks *benchmarks)
{
    struct trace whole = own_trace(request, true);
    for (size_t i = 1; i < benchmarks->count; i++)
        for (size_t window = 0; window < benchmarks->traces[i].window_ends->len; window++)
            copy_window(&whole, &benchmarks->traces[i], window);
    return whole;
}

/* The scorers that share the joined trace. */
struct ranker {
    const struct benchmarks *benchmarks;
    struct scorer in_place, shifted;
};

static void run_scorer(struct scorer *scorer, const GArray *order, struct score *score)
{
    if (order)
        scorer_place(scorer, (const uint32_t *)order->data, order->len);
    else
        scorer_place_as_linked(scorer);
    scorer_run(scorer, score);
}

/* With no `order`, the module as it is linked. */
static struct layout_score rank(struct ranker *ranker, const GArray *order)
{
    struct layout_score result = {.known = true};
    struct score score = {0};
    run_scorer(&ranker->shifted, order, &score);
    result.shifted = scorer_total(&ranker->shifted, &score);
    run_scorer(&ranker->in_place, order, &score);
    result.in_place = scorer_total(&ranker->in_place, &score);
    for (size_t i = 0, window = 0; i < ranker->benchmarks->count; i++) {
        for (guint left = ranker->benchmarks->traces[i].window_ends->len; left; left--, window++) {
            result.benchmarks[i].l1i += score.lines[window];
            result.benchmarks[i].itlb += score.pages[window];
        }
    }
    return result;
}

static void rank_old_order(struct ranker *ranker, const struct proposal_request *request,
                           struct layout_score scores[LAYOUTS_RANKED])
{
    bool is_ordered = request->graph->text->earlier_order->len > 0;
    if (!request->old_order && !is_ordered)
        return;
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    scores[LAYOUT_OLD_ORDER] =
        request->old_order ? rank(ranker, request->old_order) : scores[LAYOUT_LINKED];
    scores[LAYOUT_NO_ORDER] = is_ordered ? rank(ranker, none) : scores[LAYOUT_LINKED];
}

struct proposal proposal_make(const struct proposal_request *request)
{
    const struct graph *graph = request->graph;
    const struct options *options = request->options;
    struct benchmarks benchmarks = {.count = 1};
    benchmarks.traces[0] = own_trace(request, false);
    g_autofree bool *ran = g_new0(bool, graph->text->count);
    for (; benchmarks.count <= MIN(request->samples->len, LAYOUT_MAX_FIT_WITH); benchmarks.count++)
        benchmarks.traces[benchmarks.count] =
            packed_sample_read(request->samples->pdata[benchmarks.count - 1], graph->text, ran);

    struct scorer fitting;
    struct ranker ranker = {.benchmarks = &benchmarks};
    struct trace joined = join(request, &benchmarks);
    scorer_init(&fitting, graph->text, take_turns(&benchmarks), options, SHIFTS_TO_FIT);
    scorer_init(&ranker.in_place, graph->text, joined, options, SHIFTS_NONE);
    scorer_init(&ranker.shifted, graph->text,
                (struct trace){g_array_ref(joined.points), g_array_ref(joined.window_ends)},
                options, SHIFTS_TO_TEST);

    struct proposal proposal = {.sample = packed_sample_write(graph, &benchmarks.traces[0]),
                                .ranking.benchmarks = benchmarks.count};
    struct layout_score *scores = proposal.ranking.scores;
    g_autoptr(GArray) lld_order = lld_order_find(graph);
    scores[LAYOUT_LINKED] = rank(&ranker, NULL);
    bool by_gold = graph->text->linker == LINKER_GOLD; /* which makes no order of its own */
    if (!by_gold)
        scores[LAYOUT_CALL_GRAPH] = rank(&ranker, lld_order);
    rank_old_order(&ranker, request, scores);
    proposal.order = search_order(&(struct search_request){
        graph, options, &fitting, &ranker.in_place, &ranker.shifted, benchmarks.count, ran,
        lld_order, scores[LAYOUT_LINKED].in_place,
        scores[by_gold ? LAYOUT_LINKED : LAYOUT_CALL_GRAPH].in_place, request->effort});
    if (proposal.order->len)
        scores[LAYOUT_ORDER] = rank(&ranker, proposal.order);

    scorer_clear(&fitting);
    scorer_clear(&ranker.in_place);
    scorer_clear(&ranker.shifted);
    for (size_t i = 0; i < benchmarks.count; i++)
        trace_clear(&benchmarks.traces[i]);
    return proposal;
}

void proposal_clear(struct proposal *proposal)
{
    g_array_unref(proposal->order);
    g_free(proposal->sample);
}
