/* Files that a form gives as lists of pieces. See docs/uploads.md. */
#pragma once

#include "server/http/form.h"

/* Whether the form has such a file, or bytes for one. Takes NULL. */
bool assembly_is_needed(const struct form *form);

/*
 * Puts each file in its list's place, from the form's `pieces` and those that the project has. The
 * form is then as if the files had been sent whole. Fails with "pieces_missing", "bad_pieces",
 * "too_large" or "storage_full".
 */
bool assembly_run(struct form *form, int64_t project_id, GError **error);

/* The hashes that the project lacks, each once, of those in a list. */
json_t *assembly_find_missing(const struct form_file *list, int64_t project_id, GError **error);
