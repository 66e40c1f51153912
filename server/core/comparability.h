/*
 * Whether two measurements may be compared. Each function lists the differences as clauses, such as
 * "`env` changed". The list is empty when they are alike.
 */
#pragma once

#include "server/core/measurement.h"

/* The options that choose what a profile lists, and change no count. The list ends with NULL. */
extern const char *const listing_options[];

/* In what they were asked to do, their `work`. Profiling again cannot undo these. */
GPtrArray *differences_in_work(const conditions *base, const conditions *head);

/* In how they were measured: model, options, engine and libraries. Profiling again undoes these. */
GPtrArray *differences_in_method(const conditions *base, const conditions *head);

/* The part of those that is in the options. */
GPtrArray *differences_in_options(const conditions *base, const conditions *head);

/* The part of those that is in the system libraries of a runtime or an image. */
GPtrArray *differences_in_environment(const conditions *base, const conditions *head);

/* In work, in method, in the iterations that a case chose for itself, and in being a suite. */
GPtrArray *differences_between(const conditions *base, const conditions *head);

/* The first few clauses, joined. */
char *differences_describe(const GPtrArray *differences);
