/*
 * BOLT wants a count on every edge between its basic blocks, and drops the profile of a function
 * that has an edge it does not know. Its blocks also start at the targets of branches that never
 * ran, which the run cannot show, so each function that ran is decoded to find them.
 */
#include "collector/layout/branches.h"

#include <Zydis/Zydis.h>

#include "common/util/sorting.h"

/* What is known of each byte of a function. */
enum {
    STARTS_BLOCK = 1,
    TRANSFERS = 2, /* a jump or a return starts here */
    CALLS = 4,
};

struct finder {
    const struct graph *graph;
    GArray *branches;
    uint8_t **marks; /* by piece; NULL until one is needed */
    ZydisDecoder decoder;
};

static void mark_instruction(uint8_t *marks, uint64_t size, uint64_t at,
                             const ZydisDecodedInstruction *instruction)
{
    ZydisInstructionCategory category = instruction->meta.category;
    bool jumps = category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR;
    if (jumps || category == ZYDIS_CATEGORY_RET)
        marks[at] |= TRANSFERS;
    if (category == ZYDIS_CATEGORY_CALL)
        marks[at] |= CALLS;
    uint64_t target = at + instruction->length + instruction->raw.imm[0].value.s;
    if (jumps && instruction->raw.imm[0].is_relative && target < size)
        marks[target] |= STARTS_BLOCK;
}

static uint8_t *marks_of(struct finder *finder, uint32_t index)
{
    if (finder->marks[index])
        return finder->marks[index];
    const struct piece *piece = &finder->graph->text->pieces[index];
    uint8_t *marks = finder->marks[index] = g_malloc0(piece->size);
    g_autofree uint8_t *code = text_section_read_code(finder->graph->text, piece);
    ZydisDecodedInstruction instruction;
    for (uint64_t at = 0; code && at < piece->size; at += instruction.length) {
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&finder->decoder, NULL, code + at,
                                                        piece->size - at, &instruction)))
            break;
        mark_instruction(marks, piece->size, at, &instruction);
    }
    return marks;
}

static uint32_t locate(const struct graph *graph, uint32_t site, uint32_t *offset)
{
    uint32_t index = graph->site_pieces[site];
    bool named = index != NO_PIECE && graph->text->pieces[index].name;
    *offset = named ? graph->results->sites[site].offset - graph->text->pieces[index].start : 0;
    return named ? index : NO_PIECE;
}

static void add_transfers(struct finder *finder)
{
    const struct graph *graph = finder->graph;
    for (size_t i = 0; i < graph->results->edges->len; i++) {
        const struct edge *edge = &g_array_index(graph->results->edges, struct edge, i);
        struct branch branch = {.count = edge->count};
        branch.from = locate(graph, edge->from, &branch.from_offset);
        branch.to = locate(graph, edge->to, &branch.to_offset);
        if (edge->kind == BLOCK_RETURN || (branch.from == NO_PIECE && branch.to == NO_PIECE))
            continue;
        g_array_append_val(finder->branches, branch);
        if (branch.to != NO_PIECE)
            marks_of(finder, branch.to)[branch.to_offset] |= STARTS_BLOCK; /* of a jump table */
    }
}

/* A call falls through as often as it is made, which is all but exact: few never return. */
static void add_fall_throughs(struct finder *finder)
{
    const struct graph *graph = finder->graph;
    for (uint32_t site = 1; site < graph->results->site_count; site++) {
        struct branch branch = {.count =
                                    results_site_costs(finder->graph->results, site).instructions};
        branch.from = branch.to = locate(graph, site, &branch.from_offset);
        branch.to_offset = branch.from_offset + graph->results->sites[site].length;
        if (!branch.count || branch.from == NO_PIECE ||
            branch.to_offset >= graph->text->pieces[branch.from].size)
            continue;
        const uint8_t *marks = marks_of(finder, branch.from);
        if (!(marks[branch.from_offset] & TRANSFERS) && (marks[branch.to_offset] & STARTS_BLOCK))
            g_array_append_val(finder->branches, branch);
    }
}

static int compare_branches(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;
    int order = ORDER(a->from, b->from);
    order = order ? order : ORDER(a->from_offset, b->from_offset);
    order = order ? order : ORDER(a->to, b->to);
    return order ? order : ORDER(a->to_offset, b->to_offset);
}

/* Edges from or to different places outside have become equal. */
static void sum_equals(GArray *branches)
{
    g_array_sort(branches, compare_branches);
    struct branch *all = (struct branch *)branches->data;
    size_t sums = 0;
    for (size_t i = 0; i < branches->len; i++) {
        if (sums && compare_branches(&all[sums - 1], &all[i]) == 0)
            all[sums - 1].count += all[i].count;
        else
            all[sums++] = all[i];
    }
    g_array_set_size(branches, sums);
}

GArray *branches_find(const struct graph *graph)
{
    g_autofree uint8_t **marks = g_new0(uint8_t *, graph->text->count);
    struct finder finder = {.graph = graph,
                            .branches = g_array_new(FALSE, FALSE, sizeof(struct branch)),
                            .marks = marks};
    ZydisDecoderInit(&finder.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    add_transfers(&finder);
    add_fall_throughs(&finder);
    sum_equals(finder.branches);
    for (uint32_t i = 0; i < graph->text->count; i++)
        g_free(marks[i]);
    return finder.branches;
}
