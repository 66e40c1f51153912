/*
 * The tables that hold the bytes of pieces in the database. A segment is emptied in three steps: it
 * is closed, its pieces are moved to others, and it is truncated. Any number of servers may take
 * any step at once, and any may stop between two.
 */
#pragma once

#include "server/store/batch.h"

/*
 * Writes the frames into a segment, and adds its number to their rows. Call it in the transaction
 * that puts those rows into `pieces`, and before locking any there.
 */
bool segment_write(batch *frames, GError **error);

/* Records the piece as lost if its segment has no bytes for it. */
bool segment_note_lost(const char *sha256, GError **error);

/*
 * The `number` and `live` bytes of each segment that is closed, or of which removed pieces take at
 * least `percent`. Those with the least to move come first.
 */
PGresult *segments_list_wasteful(int percent, GError **error);

bool segment_close(int number, GError **error);

/*
 * Gives the room of a closed segment with no pieces back to the file system, and opens it again.
 * `*done` is false if that must wait for someone who may still read it, such as a backup.
 */
bool segment_truncate(int number, bool *done, GError **error);

/* Deletes the bytes of removed pieces from all segments, so that no later backup has them. */
bool segments_scrub(GError **error);
