/*
 * Releases before schema version 16 kept each upload whole, in `upload_chunks`. Such an upload is
 * `stored` and has no rows in `upload_pieces`, until it is turned into pieces in the background.
 */
#pragma once

#include "server/store/db.h"

enum {
    OLD_CHUNK_BYTES = 1 << 20
};

/*
 * The upload's bytes from `offset` to the end of the chunk that holds it. Fails with "not_found" if
 * there is none: the upload may have just become pieces, so look for those again.
 */
GBytes *old_chunks_read(const char *upload, int64_t offset, GError **error);

/* Whether the table still has rows, or room to give back. */
bool old_chunks_remain(bool *remain, GError **error);

/*
 * Turns uploads into pieces if there is room for a copy of them all, and else only shrinks the
 * table. Clears `*finished` if it should be called again soon, as when the monotonic `deadline`
 * passed.
 */
bool old_chunks_drain(int64_t deadline, bool *finished, GError **error);
