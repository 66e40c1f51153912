/*
 * A marked program: one that uses no harness that can be driven, and ends each case with a named
 * dump. It runs once, as it is. A case's name is known only when the case is over, so none can be
 * left out of the run, and the program cannot be started again after a crash.
 */
#pragma once

#include "collector/model/results.h"

struct driver;

struct marked {
    GHashTable *cases; /* from a dump's name to its case's, which the case list owns */
    const char *last;  /* the case that ended last, or NULL */
    char *unselected;  /* the first name that the option `cases` left out, or NULL */
};

/* NAME=VALUE, for what CodSpeed's libraries expect of their runner. */
extern const char *const marked_variables[];

void marked_init(struct marked *marked);
void marked_clear(struct marked *marked);

/* The case that a dump ends, which is listed if it is new, or NULL. `data` is the driver. */
const char *marked_case_of_dump(const char *name, void *data);

/* After the program has ended: fails the suite if it had no cases, or adds the case that failed. */
void marked_conclude(struct driver *driver);

/* Whether a plain run made a dump that would be a case. */
bool marked_has_cases(const struct results *results);
