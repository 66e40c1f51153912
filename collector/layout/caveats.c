#include "collector/layout/caveats.h"

#include "common/util/text.h"

enum {
    /* Code with less of the module's L1i misses than this may lie anywhere. */
    NEGLIGIBLE_PERCENT = 1,
    NAME_CHARACTERS = 120,
};

static void check_names(json_t *caveats, const struct text_section *text, char *const *names,
                        const char *subject)
{
    size_t count = 0, known = 0, shared = 0;
    const char *example = NULL;
    for (; names[count]; count++) {
        const GSList *pieces = text_section_named(text, names[count]);
        known += pieces != NULL;
        if (pieces && pieces->next && shared++ == 0)
            example = names[count];
    }
    if (2 * known < count)
        json_array_append_new(
            caveats, json_sprintf("Only %s of the order's %s names are functions of %s. The order "
                                  "may be out of date, or meant for a library.",
                                  text_count(known).text, text_count(count).text, subject));
    if (!shared || text->linker == LINKER_GOLD)
        return;
    g_autofree char *shown = g_utf8_make_valid(example, MIN(strlen(example), NAME_CHARACTERS));
    json_array_append_new(
        caveats, json_sprintf("The order has names that several functions of %s share (%s of them, "
                              "such as `%s`). lld may place those functions in any sequence, so "
                              "the L1i misses can be far off. Remove these names from the file.",
                              subject, text_count(shared).text, g_strdelimit(shown, "`", '\'')));
}

static void check_sections(json_t *caveats, const struct text_section *text, const GArray *order,
                           const char *subject)
{
    for (guint i = 0; i < order->len; i++) {
        uint32_t leader = g_array_index(order, uint32_t, i);
        if (!text->pieces[leader].joined &&
            !(leader + 1 < text->count && text->pieces[leader + 1].joined))
            continue;
        json_array_append_new(
            caveats, json_sprintf("Some functions of %s have no section of their own. The linker "
                                  "moves them by whole object files, whose bounds are only a "
                                  "guess. Compile all of its code, including static libraries, "
                                  "with `-ffunction-sections`.",
                                  subject));
        return;
    }
}

/* Functions that the last link put first go back among the rest, and push those along. */
static bool misplaces_the_rest(const struct graph *graph, const GArray *order)
{
    const struct text_section *text = graph->text;
    g_autofree bool *ordered = g_new0(bool, text->count);
    for (guint i = 0; i < order->len; i++)
        ordered[g_array_index(order, uint32_t, i)] = true;
    bool some_leave = false;
    for (uint32_t i = 0; i < text->displaced; i++)
        some_leave |= text->pieces[i].is_function && !ordered[text->pieces[i].leader];
    uint64_t all = 0, rest = 0;
    for (uint32_t i = 0; i < text->count; i++) {
        uint64_t misses = graph->costs[i].misses[LEVEL_L1I];
        all += misses;
        rest += text->pieces[i].is_function && !ordered[text->pieces[i].leader] ? misses : 0;
    }
    return some_leave && 100 * rest > NEGLIGIBLE_PERCENT * all;
}

void caveats_add(json_t *caveats, const struct graph *graph, const GArray *order,
                 char *const *names, const char *subject)
{
    if (names)
        check_names(caveats, graph->text, names, subject);
    check_sections(caveats, graph->text, order, subject);
    if (graph->text->linker == LINKER_OTHER)
        json_array_append_new(
            caveats, json_sprintf("Neither lld nor gold linked %s, and lld will arrange the code "
                                  "that the order does not name in another way. For an exact "
                                  "prediction, link with `-fuse-ld=lld` and profile that build.",
                                  subject));
    else if (misplaces_the_rest(graph, order))
        json_array_append_new(
            caveats,
            json_sprintf("The linker moved some functions of %s to the front, so the place of "
                         "the code that this order does not name is only a guess. For an exact "
                         "prediction, profile a build that lld linked with no order.",
                         subject));
}
