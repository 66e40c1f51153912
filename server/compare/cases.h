/* The cases of two suites, matched by name. */
#pragma once

#include "server/compare/arena.h"
#include "server/compare/changes.h"

/* An array of struct case_change, the largest change first. It is empty unless both are suites. */
GArray *cases_compare(const struct profile *base, const struct profile *head, struct arena *arena);
