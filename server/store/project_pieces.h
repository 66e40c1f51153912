/*
 * The pieces that a project may name in place of sending them: those of its own recent jobs. What
 * other projects have stored changes neither the answer nor the rows that are read to find it.
 */
#pragma once

#include "server/store/db.h"

/* Those of an array of hashes that the project has, as the keys of an object. */
json_t *project_pieces_find(int64_t project_id, const json_t *hashes, GError **error);
