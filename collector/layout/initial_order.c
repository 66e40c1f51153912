#include "collector/layout/initial_order.h"

#include <math.h>

#include "common/util/sorting.h"

/* By leader. `last`, `bytes` and `heat` hold for the chain, in the leader that heads it. */
struct member {
    uint32_t head, next, last;
    uint64_t bytes, heat;
};

static double density(const struct member *head)
{
    return (double)head->heat / (double)head->bytes;
}

static uint32_t head_of(struct member *members, uint32_t leader)
{
    while (members[leader].head != leader)
        leader = members[leader].head = members[members[leader].head].head;
    return leader;
}

static void try_to_join(struct member *members, uint32_t from, uint32_t to, struct chain_rule rule)
{
    if (!members[from].bytes || !members[to].bytes)
        return; /* not being arranged */
    struct member *caller = &members[head_of(members, from)];
    struct member *callee = &members[head_of(members, to)];
    double low = MIN(density(caller), density(callee)),
           high = MAX(density(caller), density(callee));
    if (caller == callee || caller->bytes + callee->bytes > rule.max_bytes ||
        high > low * rule.max_density_ratio)
        return;
    members[caller->last].next = callee->head;
    caller->last = callee->last;
    caller->bytes += callee->bytes;
    caller->heat += callee->heat;
    callee->head = caller->head;
}

static int compare_heads(const void *left, const void *right, void *data)
{
    const struct member *members = data;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = ORDER(density(&members[b]), density(&members[a]));
    return order ? order : ORDER(a, b);
}

void initial_order_arrange(const struct graph *graph, const uint64_t *heat, struct chain_rule rule,
                           const uint32_t *followers, uint32_t *order, size_t count)
{
    g_autofree struct member *members = g_new0(struct member, graph->text->count);
    for (size_t i = 0; i < count; i++) {
        uint32_t leader = order[i];
        members[leader] = (struct member){
            leader, NO_PIECE, leader, text_section_bytes_moved(graph->text, leader), heat[leader]};
    }
    for (size_t i = 0; followers && i < count; i++)
        if (followers[order[i]] != NO_PIECE)
            try_to_join(members, order[i], followers[order[i]],
                        (struct chain_rule){UINT64_MAX, INFINITY});
    for (size_t i = 0; i < graph->calls->len; i++) {
        const struct arc *call = &g_array_index(graph->calls, struct arc, i);
        try_to_join(members, graph->text->pieces[call->from].leader,
                    graph->text->pieces[call->to].leader, rule);
    }

    g_autoptr(GArray) heads = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++)
        if (members[order[i]].head == order[i])
            g_array_append_val(heads, order[i]);
    g_array_sort_with_data(heads, compare_heads, members);
    for (size_t i = 0; i < heads->len; i++)
        for (uint32_t leader = g_array_index(heads, uint32_t, i); leader != NO_PIECE;
             leader = members[leader].next)
            *order++ = leader;
}
