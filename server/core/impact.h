/* How much a change matters: its misses and instructions, and a bound on its share of run time. */
#pragma once

#include "server/core/judgement.h"

struct impact {
    bool known; /* false if there is nothing to compare */
    struct change misses, instructions;
    bool has_code_misses;
    struct change code_misses;

    /* The most that the misses can add to the base's run time. If negative, the most they save. */
    double run_time_percent;

    bool warns; /* of a large rise in instructions that no rule judges */
};

/* Of any two sets of counts, such as those of a suite's cases together. It never warns. */
struct impact impact_between(const struct stats *base, const struct stats *head);

/* Of the two measurements that the judgement compared. */
struct impact impact_of(const judgement *judged);

/* Such as "L1i misses +5.0%, instructions +0.40%. The added misses cost at most about ...". */
struct phrase impact_summary(const struct impact *impact);

/* The last sentence of that. */
struct phrase impact_on_run_time(const struct impact *impact);

/* For one that `warns`. It ends with the rule that would make it a failure. */
struct phrase impact_warning(const struct impact *impact);
