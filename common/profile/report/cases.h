/* The cases of a suite in words: their table, one case's iterations, and what went wrong. */
#pragma once

#include "common/profile/profile.h"

/* A suite's cases, with counts for one iteration. If `brief`, no more than fit on a screen. */
void cases_write_table(const struct profile *profile, bool brief, GString *out);

/* One case's first iteration, its later ones, and all of them. */
void cases_write_iterations(const struct stats *stats, GString *out);

/* A note, if the profile is a plain one of a program that looks like a suite. */
void cases_write_hint(const struct profile *profile, GString *out);

/* A sentence to append to a message, with the few of `names` that `name` may have meant. */
char *cases_suggest(const char *name, const GPtrArray *names);

/*
 * The measured case that a user named. Fails with "no_such_case", listing the nearest names, or
 * with "case_failed" or "case_skipped".
 */
const struct suite_case *cases_choose(const struct suite *suite, const char *name, GError **error);

/* Fails with "case_failed", naming the first. */
bool cases_none_failed(const struct suite *suite, GError **error);
