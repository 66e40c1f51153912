/* A profile's `layout` as text, and as the files that linkers and BOLT read. */
#pragma once

#include "common/profile/report/report.h"

enum {
    /* All orders' names, as JSON. They have to fit in the packet that describes a what-if job. */
    LAYOUT_MAX_ORDER_BYTES = 640 << 10,
    LAYOUT_MAX_SAMPLE_BYTES = 256 << 10,
};

struct layout_file {
    const char *format;
    const char *name; /* as the advice calls it */
    void (*write)(const struct profile_order *order, GString *out);
};

/* lld, lld-call-graph, gold and bolt, and NULL past the last. */
const struct layout_file *layout_file_at(size_t index);

/*
 * Whether the profile has what the files need. Fails with "edges_needed", "no_symbols" or
 * "what_if_run".
 */
bool layout_has_files(const struct profile *profile, GError **error);

/* With a NULL `module`, the program's. Fails with "not_found" or "no_symbols". */
const struct profile_order *layout_find_order(const struct profile_layout *layout,
                                              const char *module, GError **error);

/* Needs PROFILE_LAYOUT_GRAPH. Fails with "report_too_large". */
GBytes *layout_render(const struct layout_file *file, const struct profile_order *order,
                      GError **error);

/* Whether a linker name can be written in all of the files without escaping. */
bool layout_is_plain_name(const char *name);

/* Appends the advice and the orders' ranks. `brief` leaves out functions, steps and figures. */
void layout_write_advice(const struct profile *profile, bool brief, GString *out);

/* The advice as the profile's JSON has it. */
json_t *layout_advice_to_json(const struct profile_layout *layout);
