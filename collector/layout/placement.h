/* How much of a run's L1i misses is down to where the linker happened to put the functions. */
#pragma once

#include <jansson.h>

#include "collector/codemap/codemap.h"

/* The profile's `placement`, or NULL if the sample has nothing that was counted. */
json_t *placement_build(const struct results *results, const struct codemap *codemap,
                        const struct options *options);
