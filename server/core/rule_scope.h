/* Changing the rules in force for one scope, and for nothing else. */
#pragma once

#include "server/core/rule.h"

/* The arguments of rules_for(): the whole project, the cases of a suite, or one benchmark. */
struct rule_scope {
    const char *benchmark; /* or "" */
    const char *suite;     /* or NULL */
};

/* What the scope's own rules have as their `benchmark`. */
const char *rule_scope_name(struct rule_scope scope);

/*
 * The project's rules, changed so that exactly `wanted` are in force for the scope. What it shares
 * with a wider scope stays inherited, and so follows later changes there. With NULL, the scope
 * loses its own rules.
 */
GArray *rules_put_in_force(const GArray *project_rules, struct rule_scope scope,
                           const GArray *wanted);

/* Those of `rules` that `others` lack, whatever scope they are from. */
GArray *rules_without(const GArray *rules, const GArray *others);

bool rules_are_alike(const GArray *left, const GArray *right);
