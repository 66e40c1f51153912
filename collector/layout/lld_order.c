/*
 * Call-chain clustering (Ottoni and Maher, CGO 2017), with lld's limits. Sections are visited from
 * the densest down, and the cluster of each is appended to that of its most frequent caller.
 */
#include "collector/layout/lld_order.h"

#include "common/util/sorting.h"

enum {
    MAX_CLUSTER_BYTES = 1 << 20,
    MAX_DILUTION = 8,
    /* A caller must make more than one in this many of a section's calls. */
    CALLER_SHARE_DIVISOR = 10,
};

/* By leader. `last`, `bytes` and `weight` hold for the cluster, in the leader that heads it. */
struct node {
    uint32_t head, next, last, caller;
    uint64_t bytes, weight, calls, calls_by_caller;
};

/* Of functions that share a name, lld takes the last. */
static uint32_t add_node(const struct text_section *text, uint32_t piece, struct node *nodes,
                         GArray *leaders)
{
    const GSList *last = g_slist_last((GSList *)text_section_named(text, text->pieces[piece].name));
    uint32_t leader = text->pieces[GPOINTER_TO_UINT(last->data)].leader;
    if (nodes[leader].bytes)
        return leader;
    bool alone = leader + 1 == text->count || text->pieces[leader + 1].leader != leader;
    nodes[leader] = (struct node){leader, NO_PIECE, leader, NO_PIECE,
                                  .bytes = alone ? text->pieces[leader].size
                                                 : text_section_bytes_moved(text, leader)};
    g_array_append_val(leaders, leader);
    return leader;
}

static double density(uint64_t weight, uint64_t bytes)
{
    return (double)weight / (double)bytes;
}

static int compare_densities(const void *left, const void *right, void *data)
{
    const struct node *nodes = data;
    const struct node *a = &nodes[*(const uint32_t *)left], *b = &nodes[*(const uint32_t *)right];
    return ORDER(density(b->weight, b->bytes), density(a->weight, a->bytes));
}

static void join_to_caller(struct node *nodes, uint32_t leader)
{
    struct node *own = &nodes[leader];
    if (own->calls_by_caller * CALLER_SHARE_DIVISOR <= own->calls)
        return;
    uint32_t head = own->caller;
    while (nodes[head].head != head)
        head = nodes[head].head = nodes[nodes[head].head].head;
    struct node *other = &nodes[head];
    uint64_t bytes = other->bytes + own->bytes, weight = other->weight + own->weight;
    if (other == own || bytes > MAX_CLUSTER_BYTES ||
        density(weight, bytes) < density(other->weight, other->bytes) / MAX_DILUTION)
        return;
    nodes[other->last].next = leader;
    other->last = own->last;
    other->bytes = bytes;
    other->weight = weight;
    own->head = head;
}

GArray *lld_order_find(const struct graph *graph)
{
    g_autofree struct node *nodes = g_new0(struct node, graph->text->count);
    g_autoptr(GArray) leaders = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < graph->calls->len; i++) {
        const struct arc *call = &g_array_index(graph->calls, struct arc, i);
        uint32_t caller = add_node(graph->text, call->from, nodes, leaders);
        struct node *callee = &nodes[add_node(graph->text, call->to, nodes, leaders)];
        callee->weight = callee->calls += call->weight;
        if (callee != &nodes[caller] && call->weight > callee->calls_by_caller) {
            callee->caller = caller;
            callee->calls_by_caller = call->weight;
        }
    }
    g_autoptr(GArray) visits = g_array_copy(leaders);
    g_array_sort_with_data(visits, compare_densities, nodes);
    for (guint i = 0; i < visits->len; i++)
        join_to_caller(nodes, g_array_index(visits, uint32_t, i));

    GArray *order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_sort_with_data(leaders, compare_densities, nodes);
    for (guint i = 0; i < leaders->len; i++) {
        uint32_t leader = g_array_index(leaders, uint32_t, i);
        for (bool heads = nodes[leader].head == leader; heads && leader != NO_PIECE;
             leader = nodes[leader].next)
            g_array_append_val(order, leader);
    }
    return order;
}
