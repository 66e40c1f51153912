/* A project's benchmarks, grouped by the rules that are in force for them. */
#pragma once

#include "server/core/project.h"
#include "server/core/rule_scope.h"

enum {
    SCOPES_MAX_SUITES = 200,
    SCOPES_MAX_BENCHMARKS = 5000,
};

enum scope_kind {
    FOR_PROJECT,
    FOR_SUITE,
    FOR_BENCHMARK,
    FOR_UNKNOWN, /* a name that a rule has, and no commit */
};

typedef struct rule_group {
    enum scope_kind kind;
    char *benchmark, *suite; /* as in struct rule_scope */
    GArray *rules;           /* in force */
    bool has_own;
    GPtrArray *members; /* the names of the benchmarks that no narrower group has */
} rule_group;

static inline struct rule_scope scope_of(const rule_group *group)
{
    return (struct rule_scope){group->benchmark, group->suite};
}

/*
 * The group of this benchmark or suite, or with "" of the project, without its members. Fails with
 * "bad_rule" if neither a commit nor a rule has the name.
 */
rule_group *scope_find(int64_t project_id, const GArray *project_rules, const char *name,
                       GError **error);

/*
 * An array of groups: the project's, each suite's, and one for every other name that a rule has.
 * Sets `has_more` if some benchmarks are left out of their members.
 */
GPtrArray *scopes_list(int64_t project_id, const GArray *project_rules, bool *has_more,
                       GError **error);

void rule_group_free(rule_group *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rule_group, rule_group_free)
