/* The members of a profile's `layout` that the files for linkers and BOLT are written from. */
#pragma once

#include <jansson.h>

#include "collector/layout/graph.h"

/* The names of `order`, as far as they fit in `*bytes`, which then shrinks. */
json_t *export_name_order(const struct text_section *text, const GArray *order, size_t *bytes);

/* Adds `symbols`, `calls` and `branches`. The lightest are left out to stay within `bytes`. */
void export_add_edges(json_t *layout, const struct graph *graph, size_t bytes);
