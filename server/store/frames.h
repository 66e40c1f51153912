/* The compressed bytes of pieces, wherever they are: in a segment, or in the object store. */
#pragma once

#include "server/store/batch.h"

/*
 * The frames of the pieces with these hashes, in order, with NULL for one that is not stored. A
 * piece whose object is gone or damaged is recorded as lost.
 */
GPtrArray *frames_read(const json_t *hashes, GError **error);

/*
 * Writes the frames to the object store or to a segment, and says where in their rows. Returns the
 * transaction that must put those rows into `pieces`.
 */
db_transaction *frames_write(batch *frames, bool as_objects, GError **error);

/* Moves the pieces with these hashes. If it is interrupted, they stay where they were. */
bool frames_move(const json_t *hashes, bool as_objects, GError **error);

/* SQL for the hashes of one move's worth of the pieces that meet a condition, or for NULL. */
#define FRAMES_TO_MOVE(condition)                                                                  \
    "SELECT json_agg(sha256) FROM (SELECT sha256, sum(stored_bytes) OVER (ROWS UNBOUNDED"          \
    "     PRECEDING) - stored_bytes AS before"                                                     \
    "   FROM (SELECT sha256, stored_bytes FROM pieces WHERE " condition                            \
    " LIMIT 256) listed) summed"                                                                   \
    " WHERE before < 4194304"
