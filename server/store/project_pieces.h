/*
 * What a project's own uploads offer to its next one. What other projects have stored changes
 * neither the answers nor the rows that are read to find them.
 */
#pragma once

#include "server/store/recipes.h"

/* A struct recipe by its hash, for each of a JSON array of hashes that the project has. */
GHashTable *project_pieces_find(int64_t project_id, const json_t *hashes, GError **error);

/*
 * The recipes, in order, of the file that a benchmark's last job had in `column` of `jobs`; failing
 * that, of another benchmark's. The array is empty if there is none.
 */
GArray *project_pieces_of_last_job(int64_t project_id, const char *benchmark, const char *column,
                                   GError **error);
