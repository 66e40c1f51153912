#include "server/compare/functions.h"

#include <math.h>
#include <string.h>

enum {
    MAX_COMPARED_PARTS = 16,
    FOLDING_MARGIN = 2, /* since a function's misses move with its place */
};

/* The id of the row `[other functions]`. */
#define REST_ID "0000000000000000"

const char *const function_status_names[FUNCTION_STATUSES] = {"added", "removed", "changed",
                                                              "same"};

static void function_free(void *data)
{
    struct function *function = data;
    g_slist_free(function->parts[BASE]);
    g_slist_free(function->parts[HEAD]);
    g_free(function);
}

static void add_stats(struct row_stats *sum, const struct row_stats *part)
{
    for (size_t stat = 0; stat < ROW_STATS; stat++)
        sum->count[stat] += part->count[stat];
}

/* `by_id` is a tree, since a profile could choose ids that collide in a hash table. */
static void add_rows(GPtrArray *functions, GTree *by_id, const struct profile *profile,
                     enum side side)
{
    for (size_t i = profile->function_count; i-- > 0;) {
        const struct profile_function *row = &profile->functions[i];
        struct function *function = g_tree_lookup(by_id, row->id);
        if (!function) {
            function = g_new0(struct function, 1);
            function->id = row->id;
            g_tree_insert(by_id, (void *)row->id, function);
            g_ptr_array_add(functions, function);
        }
        function->parts[side] = g_slist_prepend(function->parts[side], (void *)row);
        add_stats(&function->stats[side], &row->stats);
        *(side == BASE ? &function->size.base : &function->size.head) += (double)row->size;
    }
}

/* The shares of the instructions and of the misses, by which a case chooses the rows to list. */
static double weight_in(const struct profile *profile, const struct row_stats *stats)
{
    return (double)row_stat(stats, STAT_INSTRUCTIONS) /
               fmax(profile->stats.value[STAT_INSTRUCTIONS], 1) +
           (double)row_stat(stats, STAT_L1I_MISSES) /
               fmax(profile->stats.value[STAT_L1I_MISSES], 1);
}

/* The most that a function which the profile folded can weigh in another run; 0 if it folded none.
 */
static double folding_limit(const struct profile *profile, const struct profile_function *rest)
{
    if (!rest)
        return 0;
    double lightest = weight_in(profile, &rest->stats);
    for (size_t i = 0; i < profile->function_count; i++)
        lightest = fmin(lightest, weight_in(profile, &profile->functions[i].stats));
    return FOLDING_MARGIN * lightest;
}

/*
 * A function that only one profile lists may be among those that the other folded. If it is light
 * enough for that, it is folded in both, and so is neither added nor removed.
 */
static void fold_alike(GPtrArray *functions, struct function *rest,
                       const struct profile *const profiles[SIDES])
{
    double limits[SIDES];
    for (enum side side = 0; side < SIDES; side++)
        limits[side] = folding_limit(profiles[side], function_row(rest, side));
    for (guint i = functions->len; i-- > 0;) {
        struct function *function = functions->pdata[i];
        enum side listed = function->parts[BASE] ? BASE : HEAD,
                  other = listed == BASE ? HEAD : BASE;
        if (function == rest || function->parts[other] || limits[other] == 0)
            continue;
        function->may_be_folded = true;
        if (weight_in(profiles[other], &function->stats[listed]) <= limits[other]) {
            add_stats(&rest->stats[listed], &function->stats[listed]);
            g_ptr_array_remove_index_fast(functions, i);
        }
    }
    for (enum side side = 0; side < SIDES; side++)
        if (!rest->parts[side])
            rest->parts[side] = g_slist_prepend(NULL, (void *)function_latest_row(rest));
}

double function_stat(const struct function *function, enum side side, enum stat_id stat)
{
    return (double)row_stat(&function->stats[side], stat);
}

double function_movement(const struct function *function)
{
    return fabs(function_stat(function, HEAD, STAT_L1I_MISSES) -
                function_stat(function, BASE, STAT_L1I_MISSES));
}

static int by_movement(const void *left_slot, const void *right_slot)
{
    const struct function *left = *(struct function *const *)left_slot;
    const struct function *right = *(struct function *const *)right_slot;
    int order = largest_first(function_movement(left), function_movement(right));
    return order ? order : strcmp(left->id, right->id);
}

static bool can_compare_code(GSList *parts)
{
    for (const GSList *part = parts; part; part = part->next)
        if (!*((const struct profile_function *)part->data)->code_hash)
            return false;
    return parts && g_slist_length(parts) <= MAX_COMPARED_PARTS;
}

static int by_code(const void *left, const void *right)
{
    return strcmp(((const struct profile_function *)left)->code_hash,
                  ((const struct profile_function *)right)->code_hash);
}

static bool are_among(const GSList *parts, GSList *others)
{
    for (; parts; parts = parts->next)
        if (!g_slist_find_custom(others, parts->data, by_code))
            return false;
    return true;
}

/* A part such as `f.cold` may have run in only one of the builds. */
static enum code_change compare_code(const struct function *function)
{
    GSList *base = function->parts[BASE], *head = function->parts[HEAD];
    if (!can_compare_code(base) || !can_compare_code(head))
        return CODE_UNKNOWN;
    return are_among(base, head) || are_among(head, base) ? CODE_SAME : CODE_CHANGED;
}

GPtrArray *functions_match(const struct profile *base, const struct profile *head)
{
    GPtrArray *functions = g_ptr_array_new_with_free_func(function_free);
    g_autoptr(GTree) by_id = g_tree_new((GCompareFunc)strcmp);
    add_rows(functions, by_id, base, BASE);
    add_rows(functions, by_id, head, HEAD);
    struct function *rest = g_tree_lookup(by_id, REST_ID);
    if (rest)
        fold_alike(functions, rest, (const struct profile *const[]){base, head});
    g_ptr_array_sort(functions, by_movement);
    for (guint i = 0; i < functions->len; i++) {
        struct function *function = functions->pdata[i];
        function->index = i;
        /* Nobody can look for an edit among functions that have no names. */
        function->code = function == rest ? CODE_SAME : compare_code(function);
    }
    return functions;
}

const struct profile_function *function_row(const struct function *function, enum side side)
{
    return function->parts[side] ? function->parts[side]->data : NULL;
}

const struct profile_function *function_latest_row(const struct function *function)
{
    g_assert(function->parts[HEAD] || function->parts[BASE]);
    return function->parts[function->parts[HEAD] ? HEAD : BASE]->data;
}

const char *function_name(const struct function *function)
{
    return function_latest_row(function)->name;
}

enum function_status function_status(const struct function *function)
{
    if (!function->parts[BASE])
        return FUNCTION_ADDED;
    if (!function->parts[HEAD])
        return FUNCTION_REMOVED;
    bool same =
        change_amount(function->size) == 0 && function->code != CODE_CHANGED &&
        memcmp(&function->stats[BASE], &function->stats[HEAD], sizeof *function->stats) == 0;
    return same ? FUNCTION_SAME : FUNCTION_CHANGED;
}

struct function_change function_describe(const struct function *function, struct arena *arena)
{
    const struct profile_function *row = function_latest_row(function);
    return (struct function_change){
        .id = arena_text(arena, row->id),
        .name = arena_name(arena, row->name),
        .module = arena_text(arena, row->module),
        .file = arena_text(arena, row->file),
        .status = function_status(function),
        .code = function->code,
        .moved = function->parts[BASE] && function_row(function, BASE)->address != row->address,
        .may_be_folded = function->may_be_folded,
        .size = function->size,
        .stats = {function->stats[BASE], function->stats[HEAD]},
    };
}
