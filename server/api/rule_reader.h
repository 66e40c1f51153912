/* Rules as a request gives them. */
#pragma once

#include <jansson.h>

#include "server/core/project.h"
#include "server/core/rule.h"

/* Reads a list of rules, and finds their pins among the project's commits. */
GArray *read_rules(const struct project *project, const json_t *given, GError **error);
