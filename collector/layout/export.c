#include "collector/layout/export.h"

#include <string.h>

#include "collector/layout/branches.h"
#include "collector/profile/builder.h"
#include "common/profile/report/layout.h"
#include "common/util/sorting.h"

enum {
    /* How the bytes are shared, in percent. */
    SYMBOLS_SHARE = 25,
    CALLS_SHARE = 15,
    BRANCHES_SHARE = 60,
    ROW_BYTES = sizeof "[999999,999999,999999,999999,999999999999]",
    MAX_ROWS = 500000,
};

json_t *export_name_order(const struct text_section *text, const GArray *order, size_t *bytes)
{
    json_t *names = json_array();
    for (size_t i = 0; i < order->len; i++) {
        const struct piece *piece = &text->pieces[g_array_index(order, uint32_t, i)];
        const char *name = piece->order_name ? piece->order_name : piece->name;
        if (layout_is_plain_name(name) && !append_within(names, json_string(name), bytes))
            break;
    }
    return names;
}

static bool has_cold_part(const struct text_section *text, const char *name)
{
    g_autofree char *cold = g_strconcat(name, ".cold", NULL);
    return text_section_named(text, cold) != NULL;
}

/* A constructor has two names, and its cold part only one of them. */
static bool is_split(const struct text_section *text, const struct piece *piece)
{
    bool split = has_cold_part(text, piece->name);
    for (size_t i = 0; piece->aliases && i < piece->aliases->len; i++)
        split = split || has_cold_part(text, piece->aliases->pdata[i]);
    return split;
}

static json_t *symbol_to_json(const struct text_section *text, const struct piece *piece)
{
    json_t *row = json_pack("{ss}", "name", piece->name);
    if (piece->copy)
        put_count(row, "copy", piece->copy);
    if (is_split(text, piece))
        json_object_set_new(row, "split", json_true());
    if (!piece->aliases)
        return row;
    json_t *aliases = json_array();
    for (size_t i = 0; i < piece->aliases->len; i++)
        if (layout_is_plain_name(piece->aliases->pdata[i]))
            json_array_append_new(aliases, json_string(piece->aliases->pdata[i]));
    json_object_set_new(row, "aliases", aliases);
    return row;
}

/* Sets `rows`, by piece, to its index among the symbols, or to NO_PIECE. */
static json_t *build_symbols(const struct graph *graph, uint32_t *rows, size_t bytes)
{
    json_t *symbols = json_array();
    for (uint32_t i = 0; i < graph->text->count; i++) {
        const struct piece *piece = &graph->text->pieces[i];
        bool listed = graph->costs[i].instructions && piece->name &&
                      layout_is_plain_name(piece->name) &&
                      append_within(symbols, symbol_to_json(graph->text, piece), &bytes);
        rows[i] = listed ? json_array_size(symbols) - 1 : NO_PIECE;
    }
    return symbols;
}

static json_t *row_to_json(const uint32_t *rows, uint32_t piece)
{
    return piece == NO_PIECE || rows[piece] == NO_PIECE ? json_null() : json_integer(rows[piece]);
}

static json_t *build_calls(const struct graph *graph, const uint32_t *rows, size_t bytes)
{
    json_t *calls = json_array();
    for (size_t i = 0; i < MIN(graph->calls->len, MAX_ROWS); i++) {
        const struct arc *call = &g_array_index(graph->calls, struct arc, i);
        if (rows[call->from] != NO_PIECE && rows[call->to] != NO_PIECE)
            append_within(calls,
                          json_pack("[ooI]", row_to_json(rows, call->from),
                                    row_to_json(rows, call->to), (json_int_t)call->weight),
                          &bytes);
    }
    return calls;
}

static int compare_counts(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;
    return ORDER(b->count, a->count);
}

static json_t *build_branches(const struct graph *graph, const uint32_t *rows, size_t bytes)
{
    g_autoptr(GArray) found = branches_find(graph);
    size_t most = MIN(bytes / ROW_BYTES, MAX_ROWS);
    if (found->len > most)
        g_array_sort(found, compare_counts);
    json_t *branches = json_array();
    for (size_t i = 0; i < MIN(found->len, most); i++) {
        const struct branch *branch = &g_array_index(found, struct branch, i);
        append_within(branches,
                      json_pack("[oIoII]", row_to_json(rows, branch->from),
                                (json_int_t)branch->from_offset, row_to_json(rows, branch->to),
                                (json_int_t)branch->to_offset, (json_int_t)branch->count),
                      &bytes);
    }
    return branches;
}

void export_add_edges(json_t *layout, const struct graph *graph, size_t bytes)
{
    g_autofree uint32_t *rows = g_new(uint32_t, graph->text->count);
    size_t percent = bytes / 100;
    json_object_set_new(layout, "symbols", build_symbols(graph, rows, SYMBOLS_SHARE * percent));
    json_object_set_new(layout, "calls", build_calls(graph, rows, CALLS_SHARE * percent));
    json_object_set_new(layout, "branches", build_branches(graph, rows, BRANCHES_SHARE * percent));
}
