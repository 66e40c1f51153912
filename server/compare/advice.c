#include "server/compare/advice.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "server/compare/libraries.h"
#include "server/core/cause.h"

enum {
    MAX_CULPRITS = 2,
    MAX_NAME_BYTES = 160, /* so that a phrase holds the name, its fences and the words around it */
};

/* What to write in the source, for each toolchain. */
static const struct remedies {
    const char *shrink, *no_inline, *inline_again;
    const char *cold; /* or NULL */
} remedies[TOOLCHAINS] = {
    [TOOLCHAIN_OTHER] = {"Shrink it: look for unrolled loops, and for repeated macros or templates "
                         "that could be one function.",
                         "`noinline`",
                         "Check for `noinline` and `-fno-inline`, make it smaller, or mark it "
                         "`always_inline`.",
                         "`cold`"},
    [TOOLCHAIN_GO] = {"Shrink it: move repeated or rarely needed code into functions of its own.",
                      "`//go:noinline`",
                      "`go build -gcflags=-m=2` says why the compiler no longer inlines it.", NULL},
    [TOOLCHAIN_RUST] = {"Shrink it: look for unrolled loops, and for repeated macros or generics "
                        "that could be one function.",
                        "`#[inline(never)]`",
                        "Check for `#[inline(never)]`, make it smaller, or mark it "
                        "`#[inline(always)]`.",
                        "`#[cold]`"},
};

static const struct remedies *remedies_for(const comparison *changes, const struct suspect *suspect)
{
    return &remedies[toolchain_of_file(suspect->function.file, changes->toolchain)];
}

struct phrase advice_name(const comparison *changes, const char *name)
{
    name = comparison_short_name(changes, name);
    struct phrase cut = phrase_format("%.*s", MAX_NAME_BYTES, name);
    return phrase_name(
        phrase_format("%s%s", cut.text, strlen(name) > MAX_NAME_BYTES ? "..." : "").text);
}

struct phrase advice_place(struct source_line place)
{
    g_autofree char *file = g_path_get_basename(place.file);
    g_autofree char *text = g_strdup_printf("%s:%" PRIu64, file, place.line);
    return phrase_name(text);
}

/* "`f` and 2 other functions" */
static struct phrase inlining_callers(const comparison *changes, const struct inlining_cause *cause)
{
    struct phrase others =
        phrase_format(" and %s", phrase_count(cause->other_callers, "other function").text);
    return phrase_format("%s%s", advice_name(changes, cause->caller).text,
                         cause->other_callers > 0 ? others.text : "");
}

static bool has_iterations(const comparison *changes)
{
    struct change iterations = comparison_change(changes, STAT_ITERATIONS);
    return iterations.base > 0 && iterations.head > 0;
}

/* For a case of a harness, the mean of its iterations. */
static struct change work_at_a_time(const comparison *changes, struct change work)
{
    struct change iterations = comparison_change(changes, STAT_ITERATIONS);
    return has_iterations(changes)
               ? (struct change){work.base / iterations.base, work.head / iterations.head}
               : work;
}

static const char *work_unit(const comparison *changes)
{
    return has_iterations(changes) ? " per iteration" : "";
}

/* "from 40 to 80 instructions" */
static struct phrase describe_work(const comparison *changes, struct change work)
{
    return phrase_format("%s instructions%s", phrase_from_to(work_at_a_time(changes, work)).text,
                         work_unit(changes));
}

static struct phrase describe_calls(const comparison *changes, const struct suspect *suspect)
{
    struct phrase callee = advice_name(changes, suspect->callee);
    struct change work = suspect->in_callee;
    if (suspect->inlining.callee)
        return phrase_format("calls %s, which is no longer inlined", callee.text);
    if (work.base == 0)
        return phrase_format("now calls %s, which runs %s%s", callee.text,
                             phrase_count(work_at_a_time(changes, work).head, "instruction").text,
                             work_unit(changes));
    if (work.head == 0)
        return phrase_format("no longer calls %s", callee.text);
    return phrase_format("spends %s in %s, %s", work.head < work.base ? "less" : "more",
                         callee.text, describe_work(changes, work).text);
}

struct phrase advice_reason(const comparison *changes, const struct suspect *suspect)
{
    const struct function_change *function = &suspect->function;
    struct change code = function_change_in(function, STAT_FOOTPRINT_INSTRUCTIONS);
    struct change work = function_change_in(function, STAT_INSTRUCTIONS);
    bool folded = suspect->function.may_be_folded;
    const char *before =
        folded ? "ran too little to be listed before, if at all" : "did not run before";
    switch (suspect->reason) {
    case REASON_ADDED:
        if (suspect->callee)
            return phrase_format("%s, and %s", before, describe_calls(changes, suspect).text);
        if (changes->stat == STAT_INSTRUCTIONS)
            return phrase_format(
                "%s, and now runs %s%s", before,
                phrase_count(work_at_a_time(changes, work).head, "instruction").text,
                work_unit(changes));
        return phrase_format("%s, and adds %s of executed code", before,
                             phrase_count(code.head, "instruction").text);
    case REASON_REMOVED:
        return phrase_format("%s", folded ? "now runs too little to be listed, if at all"
                                          : "no longer runs");
    case REASON_GREW:
    case REASON_SHRANK:
        if (changes->stat == STAT_INSTRUCTIONS)
            return phrase_format("has %s code, and went %s",
                                 suspect->reason == REASON_GREW ? "more" : "less",
                                 describe_work(changes, work).text);
        return phrase_format("%s %s instructions of executed code",
                             suspect->reason == REASON_GREW ? "grew" : "shrank",
                             phrase_from_to(code).text);
    case REASON_RAN_MORE:
    case REASON_RAN_LESS:
        return phrase_format("runs %s, %s", suspect->reason == REASON_RAN_MORE ? "more" : "less",
                             describe_work(changes, work).text);
    case REASON_CALLS_MORE:
    case REASON_CALLS_LESS:
        return describe_calls(changes, suspect);
    case REASON_OUTLINED:
        return phrase_format("is no longer inlined into %s",
                             inlining_callers(changes, &suspect->inlining).text);
    case REASON_CHANGED:
        if (change_amount(function->size) == 0)
            return phrase_format("has different machine code of the same size");
        return phrase_format("changed in size %s bytes", phrase_from_to(function->size).text);
    case REASON_AFFECTED:
        break;
    }
    if (function->code == CODE_SAME)
        return phrase_format(function->moved ? "only moved" : "has the same code");
    return phrase_format("runs about the same code as before");
}

/* " Start at `a.c:12`, `a.c:40`.", or nothing. */
static char *where_to_start(const struct suspect *suspect)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < suspect->line_count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : " Start at ",
                               advice_place(suspect->lines[i]).text);
    if (text->len > 0)
        g_string_append_c(text, '.');
    return g_string_free(text, FALSE);
}

static void advise_on_inlining(GPtrArray *advice, const comparison *changes,
                               const struct suspect *suspect)
{
    const struct inlining_cause *cause = &suspect->inlining;
    struct phrase callee = advice_name(changes, cause->callee);
    struct phrase callers = inlining_callers(changes, cause);
    struct phrase sites = phrase_count(cause->sites, "site");
    struct phrase name = advice_name(changes, suspect->function.name);
    g_autofree char *start = where_to_start(suspect);
    if (cause->gained)
        sentences_add(advice,
                      "%s is now inlined into %s, at %s, and %s %s. To keep one copy, remove what "
                      "forces the inlining or mark %s %s.%s",
                      callee.text, callers.text, sites.text, name.text,
                      advice_reason(changes, suspect).text, callee.text,
                      remedies_for(changes, suspect)->no_inline, start);
    else if (suspect->callee)
        sentences_add(advice,
                      "%s %s. Check whether the compiler's flags changed, or whether %s grew too "
                      "large to take it in.%s",
                      name.text, advice_reason(changes, suspect).text, name.text, start);
    else
        sentences_add(advice, "%s is no longer inlined into %s, at %s. %s%s", name.text,
                      callers.text, sites.text, remedies_for(changes, suspect)->inline_again,
                      start);
}

/* When the trouble is the amount of work, and not the room that it takes in the cache. */
static const char *fix_for_work(const struct suspect *suspect)
{
    if (suspect->callee)
        return "Take the call off the hot path, or use something cheaper.";
    if (suspect->reason == REASON_ADDED)
        return "Do less in it, or call it less often.";
    if (suspect->reason != REASON_RAN_MORE)
        return "Check what the edit added to its hot path.";
    if (suspect->function.code == CODE_CHANGED)
        return "Its code changed: look for a loop that now runs longer.";
    return "Look for what now calls it more often, or gives it more to do.";
}

static const char *fix_for(const comparison *changes, const struct suspect *suspect)
{
    if (changes->stat == STAT_INSTRUCTIONS)
        return fix_for_work(suspect);
    if (suspect->callee)
        return "Take the call off the hot path, or use something smaller.";
    if (suspect->reason == REASON_ADDED)
        return "Make it smaller, or call it outside the hot loop.";
    if (suspect->reason == REASON_CHANGED)
        return "Check what the edit did to its hot path.";
    if (suspect->reason != REASON_RAN_MORE)
        return remedies_for(changes, suspect)->shrink;
    if (suspect->function.code == CODE_CHANGED)
        return "Its code changed: look for a loop that now runs longer.";
    return "Call it less often, or batch the calls so that it stays in the cache.";
}

/* An edit that happens to come with a worse layout did not push the other code out. */
static bool blames_placement(const comparison *changes)
{
    return (changes->stat == STAT_L1I_MISSES || changes->stat == STAT_L1I_MISSES_CONFLICT) &&
           cause_is_mostly_placement(&changes->stats[BASE], &changes->stats[HEAD]);
}

/* New hot code can crowd the cache's sets before code misses show it. */
static bool blames_code(const comparison *changes)
{
    return !blames_placement(changes) ||
           (cause_of(&changes->stats[BASE], &changes->stats[HEAD]) == CAUSE_CODE &&
            change_amount(comparison_change(changes, STAT_L1I_CODE_MISSES)) > 0) ||
           change_percent(comparison_change(changes, STAT_INSTRUCTIONS)) > 1;
}

/* A small edit is to blame only if placement is not, and only for want of a better suspect. */
static bool is_culprit(const comparison *changes, guint index)
{
    const struct suspect *suspect = &g_array_index(changes->suspects, struct suspect, index);
    if (suspect->reason == REASON_AFFECTED)
        return false;
    if (suspect->is_minor)
        return index == 0 && (changes->stat == STAT_L1I_CODE_MISSES ||
                              cause_of(&changes->stats[BASE], &changes->stats[HEAD]) == CAUSE_CODE);

    /* An unchanged function that runs more needs no advice once its caller has had some. */
    const struct suspect *first = &g_array_index(changes->suspects, struct suspect, 0);
    return index == 0 || suspect->function.code != CODE_SAME || !first->callee;
}

const struct suspect *advice_culprit(const comparison *changes)
{
    return changes->suspects->len > 0 && is_culprit(changes, 0) && blames_code(changes)
               ? &g_array_index(changes->suspects, struct suspect, 0)
               : NULL;
}

static void advise_on_code(GPtrArray *advice, const comparison *changes)
{
    const char *advised_callee = NULL;
    for (guint i = 0; i < MIN(changes->suspects->len, MAX_CULPRITS); i++) {
        const struct suspect *suspect = &g_array_index(changes->suspects, struct suspect, i);
        if (!is_culprit(changes, i))
            continue;
        g_autofree char *start = where_to_start(suspect);
        if (!suspect->inlining.callee) {
            sentences_add(advice, "%s %s. %s%s", advice_name(changes, suspect->function.name).text,
                          advice_reason(changes, suspect).text, fix_for(changes, suspect), start);
        } else if (g_strcmp0(suspect->inlining.callee, advised_callee) != 0) {
            advise_on_inlining(advice, changes, suspect);
            advised_callee = suspect->inlining.callee;
        }
    }
}

/* Explains why functions that nobody touched are among the suspects. */
static void advise_on_victims(GPtrArray *advice, const comparison *changes)
{
    double rise = change_amount(comparison_change(changes, changes->stat)), on_others = rise;
    const struct suspect *victim = NULL;
    for (guint i = 0; !victim && i < changes->suspects->len; i++) {
        const struct suspect *suspect = &g_array_index(changes->suspects, struct suspect, i);
        if (suspect->reason == REASON_AFFECTED)
            victim = suspect;
        else
            on_others -= change_amount(function_change_in(&suspect->function, changes->stat)) +
                         suspect->in_libraries;
    }
    if (victim && on_others >= rise / 4)
        sentences_add(advice,
                      "This pushes other code out of the cache: %.0f%% of the new misses are in "
                      "other functions, above all in %s. Those functions need no change.",
                      fmin(100 * on_others / rise, 100),
                      advice_name(changes, victim->function.name).text);
}

/* Says why a rule broke though the case's own time may not show it. */
static void advise_on_cold_misses(GPtrArray *advice, const comparison *changes)
{
    const struct stats *head = &changes->stats[HEAD];
    if (head->known[STAT_WARM_ITERATION_L1I_MISSES] &&
        10 * head->value[STAT_WARM_ITERATION_L1I_MISSES] <
            head->value[STAT_COLD_ITERATION_L1I_MISSES])
        sentences_add(advice,
                      "This case fits in the cache once it is warm, so its own time may not "
                      "show the larger code. A program that runs other code between its calls "
                      "pays for it each time, as the cold iteration does.");
}

static void advise_on_movement(GPtrArray *advice, const comparison *changes)
{
    const struct placement_change *placement = &changes->placement;
    if (placement->reordered > 0)
        sentences_add(advice,
                      "The order of functions changed in %s. If the build uses %sprofile-guided "
                      "layout, check that it still applies.",
                      phrase_count(placement->reordered, "place").text,
                      changes->toolchain == TOOLCHAIN_GO ? "" : "an order file, or ");
    if (!placement->gap_after)
        return;
    bool wider = placement->gap_bytes > 0;
    const char *cold = wider ? remedies[changes->toolchain].cold : NULL;
    sentences_add(advice,
                  "%s now lies %s %s %s, which moved the code behind it. Look at what was %s "
                  "between them%s.",
                  advice_name(changes, placement->gap_before).text,
                  phrase_count(fabs(placement->gap_bytes), "byte").text,
                  wider ? "further from" : "nearer to",
                  advice_name(changes, placement->gap_after).text, wider ? "added" : "removed",
                  cold ? phrase_format(", and mark it %s if it seldom runs", cold).text : "");
}

static void advise_on_placement(GPtrArray *advice, const comparison *changes)
{
    advise_on_movement(advice, changes);
    const struct pair_change *pair =
        changes->pairs->len ? &g_array_index(changes->pairs, struct pair_change, 0) : NULL;
    if (pair && !g_str_equal(pair->incoming, pair->evicted))
        sentences_add(advice, "%s and %s compete for the same cache entries.",
                      advice_name(changes, pair->incoming).text,
                      advice_name(changes, pair->evicted).text);
    if (changes->toolchain != TOOLCHAIN_GO)
        sentences_add(advice,
                      "To keep hot functions together whatever lies between them, link with an "
                      "order file. The job's page has layout advice, and makes one.");
}

GPtrArray *advice_for(const comparison *changes)
{
    GPtrArray *advice = sentences_new();
    enum stat_id stat = changes->stat;
    if (change_amount(comparison_change(changes, stat)) <= 0)
        return advice;

    if (blames_placement(changes)) {
        if (blames_code(changes))
            advise_on_code(advice, changes);
        advise_on_placement(advice, changes);
        return advice;
    }

    if (changes->only_libraries)
        sentences_add(
            advice, "No code that this case runs has changed, and only libraries did more. Unless "
                    "its data changed, look at the cases before it: what `malloc` does depends on "
                    "the heap that they left, and the first case to use a library sets it up.");

    /* In older profiles, long instructions can fill the L1i and leave the capacity model still. */
    advise_on_code(advice, changes);
    if (advice->len > 0 && (stat == STAT_L1I_MISSES || stat == STAT_L1I_CODE_MISSES))
        advise_on_victims(advice, changes);
    if (advice->len > 0 && changes->of_cold_misses)
        advise_on_cold_misses(advice, changes);
    if (advice->len == 0 && stat != STAT_INSTRUCTIONS && stat != STAT_FOOTPRINT_INSTRUCTIONS &&
        stat != STAT_L1I_CODE_MISSES && stat != STAT_L1I_MISSES_COLD)
        advise_on_placement(advice, changes);
    return advice;
}
