/*
 * Runs a program with harness=auto.
 *
 * The program is first started as it is. If it turns out to hold a known harness, it is killed
 * before any of that code runs, and the harness's own file takes over: it starts the program with
 * the flags that it needs, and again after each crash. Otherwise that first start is the whole run,
 * and the program's named dumps are its cases. All starts share one analysis and one code map.
 */
#pragma once

#include "collector/run/follow.h"
#include "collector/suite/case_list.h"
#include "collector/suite/harness.h"
#include "collector/suite/hooks.h"
#include "collector/suite/marked.h"

struct driver {
    const struct run_request *request;
    struct destination *destination;
    struct ending *ending;         /* of the last start, with the usage of all */
    const struct harness *harness; /* NULL for a marked program */
    struct case_list cases;
    struct marked marked;
    struct hooks *hooks; /* of the start that is running */
    GError *error;       /* why the suite cannot be measured */
};

/* What one start adds to the user's command. The lists end with NULL, and may be NULL. */
struct launch {
    const char *const *arguments;
    const char *const *variables; /* NAME=VALUE, for those that the user has not set */
    const struct hook *hooks;
    void *data;           /* for their handlers */
    guint place;          /* the word of the command that `arguments` go before, or 0 for its end */
    char *const *command; /* in place of the user's, or NULL */
};

/* As follow(). A failure that belongs to a case leaves `ending` a success. */
bool driver_follow(struct driver *driver, const struct run_request *request,
                   struct destination *destination, struct ending *ending, GError **error);

/* Also takes a driver that is all zero. */
void driver_clear(struct driver *driver);

/* The rest is for the harnesses. */

/*
 * Runs the program under the probe. A case that is still open when it ends has failed. False means
 * that the suite cannot go on: the program failed outside any case, or driver_fail() was called.
 */
bool driver_launch(struct driver *driver, const struct launch *launch);

/* Runs the program natively, and returns the lines of its output. NULL ends the suite too. */
GStrv driver_ask(struct driver *driver, const struct launch *launch);

/* Runs the program natively, only to see whether it succeeds. */
bool driver_accepts(const struct driver *driver, const struct launch *launch);

/* Ends the suite with an error, and kills what is running. The first error stands. */
G_GNUC_PRINTF(3, 4)
void driver_fail(struct driver *driver, const char *code, const char *format, ...);

/* Fails if that many cases are too many, or none. `listed` is how many `cases` chose among. */
bool driver_check_count(struct driver *driver, size_t chosen, size_t listed);

/* The same for a harness that lists its cases' names, and if none was chosen, suggests some. */
bool driver_check_choice(struct driver *driver, size_t chosen, const GPtrArray *listed);
