#include "collector/layout/graph.h"

#include "common/util/sorting.h"

static int compare_ends(const void *left, const void *right)
{
    const struct arc *a = left, *b = right;
    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
}

static int compare_weights(const void *left, const void *right)
{
    const struct arc *a = left, *b = right;
    return ORDER(b->weight, a->weight);
}

void graph_sum_arcs(GArray *arcs)
{
    g_array_sort(arcs, compare_ends);
    struct arc *all = (struct arc *)arcs->data;
    size_t sums = 0;
    for (size_t i = 0; i < arcs->len; i++) {
        if (sums && compare_ends(&all[sums - 1], &all[i]) == 0)
            all[sums - 1].weight += all[i].weight;
        else
            all[sums++] = all[i];
    }
    g_array_sort(g_array_set_size(arcs, sums), compare_weights); /* stable */
}

uint64_t pair_conflicts(const struct results *results, const struct pair *pair)
{
    if (!pair_has_contexts(pair))
        return 0;
    struct costs costs = results_site_costs(results, pair->incoming.site);
    if (!costs.l1i_misses[MISS_CONFLICT])
        return 0;
    return (uint64_t)((double)pair->count * (double)costs.l1i_misses[MISS_CONFLICT] /
                      (double)costs.misses[LEVEL_L1I]);
}

static void add_arc(const struct graph *graph, GArray *arcs, uint32_t from_site, uint32_t to_site,
                    uint64_t weight)
{
    struct arc arc = {graph->site_pieces[from_site], graph->site_pieces[to_site], weight};
    if (!weight || arc.from == NO_PIECE || arc.to == NO_PIECE)
        return;
    const struct piece *from = &graph->text->pieces[arc.from], *to = &graph->text->pieces[arc.to];
    if (from->is_function && to->is_function && from->leader != to->leader)
        g_array_append_val(arcs, arc);
}

static GArray *find_calls(const struct graph *graph)
{
    GArray *arcs = g_array_new(FALSE, FALSE, sizeof(struct arc));
    for (size_t i = 0; i < graph->results->edges->len; i++) {
        const struct edge *edge = &g_array_index(graph->results->edges, struct edge, i);
        if (edge->kind != BLOCK_RETURN)
            add_arc(graph, arcs, edge->from, edge->to, edge->count);
    }
    graph_sum_arcs(arcs);
    return arcs;
}

static GArray *find_conflicts(const struct graph *graph)
{
    GArray *arcs = g_array_new(FALSE, FALSE, sizeof(struct arc));
    for (size_t i = 0; i < graph->results->pairs[LEVEL_L1I]->len; i++) {
        const struct pair *pair = &g_array_index(graph->results->pairs[LEVEL_L1I], struct pair, i);
        add_arc(graph, arcs, pair->evicted.site, pair->incoming.site,
                pair_conflicts(graph->results, pair));
    }
    graph_sum_arcs(arcs);
    return arcs;
}

void graph_init(struct graph *graph, const struct text_section *text, const struct results *results,
                uint32_t module)
{
    *graph = (struct graph){.text = text,
                            .results = results,
                            .site_pieces = g_new(uint32_t, results->site_count),
                            .costs = g_new0(struct costs, text->count)};
    for (uint32_t id = 0; id < results->site_count; id++) {
        const struct site *site = &results->sites[id];
        bool is_own = id != NO_SITE && site->module == module;
        uint32_t piece = is_own ? text_section_piece_at(text, site->offset) : NO_PIECE;
        graph->site_pieces[id] = piece;
        if (piece != NO_PIECE) {
            struct costs costs = results_site_costs(results, id);
            costs_add(&graph->costs[piece], &costs);
        }
    }
    graph->calls = find_calls(graph);
    graph->conflicts = find_conflicts(graph);
}

void graph_clear(struct graph *graph)
{
    g_free(graph->site_pieces);
    g_free(graph->costs);
    g_array_unref(graph->calls);
    g_array_unref(graph->conflicts);
}
