/* Which edges between source functions were inlined, and which are calls. */
#pragma once

#include "collector/codemap/modules.h"

/* Appends the module's edges to the code map's. Its file must be mapped. */
void call_sites_collect(struct codemap *codemap, const struct module_state *module,
                        const struct debug_info *info, const struct results *results);
