/* Why a relink may not give what was predicted for an order. */
#pragma once

#include <jansson.h>

#include "collector/layout/graph.h"

/*
 * Appends a sentence for each reason to `caveats`. `order` is the leaders that were placed, `names`
 * the file that they came from or NULL, and `subject` what the sentences call the module.
 */
void caveats_add(json_t *caveats, const struct graph *graph, const GArray *order,
                 char *const *names, const char *subject);
