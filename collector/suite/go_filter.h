/*
 * What the option `cases` says about the sub-benchmarks of a Go benchmark. Nothing lists them: they
 * appear when their parent runs.
 */
#pragma once

#include <stdbool.h>

/* False only if the pattern can match no name under this one. */
bool go_filter_may_match_under(const char *pattern, const char *name);

/* Whether the pattern spells out this name as a parent. */
bool go_filter_names_parent(const char *pattern, const char *name);
