/* Paths of the dashboard's pages. Each gives NULL where there is no such page. */
#pragma once

#include "server/core/judgement.h"

char *link_to_job(int64_t job, const char *case_name); /* NULL for the whole job */
char *link_to_comparison(const int64_t jobs[SIDES], const char *case_name);
char *link_to_judgement(const judgement *judged);
char *link_to_trend(const char *project, const char *benchmark, const char *branch,
                    enum stat_id stat);
