#include "server/report/explanation_text.h"

#include <math.h>

#include "server/compare/advice.h"

enum {
    MAX_FRAMES = 5,
};

static struct phrase name_cell(const struct document *document, const comparison *changes,
                               const char *name)
{
    return document_name(document, comparison_short_name(changes, name));
}

void write_advice(struct document *document, const comparison *changes)
{
    if (changes->advice->len == 0)
        return;
    document_heading(document, 3, "What to change");
    document_list(document, changes->advice);
}

/* A function's figures include the libraries' new cost that it was charged with. */
static void write_suspects(struct document *document, const comparison *changes)
{
    g_autoptr(table) rows = table_new("rrll");
    table_add(rows, phrase_stat(changes->stat).text, "Change", "Function", "What it did", NULL);
    for (guint i = 0; i < changes->suspects->len; i++) {
        const struct suspect *suspect = &g_array_index(changes->suspects, struct suspect, i);
        struct change change = function_change_in(&suspect->function, changes->stat);
        change.head += fmax(suspect->in_libraries, 0);
        change.base -= fmin(suspect->in_libraries, 0);
        struct phrase libraries = phrase_format(" (%s of its change is in libraries)",
                                                phrase_signed(suspect->in_libraries).text);
        struct phrase reason = phrase_format("%s%s", advice_reason(changes, suspect).text,
                                             suspect->in_libraries != 0 ? libraries.text : "");
        table_add(rows, phrase_number(change.head).text, phrase_signed(change_amount(change)).text,
                  name_cell(document, changes, suspect->function.name).text, reason.text, NULL);
    }
    document_table(document, rows);
}

static void add_path(GPtrArray *sentences, const comparison *changes, const char *role,
                     struct profile_chain path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(path.depth, MAX_FRAMES); i++) {
        const struct profile_frame *frame = &path.frames[i];
        if (i > 0)
            g_string_append(text, frame[-1].inlined ? ", inlined into " : ", called by ");
        g_string_append(text, advice_name(changes, frame->function).text);
        if (*frame->file && frame->line)
            g_string_append_printf(
                text, " at %s", advice_place((struct source_line){frame->file, frame->line}).text);
        if (g_str_equal(frame->function, "main"))
            break;
    }
    if (text->len > 0)
        sentences_add(sentences, "%s, in the first pair: %s", role, text->str);
}

static void write_pairs(struct document *document, const comparison *changes)
{
    const GArray *pairs = changes->pairs;
    g_autoptr(table) rows = table_new("rrll");
    table_add(rows, "Evictions", "Before", "Incoming", "Evicted", NULL);
    for (guint i = 0; i < pairs->len; i++) {
        const struct pair_change *pair = &g_array_index(pairs, struct pair_change, i);
        struct phrase before = phrase_format("%s%s", base_is_bound(pair) ? "at most " : "",
                                             phrase_number(pair->count.base).text);
        table_add(rows, phrase_number(pair->count.head).text, before.text,
                  name_cell(document, changes, pair->incoming).text,
                  name_cell(document, changes, pair->evicted).text, NULL);
    }
    document_table(document, rows);

    g_autoptr(GPtrArray) paths = sentences_new();
    add_path(paths, changes, "Incoming", g_array_index(pairs, struct pair_change, 0).incoming_path);
    add_path(paths, changes, "Evicted", g_array_index(pairs, struct pair_change, 0).evicted_path);
    document_list(document, paths);
}

static void write_inlining(struct document *document, const comparison *changes)
{
    const GArray *edges = changes->inlining;
    g_autoptr(GPtrArray) sentences = sentences_new();
    for (guint i = 0; i < MIN(edges->len, EXPLAINED_EDGES); i++) {
        const struct inlining_change *edge = &g_array_index(edges, struct inlining_change, i);
        double sites = change_amount(is_now_inlined(edge) ? edge->inlined : edge->called);
        sentences_add(sentences, "%s is %s inlined into %s (%s).",
                      advice_name(changes, edge->callee).text,
                      is_now_inlined(edge) ? "now" : "no longer",
                      advice_name(changes, edge->caller).text, phrase_count(sites, "site").text);
    }
    document_list(document, sentences);
}

void write_findings(struct document *document, const comparison *changes)
{
    if (changes->suspects->len > 0) {
        double iterations = changes->stats[HEAD].value[STAT_ITERATIONS];
        struct phrase over =
            phrase_format(", over all %s iterations", phrase_number(iterations).text);
        document_heading(document, 3, "Functions behind the change%s",
                         iterations > 1 ? over.text : "");
        write_suspects(document, changes);
    }
    if (changes->pairs->len > 0) {
        document_heading(document, 3, "Evictions that are new or grew");
        write_pairs(document, changes);
    }
    if (changes->inlining->len > 0) {
        document_heading(document, 3, "Inlining that changed");
        write_inlining(document, changes);
    }
}
