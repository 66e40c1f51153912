/*
 * A gate's judgements in the groups that its report tells of. Cases of one suite that fared alike
 * are a group, and any other benchmark is a group by itself.
 */
#pragma once

#include "server/core/impact.h"
#include "server/gate/gate.h"

typedef struct group {
    GPtrArray *judgements; /* borrowed from the gate, the worst first; never empty */
    const char *suite;     /* NULL unless they are cases */
    const char *outcome;   /* the name of their verdict, "accepted" or "skipped" */
} group;

/* Each gives an array that owns its groups, in the order of their worst judgements. */
GPtrArray *groups_by_outcome(const gate *whole);

/* Cases that broke a rule are together only if they blame the same function or source line. */
GPtrArray *groups_by_cause(const gate *whole);

/* Whether its worst judgement broke a rule or has a warning, and so has something to explain. */
bool group_has_cause(const group *self);

/* Of the counts of all its judgements together. */
struct impact group_impact(const group *self);

/* The function that a judgement blames, or NULL. */
const struct suspect *gate_culprit(const gate *whole, const judgement *judged);
