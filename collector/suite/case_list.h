/*
 * The cases of a suite, as far as it has run. At most one is open, and what the analyser watches
 * belongs to it. A case is measured in passes over its timed loop: a cold one of one iteration, and
 * then a warm one of the rest.
 */
#pragma once

#include "collector/model/results.h"

struct case_result {
    char *name;      /* distinct, and that of its region in the analysis */
    GError *failure; /* or NULL */
    char *skipped;   /* the reason, or NULL */
    unsigned passes;
    uint64_t iterations; /* of those passes; 0 for a marked case */
    struct costs cold;
    unsigned variation; /* bits of enum variation, of what happened while it was open */
};

struct case_list {
    GPtrArray *cases; /* struct case_result */
    GHashTable *names;
    struct case_result *open; /* or NULL */
    struct analysis *analysis;
    unsigned *variation; /* where the run notes its reasons to vary */
};

void case_list_init(struct case_list *list);
void case_list_clear(struct case_list *list);

/* Adds a case without running it. The name is made valid, short enough and distinct. */
struct case_result *case_list_add(struct case_list *list, const char *name);

/* Closes the open case, and opens a new one with empty caches and nothing watched. */
void case_list_open(struct case_list *list, const char *name);

/* What was watched since the last pass was that many iterations of the open case. */
void case_list_end_pass(struct case_list *list, uint64_t iterations);

/* These three do nothing if no case is open. Of a failure and a skip, the first stands. */
void case_list_fail(struct case_list *list, const char *code, const char *detail);
void case_list_skip(struct case_list *list, const char *reason);
void case_list_close(struct case_list *list);

/* Takes back the newest case, open or not, which has turned out to be none. */
void case_list_drop_last(struct case_list *list);
