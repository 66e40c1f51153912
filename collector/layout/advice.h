/* Turns the causes of misses into sentences and flags. docs/layout.md gives the rules. */
#pragma once

#include <jansson.h>

#include "collector/layout/miss_causes.h"
#include "collector/layout/text_section.h"
#include "common/profile/profile.h"

struct found_order {
    const struct module *module;
    enum linker linker;
    struct layout_ranking ranking;
    bool may_differ; /* from a relink, for a reason that its caveats give */
};

/*
 * The items, most misses first; at least one. `program` may be NULL. `orders` holds a struct
 * found_order for each module that was searched.
 */
json_t *advice_build(const struct tally *tally, const struct options *options,
                     const struct miss_causes *causes, const struct module *program,
                     const GArray *orders);
