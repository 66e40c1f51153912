/*
 * Layout's part in a run. In a what-if run it moves instructions before the analyser sees them.
 * After any other it gives advice, and with the `edges` option, for the program and each of its own
 * libraries, an order of the functions and the edges that linkers and BOLT take.
 */
#pragma once

#include <jansson.h>

#include "collector/codemap/codemap.h"

struct layout;

/* `plan` is as common/profile/layout_plan.h describes it, or NULL. Both must outlast the layout. */
struct layout *layout_new(const struct options *options, const json_t *plan);
void layout_free(struct layout *layout);

/* A process that is counted has mapped a file, which is its program or a library. */
void layout_note_file(struct layout *layout, const struct module *module, const char *path,
                      bool is_program);

/* Changes where the model fetches an instruction that the code map has located. */
void layout_move(struct layout *layout, struct instruction *instruction);

/* After the run. Fails with "bad_order" if orders were given, and none names a function of it. */
bool layout_check_orders(const struct layout *layout, GError **error);

/* As below, for one case of a suite. An order is found only for the whole suite. */
void layout_report_case(const struct layout *layout, const struct results *results,
                        const struct codemap *codemap, json_t *entry);

/* Adds the members `layout` and `placement` to a profile that profile_build() gave. */
void layout_report(const struct layout *layout, struct analysis *analysis,
                   const struct codemap *codemap, json_t *profile);
