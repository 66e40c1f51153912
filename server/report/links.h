/* Paths of the dashboard's pages. Each gives NULL where there is no such page. */
#pragma once

#include "server/gate/gate.h"

/* These lead to one case if `of` is a case, and otherwise or for NULL to the whole job. */
char *link_to_job(int64_t job, const measurement *of);
char *link_to_comparison(const int64_t jobs[SIDES], const measurement *of);

char *link_to_commit(const gate *judged);
char *link_to_judgement(const judgement *judged);
char *link_to_trend(const char *project, const char *benchmark, const char *branch,
                    enum stat_id stat);
