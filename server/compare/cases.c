#include "server/compare/cases.h"

#include <math.h>

enum {
    LEAST_PERCENT = 1, /* by which a count must move for its case to have changed */
};

static double size_in(const struct case_change *each, enum stat_id stat)
{
    struct change change = {each->stats[BASE].value[stat], each->stats[HEAD].value[stat]};
    double percent = fabs(change_percent(change));
    return percent > LEAST_PERCENT && fabs(change_amount(change)) > CASE_SLIGHT_AMOUNT ? percent
                                                                                       : 0;
}

static double size_of(const struct case_change *each)
{
    if (!each->stats[BASE].known[STAT_INSTRUCTIONS] || !each->stats[HEAD].known[STAT_INSTRUCTIONS])
        return 0;
    return fmax(size_in(each, STAT_INSTRUCTIONS), size_in(each, STAT_L1I_MISSES));
}

static int by_size(const void *left, const void *right)
{
    return largest_first(size_of(left), size_of(right));
}

static void add_case(GArray *changes, const struct suite_case *base, const struct suite_case *head,
                     struct arena *arena)
{
    struct case_change change = {.name = arena_text(arena, head ? head->name : base->name)};
    if (base)
        change.stats[BASE] = base->stats;
    if (head)
        change.stats[HEAD] = head->stats;
    change.status = !base                  ? FUNCTION_ADDED
                    : !head                ? FUNCTION_REMOVED
                    : size_of(&change) > 0 ? FUNCTION_CHANGED
                                           : FUNCTION_SAME;
    g_array_append_val(changes, change);
}

GArray *cases_compare(const struct profile *base, const struct profile *head, struct arena *arena)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct case_change));
    if (!*base->harness || !*head->harness)
        return changes;
    g_autoptr(GHashTable) unmatched = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct suite_case *each = base->cases; each < base->cases + base->case_count; each++)
        if (each->state == CASE_MEASURED)
            g_hash_table_insert(unmatched, (char *)each->name, (void *)each);
    for (const struct suite_case *each = head->cases; each < head->cases + head->case_count;
         each++) {
        if (each->state != CASE_MEASURED)
            continue;
        add_case(changes, g_hash_table_lookup(unmatched, each->name), each, arena);
        g_hash_table_remove(unmatched, each->name);
    }
    for (const struct suite_case *each = base->cases; each < base->cases + base->case_count; each++)
        if (g_hash_table_remove(unmatched, each->name))
            add_case(changes, each, NULL, arena);
    g_array_sort(changes, by_size);
    return changes;
}
