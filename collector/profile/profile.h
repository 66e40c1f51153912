/* Turns an analysis into the profile JSON of docs/profile.md. */
#pragma once

#include <jansson.h>

#include "collector/codemap/codemap.h"
#include "collector/model/results.h"

enum {
    /* The part of a suite's profile that is left for its cases. */
    PROFILE_CASES_BYTES = 48 << 20,
};

/* Every member but `program`, `engine` and `usage`, which the run adds. */
json_t *profile_build(struct analysis *analysis, struct codemap *codemap,
                      const struct options *options);

/* Adds the members that a case has of its own to `entry`. Its tables stay within `bytes`. */
void profile_add_case(json_t *entry, const struct results *results, const struct codemap *codemap,
                      const struct options *options, size_t bytes);

/* `stats`, `reuse` and `evictions` so far, with a few pairs for each level. */
json_t *profile_snapshot(struct analysis *analysis, struct codemap *codemap,
                         const struct options *options);
