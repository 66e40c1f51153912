/* A project owns jobs, tokens and rules. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PROJECT_MAX_NAME = 100,
    PROJECT_MAX_BRANCH = 255,
    PROJECT_MAX_PATH = 500, /* of its repository and its source root */
    COMMIT_MAX_NAME = 64,
    BENCHMARK_MAX_NAME = 255,
    SUITE_MAX_BENCHMARK = 200, /* which leaves room for the names of its cases */
};

struct project {
    int64_t id;
    char name[PROJECT_MAX_NAME + 1];
    char main_branch[PROJECT_MAX_BRANCH + 1];
    char repository[PROJECT_MAX_PATH + 1];  /* a web address, or empty */
    char source_root[PROJECT_MAX_PATH + 1]; /* where its builds have the checkout, or empty */
    bool public;
    int64_t quota;          /* bytes of uploads, or 0 for no limit */
    int64_t rules_revision; /* rises when its rules or its main branch change */
};
