/* Many cases of a suite, in few words. */
#pragma once

#include "server/report/document.h"
#include "server/report/groups.h"

/* A heading and what a reviewer must read, for a group of several cases. */
void write_cases_lead(struct document *document, const gate *whole, const group *cases);

/* For a comparison's `cases`. Such as "15 of 57 cases changed". */
struct phrase describe_case_changes(const GArray *cases);
void write_case_changes(struct document *document, const GArray *cases);
