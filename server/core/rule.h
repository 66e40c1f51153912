/* The gate's rules. A rule is broken when all of the limits that it has are passed. */
#pragma once

#include <math.h>

#include "server/core/measurement.h"

enum {
    RULES_MAX = 200,
    RULE_MAX_TEXT = 255, /* bytes in a benchmark's name or a pin */
};

#define NO_LIMIT NAN

static inline bool limit_is_set(double limit)
{
    return !isnan(limit);
}

/* Which rules of wider scopes a rule takes the place of. */
enum rule_reach {
    REPLACES_USUAL, /* its rivals; and if it is on L1i misses, all of rules_default() */
    REPLACES_STAT,  /* only its rivals */
    REPLACES_NOTHING,
};

/* As the API and the database spell it. The usual has no name. */
const char *rule_reach_name(enum rule_reach reach);
bool rule_reach_named(const char *name, enum rule_reach *reach);

struct rule {
    char benchmark[RULE_MAX_TEXT + 1]; /* empty for every benchmark */
    char pin[RULE_MAX_TEXT + 1];       /* the commit to judge against; empty for the baseline */
    enum stat_id stat;
    double percent, absolute, ceiling;
    double per_1000_instructions; /* the rise allowed beside the work that the base did */
    bool beyond_luck;             /* the rise must be a loss, as luck.h tells it */
    enum stat_id also_stat;       /* must rise by more than `also_percent` too, if that is set */
    double also_percent;
    bool off;
    enum rule_reach replaces;
    bool is_default;
};

/* A rule on this statistic that has no limit yet. */
struct rule rule_on(enum stat_id stat);

/* Rules come in arrays of struct rule. */
GArray *rules_new(void);
GArray *rules_default(void);

/* The default rules that a case of a suite has besides those. */
GArray *rules_default_for_cases(void);

/* Whether they are on the same statistic, and both pinned or both not. */
bool rules_are_rivals(const struct rule *left, const struct rule *right);

/* Whether it replaces all of rules_default(). */
bool rule_replaces_default(const struct rule *rule);

/*
 * The rules in force for a benchmark, whose `suite` is NULL unless it is a case. Its own replace
 * its suite's, those the project's, and those the default, each as far as it `replaces`.
 */
GArray *rules_for(const GArray *project_rules, const char *benchmark, const char *suite);

/* Whether it needs a measurement to compare with. A ceiling alone does not. */
bool rule_is_relative(const struct rule *rule);

/* The rule itself, or for runs that are too old to have code misses, the nearest thing to it. */
struct rule rule_for_counts(const struct rule *rule, const struct stats *base,
                            const struct stats *head);

/* By the counts alone, and so without `beyond_luck`. `base` may be NULL unless it is relative. */
bool rule_is_broken(const struct rule *rule, const struct stats *base, const struct stats *head);

/* Such as "L1i misses may not rise by more than 5% and 1,000". Every view shows these words. */
char *rule_describe(const struct rule *rule);
