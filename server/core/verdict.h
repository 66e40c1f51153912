/* The verdicts, in the order in which one prevails over another. */
#pragma once

#include <stdbool.h>

enum verdict {
    VERDICT_PENDING,
    VERDICT_FAILED,
    VERDICT_REGRESSION,
    VERDICT_MISSING,
    VERDICT_NOT_COMPARABLE,
    VERDICT_NO_BASELINE,
    VERDICT_UNSTABLE,
    VERDICT_PASS,
};

enum {
    VERDICTS = VERDICT_PASS + 1,
};

/* As the API and the database spell them. The list ends with NULL. */
extern const char *const verdict_names[];

/* Whether the build may go on. */
bool verdict_passes(enum verdict verdict, bool strict);
