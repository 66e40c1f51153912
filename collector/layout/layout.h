/*
 * Layout's part in a run. In a what-if run it moves the main program's instructions before the
 * analyser sees them. After any other it gives advice, and with the `edges` option an order of the
 * functions and the edges that linkers and BOLT take.
 */
#pragma once

#include <jansson.h>

#include "collector/codemap/codemap.h"

struct layout;

/* `order` is the linker names that what_if=order puts first. Both must outlast the layout. */
struct layout *layout_new(const struct options *options, char *const *order);
void layout_free(struct layout *layout);

/*
 * Reads the main program, before it runs, if the options need it. Fails with "bad_order" if there
 * is an order to try and the program has none of its functions. A later call replaces the program.
 */
bool layout_open(struct layout *layout, const char *path, GError **error);

/* Changes where the model fetches an instruction that the code map has located. */
void layout_move(struct layout *layout, const struct codemap *codemap,
                 struct instruction *instruction);

/* As below, for one case of a suite. An order is found only for the whole suite. */
void layout_report_case(const struct layout *layout, const struct results *results,
                        const struct codemap *codemap, json_t *entry);

/* Adds the members `layout` and `placement` to a profile that profile_build() gave. */
void layout_report(const struct layout *layout, struct analysis *analysis,
                   const struct codemap *codemap, json_t *profile);
