/* Reads the files that --order, --old-order and --fit-with name, and writes those of --layout. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/*
 * Adds to a plan (common/profile/layout_plan.h) the orders at `path`: a file for lld, MODULE=FILE,
 * or a folder that --layout wrote. Fails with "bad_order".
 */
bool order_files_read(json_t *plan, const char *path, GError **error);

/* Adds to a plan the samples in a folder that --layout wrote. Fails with "bad_order". */
bool order_files_read_samples(json_t *plan, const char *folder, GError **error);

/* The name of a module's subfolder, unless a file there has it already. The caller frees it. */
char *order_files_subfolder(const char *module);

/* Makes the folder if need be. Fails with "bad_output". */
bool order_files_prepare_folder(const char *folder, GError **error);

/*
 * Writes advice.json and orders.json from a profile, and for each of its orders the sample and each
 * file of common/profile/report/layout.h. Those of a library go in a subfolder with its name.
 */
bool order_files_write(const char *folder, const json_t *json, GError **error);
