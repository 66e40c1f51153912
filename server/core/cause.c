#include "server/core/cause.h"

#include <math.h>

#include "server/core/comparability.h"
#include "server/core/phrase.h"

enum {
    /* A count must move by more than both of these to be worth explaining. */
    LEAST_PERCENT = 1,
    LEAST_MISSES = 100,
};

const char *const cause_names[] = {"none", "code", "placement"};

static bool has_code_misses(const struct stats *base, const struct stats *head)
{
    return base->known[STAT_L1I_CODE_MISSES] && head->known[STAT_L1I_CODE_MISSES];
}

/* The misses that placement does not move. Older profiles have only the capacity model's. */
static struct change unplaced_change(const struct stats *base, const struct stats *head)
{
    return stats_change(
        base, head, has_code_misses(base, head) ? STAT_L1I_CODE_MISSES : STAT_CAPACITY_L1I_MISSES);
}

static bool is_slight(const struct stats *head, struct change change)
{
    return fabs(change_amount(change)) <=
               (head->known[STAT_ITERATIONS] ? CASE_SLIGHT_AMOUNT : LEAST_MISSES) ||
           fabs(change_percent(change)) <= LEAST_PERCENT;
}

enum cause cause_of(const struct stats *base, const struct stats *head)
{
    struct change misses = stats_change(base, head, STAT_L1I_MISSES);
    struct change code = unplaced_change(base, head);
    bool moved = fabs(change_percent(code)) > LEAST_PERCENT;
    if (!has_code_misses(base, head))
        return change_amount(misses) == 0 ? CAUSE_NONE : moved ? CAUSE_CODE : CAUSE_PLACEMENT;

    /* Even a slight change in the code is the cause if it accounts for most of the misses. */
    bool explains = change_amount(code) * change_amount(misses) > 0 &&
                    2 * fabs(change_amount(code)) >= fabs(change_amount(misses));
    if (!is_slight(head, code) || explains)
        return CAUSE_CODE;
    return change_amount(misses) == 0 ? CAUSE_NONE : CAUSE_PLACEMENT;
}

bool cause_is_slight(const struct stats *base, const struct stats *head)
{
    return is_slight(head, stats_change(base, head, STAT_L1I_MISSES)) &&
           (!has_code_misses(base, head) || is_slight(head, unplaced_change(base, head)));
}

bool cause_is_mostly_placement(const struct stats *base, const struct stats *head)
{
    double misses = change_amount(stats_change(base, head, STAT_L1I_MISSES));
    double code = change_amount(unplaced_change(base, head));
    return has_code_misses(base, head) &&
           !is_slight(head, stats_change(base, head, STAT_L1I_MISSES)) &&
           (misses * code < 0 || fabs(misses) > 4 * fabs(code));
}

static struct phrase amount_of(const struct stats *base, const struct stats *head,
                               enum stat_id stat)
{
    return phrase_signed(change_amount(stats_change(base, head, stat)));
}

static struct phrase movement_of(struct change change)
{
    return change_amount(change) == 0 ? phrase_format("did not change")
                                      : phrase_format("changed by %s", phrase_percent(change).text);
}

char *cause_describe(const struct stats *base, const struct stats *head)
{
    enum cause cause = cause_of(base, head);
    struct change misses = stats_change(base, head, STAT_L1I_MISSES);
    if (cause == CAUSE_NONE)
        return g_strdup_printf("L1i misses %s.", phrase_movement(misses).text);
    if (cause_is_slight(base, head))
        return g_strdup_printf("L1i misses hardly changed: they %s.", phrase_movement(misses).text);

    struct change code = unplaced_change(base, head);
    bool placement_adds_more = cause == CAUSE_CODE && cause_is_mostly_placement(base, head);
    return g_strdup_printf(
        "The cause is %s. L1i misses %s (capacity %s, conflict %s, cold %s), and the misses that "
        "do not depend on code addresses %s.%s",
        cause_names[cause], movement_of(misses).text,
        amount_of(base, head, STAT_L1I_MISSES_CAPACITY).text,
        amount_of(base, head, STAT_L1I_MISSES_CONFLICT).text,
        amount_of(base, head, STAT_L1I_MISSES_COLD).text, movement_of(code).text,
        placement_adds_more ? " Most of the change in L1i misses comes from placement." : "");
}

enum cause cause_between(const measurement *base, const measurement *head)
{
    g_autoptr(GPtrArray) differences = differences_between(base->conditions, head->conditions);
    if (differences->len > 0 || measurement_same_build(base, head))
        return CAUSE_NONE;
    return cause_of(&base->stats, &head->stats);
}

char *cause_describe_between(const measurement *base, const measurement *head)
{
    g_autoptr(GPtrArray) differences = differences_between(base->conditions, head->conditions);
    g_autoptr(GPtrArray) options = differences_in_options(base->conditions, head->conditions);
    if (differences->len > 0) {
        g_autofree char *why = differences_describe(differences);
        return g_strdup_printf("%sThe counts of these jobs do not compare, so a change in them may "
                               "not come from the program: %s.",
                               options->len > 0 ? "The options differ. " : "", why);
    }
    if (!measurement_same_build(base, head))
        return cause_describe(&base->stats, &head->stats);
    struct change misses = stats_change(&base->stats, &head->stats, STAT_L1I_MISSES);
    return g_strdup_printf(
        "The two builds are identical. L1i misses %s%s.", phrase_movement(misses).text,
        change_amount(misses) == 0 ? ""
                                   : ", because the program does not run the same way every time");
}
