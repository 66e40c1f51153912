/* Long moves of uploads, which one server at a time makes for all. */
#pragma once

#include "server/store/db.h"

/*
 * Moves uploads of earlier releases into pieces, and pieces into or out of the object store. Clears
 * `*finished` if it should be called again soon, as when the monotonic `deadline` passed.
 */
bool moves_advance(int64_t deadline, bool *finished, GError **error);
