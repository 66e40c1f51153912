/* The tables that hold the bytes of pieces in the database. */
#pragma once

#include "server/store/batch.h"

/*
 * Writes the frames into a segment, and returns its number, or 0. Call it in the transaction that
 * points their rows in `pieces` at that segment, and before locking those rows.
 */
int segment_write(const batch *frames, GError **error);
