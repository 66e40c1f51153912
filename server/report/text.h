/* Reports for people and for CI systems. Each starts with the verdict. */
#pragma once

#include "server/gate/coverage.h"
#include "server/gate/gate.h"
#include "server/gate/review.h"
#include "server/gate/trend.h"

char *report_gate(const gate *self, bool markdown, const char *base_url);
char *report_gate_junit(const gate *self, const char *base_url);
char *report_review(const review *self, bool markdown, const char *base_url);
char *report_coverage(const coverage *self, const char *next);

/* Appends the rows of a trend, after the header if `csv` is empty. */
void report_trend_csv(GString *csv, const struct series *series, const trend *self);
