#include "common/profile/report/layout.h"

#include <string.h>

#include "common/profile/report/formats.h"
#include "common/profile/report/names.h"
#include "common/profile/report/ranking.h"
#include "common/util/error.h"
#include "common/util/text.h"

enum {
    MAX_LINKER_NAME_BYTES = 64 << 10,
    MAX_ADVICE_ROWS = 10,
    ADVICE_NAME_BYTES = 400,
};

/* White space separates fields, '#' starts a comment, gold expands globs, and BOLT escapes. */
bool layout_is_plain_name(const char *name)
{
    size_t length = 0;
    for (; name[length]; length++)
        if ((unsigned char)name[length] <= ' ' || strchr("#*?[\\\"\x7f", name[length]))
            return false;
    return length > 0 && length <= MAX_LINKER_NAME_BYTES && g_utf8_validate(name, -1, NULL);
}

static bool has_plain_name(const struct profile_symbol *symbol)
{
    return symbol && layout_is_plain_name(symbol->name);
}

static void write_lld(const struct profile_order *order, GString *out)
{
    for (size_t i = 0; i < order->names.count; i++)
        if (layout_is_plain_name(order->names.items[i]))
            g_string_append_printf(out, "%s\n", order->names.items[i]);
}

static void write_call_graph(const struct profile_order *order, GString *out)
{
    for (size_t i = 0; i < order->call_count && !report_is_full(out); i++) {
        const struct profile_edge *call = &order->calls[i];
        if (has_plain_name(call->from) && has_plain_name(call->to))
            g_string_append_printf(out, "%s %s %" G_GUINT64_FORMAT "\n", call->from->name,
                                   call->to->name, call->count);
    }
}

/*
 * A linked program no longer says which section a function had, so each name that compilers use is
 * listed. The "unlikely" section of a split function holds only its cold part.
 */
static void write_sections(const char *name, bool split, GString *out)
{
    if (g_str_has_suffix(name, ".cold")) {
        int length = (int)(strlen(name) - strlen(".cold"));
        g_string_append_printf(out, ".text.unlikely.%.*s\n.text.split.%.*s\n", length, name, length,
                               name);
        return;
    }
    g_string_append_printf(out, ".text.%s\n.text.hot.%s\n.text.startup.%s\n.text.exit.%s\n", name,
                           name, name, name);
    if (!split)
        g_string_append_printf(out, ".text.unlikely.%s\n", name);
}

static void write_gold(const struct profile_order *order, GString *out)
{
    g_autoptr(GHashTable) symbols = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < order->symbol_count; i++)
        g_hash_table_insert(symbols, (void *)order->symbols[i].name, (void *)&order->symbols[i]);

    for (size_t i = 0; i < order->names.count; i++) {
        const char *name = order->names.items[i];
        if (!layout_is_plain_name(name))
            continue;
        const struct profile_symbol *symbol = g_hash_table_lookup(symbols, name);
        g_hash_table_remove(symbols, name);
        write_sections(name, symbol && symbol->split, out);
        for (size_t alias = 0; symbol && alias < symbol->aliases.count; alias++)
            if (layout_is_plain_name(symbol->aliases.items[alias]))
                write_sections(symbol->aliases.items[alias], symbol->split, out);
    }
    /* gold puts the sections that are not listed first. */
    g_string_append(out, ".text*\n");
}

/* BOLT numbers every local symbol, even one whose name is unique. */
static void write_place(const struct profile_symbol *symbol, uint64_t offset, GString *out)
{
    if (!has_plain_name(symbol)) {
        g_string_append(out, "0 [unknown] 0 ");
        return;
    }
    g_string_append_printf(out, "1 %s", symbol->name);
    if (symbol->copy)
        g_string_append_printf(out, "/%" G_GUINT64_FORMAT, symbol->copy);
    g_string_append_printf(out, " %" G_GINT64_MODIFIER "x ", offset);
}

/* A line is two places, the mispredictions, which the model has none of, and the count. */
static void write_bolt(const struct profile_order *order, GString *out)
{
    for (size_t i = 0; i < order->branch_count && !report_is_full(out); i++) {
        const struct profile_edge *branch = &order->branches[i];
        write_place(branch->from, branch->from_offset, out);
        write_place(branch->to, branch->to_offset, out);
        g_string_append_printf(out, "0 %" G_GUINT64_FORMAT "\n", branch->count);
    }
}

static const struct layout_file files[] = {
    {"lld", "lld.txt", write_lld},
    {"lld-call-graph", "lld-call-graph.txt", write_call_graph},
    {"gold", "gold.txt", write_gold},
    {"bolt", "bolt.fdata", write_bolt},
};

const struct layout_file *layout_file_at(size_t index)
{
    return index < G_N_ELEMENTS(files) ? &files[index] : NULL;
}

static bool is_what_if(const struct profile *profile)
{
    return !g_str_equal(profile->what_if, "none");
}

bool layout_has_files(const struct profile *profile, GError **error)
{
    if (profile->layout.order_count)
        return true;
    if (is_what_if(profile))
        error_set(error, "what_if_run",
                  "A what-if run gives only a prediction. Get the layout files from the run that "
                  "the prediction is based on.");
    else if (!profile->options.edges)
        error_set(error, "edges_needed",
                  "A function order needs the count of every call and branch, and only a run with "
                  "edges=1 has them.");
    else if (profile->stats.value[STAT_INSTRUCTIONS] == 0)
        error_set(error, "no_symbols", "There are no layout files, since nothing was counted.");
    else
        error_set(error, "no_symbols",
                  "The program has no symbol table, so its functions cannot be named to a linker. "
                  "Profile it before it is stripped.");
    return false;
}

const struct profile_order *layout_find_order(const struct profile_layout *layout,
                                              const char *module, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < layout->order_count; i++) {
        const struct profile_order *order = &layout->orders[i];
        if (module ? g_str_equal(module, order->module) : order->is_program)
            return order;
        g_string_append(names, i ? ", " : "");
        append_name(names, order->module, ADVICE_NAME_BYTES, "");
    }
    if (module)
        error_set(error, "not_found", "That module has no layout files. These have: %s.",
                  names->str);
    else
        error_set(error, "no_symbols",
                  "The program has no symbol table, or none of its own code was counted. These "
                  "modules have layout files: %s.",
                  names->str);
    return NULL;
}

GBytes *layout_render(const struct layout_file *file, const struct profile_order *order,
                      GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    file->write(order, out);
    if (!report_is_full(out))
        return g_string_free_to_bytes(g_steal_pointer(&out));
    error_set(error, "report_too_large",
              "%s would take more than %d MiB. Profile fewer functions with the option collect.",
              file->name, REPORT_MAX_BYTES >> 20);
    return NULL;
}

static void write_line(GString *out, const char *start, const char *text)
{
    g_string_append_printf(out, "%15s  ", start);
    append_name(out, text, REPORT_MAX_NAME_BYTES, "");
    g_string_append_c(out, '\n');
}

static void write_details(const struct profile_advice *advice, GString *out)
{
    for (size_t i = 0; i < MIN(advice->function_count, MAX_ADVICE_ROWS); i++) {
        const struct profile_advised_function *function = &advice->functions[i];
        g_string_append_printf(out, "%29s  ", text_count(function->misses).text);
        append_function(out, function->name, function->module, ADVICE_NAME_BYTES);
        g_string_append_c(out, '\n');
    }
    for (size_t i = 0; i < MIN(advice->step_count, MAX_ADVICE_ROWS); i++) {
        write_line(out, "-", advice->steps[i].text);
        if (*advice->steps[i].flags)
            write_line(out, "", advice->steps[i].flags);
    }
}

void layout_write_advice(const struct profile *profile, bool brief, GString *out)
{
    const struct profile_layout *layout = &profile->layout;
    if (is_what_if(profile)) {
        g_string_append(out, "\nThis is a what-if run: the counts are a prediction for ");
        append_name(out, profile->what_if, ADVICE_NAME_BYTES, "");
        g_string_append(out, ".\n");
        for (size_t i = 0; i < layout->caveats.count; i++)
            layout_write_caveat(layout->caveats.items[i], out);
    }
    if (layout->advice_count)
        g_string_append(out, "\nAdvice, ranked by the number of misses involved\n");
    for (size_t i = 0; i < MIN(layout->advice_count, MAX_ADVICE_ROWS); i++) {
        const struct profile_advice *advice = &layout->advice[i];
        write_line(out, text_count(advice->misses).text, advice->summary);
        if (!brief)
            write_details(advice, out);
    }
    layout_write_orders(layout, brief, out);
}

static json_t *advice_to_json(const struct profile_advice *advice)
{
    json_t *functions = json_array(), *steps = json_array();
    for (size_t i = 0; i < advice->function_count; i++) {
        const struct profile_advised_function *function = &advice->functions[i];
        json_array_append_new(functions, json_pack("{ss ss ss sI}", "name", function->name,
                                                   "module", function->module, "id", function->id,
                                                   "misses", (json_int_t)function->misses));
    }
    for (size_t i = 0; i < advice->step_count; i++) {
        const struct profile_advice_step *step = &advice->steps[i];
        json_array_append_new(steps, json_pack("{ss ss?}", "text", step->text, "flags",
                                               *step->flags ? step->flags : NULL));
    }
    return json_pack("{ss sI ss so so ss*}", "kind", advice->kind, "misses",
                     (json_int_t)advice->misses, "summary", advice->summary, "functions", functions,
                     "steps", steps, "module", *advice->module ? advice->module : NULL);
}

json_t *layout_advice_to_json(const struct profile_layout *layout)
{
    json_t *items = json_array();
    for (size_t i = 0; i < layout->advice_count; i++)
        json_array_append_new(items, advice_to_json(&layout->advice[i]));
    return items;
}
