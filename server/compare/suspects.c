#include "server/compare/suspects.h"

#include <math.h>
#include <string.h>

#include "server/compare/callers.h"
#include "server/compare/lines.h"

enum {
    INSTRUCTIONS_PER_LINE = 16, /* of the cache, in typical x86-64 code */
    MAX_LIGHT_EDITS = 2,
};

/* The least share of the whole change, and of a function's own work, that is worth a mention. */
static const double LEAST_SHARE = 0.01;

/* A fall is explained as a rise from the head to the base, in other words. */
struct direction {
    enum side from, to;
    enum reason appeared, grew, ran_more, called_more;
};

static const struct direction RISE = {
    BASE, HEAD, REASON_ADDED, REASON_GREW, REASON_RAN_MORE, REASON_CALLS_MORE};
static const struct direction FALL = {
    HEAD, BASE, REASON_REMOVED, REASON_SHRANK, REASON_RAN_LESS, REASON_CALLS_LESS};

/* Suspects are listed in this order, and then by weight. */
enum rank {
    RANK_EDITED,
    RANK_BUSIER, /* its code is the same, or a library's */
    RANK_LIGHT_EDIT,
    RANK_AFFECTED,
    RANK_NONE,
};

/* What a function answers for among its callees. */
enum debt {
    DEBT_LIBRARY,
    DEBT_UNCHANGED,
    DEBTS,
};

struct candidate {
    const struct function *function;
    enum reason reason; /* for `own` */
    enum rank rank;
    double change; /* positive in the direction of the whole change */
    double own;    /* the part of the whole change that its own new work explains */
    double owed[DEBTS];
    double in_libraries; /* the `change` of library functions that it was charged with */
    double passed_on;    /* for a library function, the share of it that callers took */
    bool edited, outlined, renamed;
};

struct inquiry {
    const struct profile *const *profiles;
    const GPtrArray *functions;
    const inlining *edges;
    const struct direction *direction;
    enum stat_id stat;
    double least;
    struct candidate *candidates; /* by each function's `index` */
    callers *callers[DEBTS];
};

static double rise_in(const struct function *function, const struct direction *direction,
                      enum stat_id stat)
{
    return function_stat(function, direction->to, stat) -
           function_stat(function, direction->from, stat);
}

static double new_share(const struct function *function, const struct direction *direction,
                        enum stat_id stat)
{
    double rise = rise_in(function, direction, stat);
    return rise > 0 ? rise / function_stat(function, direction->to, stat) : 0;
}

static char *work_key(const struct function *function, enum side side)
{
    return g_strdup_printf("%.0f %.0f", function_stat(function, side, STAT_INSTRUCTIONS),
                           function_stat(function, side, STAT_FOOTPRINT_INSTRUCTIONS));
}

/* The work of the functions that went away. A new one that does just the same was only renamed. */
static GHashTable *vanished_work(const GPtrArray *functions, const struct direction *direction)
{
    GHashTable *work = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < functions->len; i++) {
        const struct function *function = functions->pdata[i];
        if (!function->parts[direction->to])
            g_hash_table_add(work, work_key(function, direction->from));
    }
    return work;
}

static bool was_renamed(const struct function *function, const struct direction *direction,
                        GHashTable *vanished)
{
    if (function->parts[direction->from])
        return false;
    g_autofree char *key = work_key(function, direction->to);
    return g_hash_table_remove(vanished, key);
}

/*
 * New code that is hot enough never misses, and makes other code miss in its place. It is weighed
 * as if it were fetched again each time that the cache's contents turn over, if it runs that often.
 */
static double crowding(const struct inquiry *inquiry, const struct function *function)
{
    const struct direction *direction = inquiry->direction;
    const struct profile *profile = inquiry->profiles[direction->to];
    if (inquiry->stat != STAT_L1I_MISSES && inquiry->stat != STAT_L1I_CODE_MISSES &&
        inquiry->stat != STAT_L1I_MISSES_CAPACITY && inquiry->stat != STAT_L1I_MISSES_CONFLICT)
        return 0;
    double lines = (double)profile->options.caches[LEVEL_L1I].bytes / LINE_BYTES;
    double turnovers = profile->stats.value[inquiry->stat] / lines;
    double fetched = fmin(rise_in(function, direction, STAT_FOOTPRINT_INSTRUCTIONS) * turnovers,
                          rise_in(function, direction, STAT_INSTRUCTIONS));
    return fetched / INSTRUCTIONS_PER_LINE;
}

static struct candidate examine(const struct inquiry *inquiry, const struct function *function,
                                GHashTable *vanished)
{
    const struct direction *direction = inquiry->direction;
    struct candidate candidate = {
        .function = function,
        .reason = REASON_AFFECTED,
        .change = rise_in(function, direction, inquiry->stat),
        .renamed = was_renamed(function, direction, vanished),
    };
    if (candidate.renamed)
        return candidate;
    candidate.outlined = direction == &RISE && inlining_was_lost(inquiry->edges, function);
    candidate.edited = !function->library && (function->code != CODE_SAME || candidate.outlined);

    double new_code = new_share(function, direction, STAT_FOOTPRINT_INSTRUCTIONS);
    double new_work = new_share(function, direction, STAT_INSTRUCTIONS);
    double share = MAX(new_code, new_work);
    if (share < LEAST_SHARE && function->code != CODE_CHANGED)
        return candidate;
    double cost = function_stat(function, direction->to, inquiry->stat);
    candidate.own =
        fmax(fmax(fmin(share * cost, candidate.change), crowding(inquiry, function)), 0);
    if (!function->parts[direction->from])
        candidate.reason = direction->appeared;
    else if (share > 0)
        candidate.reason = 2 * new_code >= new_work && function->code != CODE_SAME
                               ? direction->grew
                               : direction->ran_more;
    return candidate;
}

static double weight_of(const struct candidate *candidate)
{
    return candidate->own * (1 - candidate->passed_on) + candidate->owed[DEBT_LIBRARY] +
           candidate->owed[DEBT_UNCHANGED];
}

static GArray *find_charges(struct inquiry *inquiry, enum debt debt)
{
    g_autofree bool *answers = g_new(bool, inquiry->functions->len);
    for (guint i = 0; i < inquiry->functions->len; i++) {
        const struct candidate *candidate = &inquiry->candidates[i];
        answers[i] = debt == DEBT_LIBRARY ? !candidate->function->library : candidate->edited;
    }
    inquiry->callers[debt] = callers_new(inquiry->profiles, inquiry->functions, answers);
    return callers_charges(inquiry->callers[debt], inquiry->direction->to);
}

static void charge_callers(struct inquiry *inquiry, enum debt debt)
{
    g_autoptr(GArray) charges = find_charges(inquiry, debt);
    for (guint i = 0; i < charges->len; i++) {
        const struct charge *charge = &g_array_index(charges, struct charge, i);
        struct candidate *callee = &inquiry->candidates[charge->callee->index];
        struct candidate *caller = &inquiry->candidates[charge->caller->index];
        if (debt == DEBT_UNCHANGED && !charge->callee->library) {
            caller->owed[debt] += charge->share * weight_of(callee);
        } else if (debt == DEBT_LIBRARY && callee->own > 0) {
            caller->owed[debt] += charge->share * callee->own;
            caller->in_libraries += charge->share * callee->change;
            callee->passed_on += charge->share;
        }
    }
}

static enum rank rank_of(const struct inquiry *inquiry, const struct candidate *candidate)
{
    double weight = weight_of(candidate);
    if (candidate->renamed)
        return RANK_NONE;
    if (weight >= inquiry->least)
        return candidate->edited ? RANK_EDITED : RANK_BUSIER;
    if (candidate->edited && candidate->function->code == CODE_CHANGED &&
        (weight > 0 || candidate->change > 0))
        return RANK_LIGHT_EDIT;
    return candidate->change > 0 && candidate->passed_on == 0 ? RANK_AFFECTED : RANK_NONE;
}

static int by_blame(const void *left_slot, const void *right_slot)
{
    const struct candidate *left = *(struct candidate *const *)left_slot;
    const struct candidate *right = *(struct candidate *const *)right_slot;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    int order = left->rank == RANK_AFFECTED ? 0 : largest_first(weight_of(left), weight_of(right));
    return order ? order : largest_first(left->change, right->change);
}

static GPtrArray *rank_candidates(const struct inquiry *inquiry)
{
    GPtrArray *ranked = g_ptr_array_new();
    for (guint i = 0; i < inquiry->functions->len; i++) {
        struct candidate *candidate = &inquiry->candidates[i];
        if ((candidate->rank = rank_of(inquiry, candidate)) != RANK_NONE)
            g_ptr_array_add(ranked, candidate);
    }
    g_ptr_array_sort(ranked, by_blame);

    /* An edit can make other functions busier through data alone, as a worse hash function does. */
    guint first = 0;
    while (first < ranked->len && ((struct candidate *)ranked->pdata[first])->rank == RANK_BUSIER)
        first++;
    if (first < ranked->len && ((struct candidate *)ranked->pdata[first])->rank == RANK_LIGHT_EDIT)
        g_ptr_array_insert(ranked, 0, g_ptr_array_steal_index(ranked, first));
    return ranked;
}

/* If what it calls weighs more than its own code, names the calls. */
static void describe_calls(const struct inquiry *inquiry, const struct candidate *candidate,
                           struct suspect *suspect, struct arena *arena)
{
    const double *owed = candidate->owed;
    enum debt debt = owed[DEBT_LIBRARY] >= owed[DEBT_UNCHANGED] ? DEBT_LIBRARY : DEBT_UNCHANGED;
    if (owed[DEBT_LIBRARY] + owed[DEBT_UNCHANGED] <= candidate->own)
        return;
    struct blamed_calls calls =
        callers_blame_calls(inquiry->callers[debt], candidate->function, inquiry->direction->to);
    if (!calls.callee)
        return;
    if (suspect->reason != inquiry->direction->appeared)
        suspect->reason = inquiry->direction->called_more;
    g_autofree char *callee =
        g_strndup(calls.callee, strlen(calls.callee) -
                                    (g_str_has_suffix(calls.callee, "@plt") ? strlen("@plt") : 0));
    suspect->callee = arena_name(arena, callee);
    suspect->in_callee = calls.instructions;
    if (inquiry->direction != &RISE)
        return;
    suspect->inlining = inlining_lost(inquiry->edges, calls.callee, arena);
    for (; suspect->line_count < calls.line_count; suspect->line_count++) {
        struct source_line place = calls.lines[suspect->line_count];
        suspect->lines[suspect->line_count] =
            (struct source_line){arena_text(arena, place.file), place.line};
    }
}

static struct suspect describe(const struct inquiry *inquiry, const struct candidate *candidate,
                               struct arena *arena)
{
    const struct function *function = candidate->function;
    struct suspect suspect = {
        .function = function_describe(function, arena),
        .reason = candidate->rank == RANK_AFFECTED ? REASON_AFFECTED : candidate->reason,
        .is_minor = candidate->rank >= RANK_LIGHT_EDIT,
        .in_libraries =
            round(inquiry->direction == &RISE ? candidate->in_libraries : -candidate->in_libraries),
    };
    if (candidate->rank == RANK_AFFECTED)
        return suspect;
    if (candidate->outlined) {
        suspect.reason = REASON_OUTLINED;
        suspect.inlining = inlining_lost(inquiry->edges, function_name(function), arena);
        if (suspect.inlining.place.line)
            suspect.lines[suspect.line_count++] = suspect.inlining.place;
        return suspect;
    }
    describe_calls(inquiry, candidate, &suspect, arena);
    if (suspect.reason == REASON_AFFECTED)
        suspect.reason = function->code == CODE_CHANGED ? REASON_CHANGED : REASON_AFFECTED;
    if (inquiry->direction == &RISE && !suspect.callee)
        suspect.inlining = inlining_gained_by(inquiry->edges, function, arena);
    if (suspect.line_count == 0)
        lines_add_changed(&suspect, function, arena);
    return suspect;
}

static GArray *choose(const struct inquiry *inquiry, struct arena *arena)
{
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(struct suspect));
    g_autoptr(GPtrArray) ranked = rank_candidates(inquiry);
    int light_edits = 0;
    for (guint i = 0; i < ranked->len && suspects->len < SUSPECTS_MAX; i++) {
        const struct candidate *candidate = ranked->pdata[i];
        if (i > 0 && candidate->rank >= RANK_LIGHT_EDIT && candidate->change < inquiry->least)
            continue;
        if (candidate->rank == RANK_LIGHT_EDIT && ++light_edits > MAX_LIGHT_EDITS)
            continue;
        struct suspect suspect = describe(inquiry, candidate, arena);
        g_array_append_val(suspects, suspect);
    }
    return suspects;
}

GArray *suspects_find(const struct profile *const profiles[SIDES], const GPtrArray *functions,
                      const inlining *edges, enum stat_id stat, struct arena *arena)
{
    double change = profiles[HEAD]->stats.value[stat] - profiles[BASE]->stats.value[stat];
    if (change == 0)
        return g_array_new(FALSE, FALSE, sizeof(struct suspect));

    g_autofree struct candidate *candidates = g_new(struct candidate, functions->len);
    struct inquiry inquiry = {profiles,
                              functions,
                              edges,
                              change > 0 ? &RISE : &FALL,
                              stat,
                              LEAST_SHARE * fabs(change),
                              .candidates = candidates};
    g_autoptr(GHashTable) vanished = vanished_work(functions, inquiry.direction);
    for (guint i = 0; i < functions->len; i++)
        candidates[i] = examine(&inquiry, functions->pdata[i], vanished);
    for (enum debt debt = 0; debt < DEBTS; debt++)
        charge_callers(&inquiry, debt);

    GArray *suspects = choose(&inquiry, arena);
    for (enum debt debt = 0; debt < DEBTS; debt++)
        callers_free(inquiry.callers[debt]);
    return suspects;
}
