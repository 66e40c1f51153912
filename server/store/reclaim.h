/* Taking back the room of what was deleted. Each call is safe beside any other, on any server. */
#pragma once

#include "server/store/db.h"

/* Removes the pieces that nothing refers to. */
bool reclaim_pieces(GError **error);

/*
 * Empties the segments of which a quarter is waste, or a fiftieth if `room_is_short`. Clears
 * `*finished` if it should be called again soon, as when the monotonic `deadline` passed.
 */
bool reclaim_segments(bool room_is_short, int64_t deadline, bool *finished, GError **error);
