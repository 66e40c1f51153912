/* The JSON that the API gives. server/openapi.json describes every member. */
#pragma once

#include "server/gate/coverage.h"
#include "server/gate/gate.h"
#include "server/gate/overview.h"
#include "server/gate/preview.h"
#include "server/gate/review.h"
#include "server/gate/scopes.h"
#include "server/report/values.h"

/* judgement_json.c. An `explanation` may be NULL, and so may what gives JSON null. */
json_t *rules_to_json(const GArray *rules);
json_t *rule_descriptions_to_json(const GArray *rules);
json_t *acceptance_to_json(const acceptance *accepted);
json_t *acceptances_to_json(const GPtrArray *acceptances);
json_t *checks_to_json(const GArray *checks);
json_t *impact_to_json(const judgement *judged);
json_t *judgement_to_json(const judgement *judged, const comparison *explanation);
json_t *gate_to_json(const gate *self);

/* What every form of a judgement has. */
json_t *judgement_outline_to_json(const judgement *self);

/* The judgement in brief, with the change in one statistic, for other views to show. */
json_t *judgement_brief_to_json(const judgement *judged, enum stat_id stat);

/* commit_json.c. The commit of a report must have jobs. */
json_t *commit_report_to_json(const gate *self);
json_t *branch_to_json(const char *name, const gate *latest);

/* scopes_json.c. `groups` are as they were before the change. */
json_t *rule_group_to_json(const rule_group *group);
json_t *preview_to_json(const preview *self, const GPtrArray *groups, const GArray *new_rules);

/* comparison_json.c */
json_t *explanation_to_json(const comparison *explanation, const int64_t jobs[SIDES]);
json_t *review_to_json(const review *self);

/* coverage_report.c. `next` is the path of the next page, or NULL. */
json_t *coverage_to_json(const coverage *self, const char *next);
json_t *rules_in_force_to_json(const GArray *in_force, const char *suite);

/* trend_json.c. `next` is the path of the overview's next page, or NULL. */
char *report_trend_json(const struct series *series, const trend *self);
char *report_overview_json(const overview *self, const char *next);
