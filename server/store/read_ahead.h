/*
 * Pieces are mostly read in the order of an upload, and each request to an object store waits for a
 * round trip. So a thread that reads one also asks for those that follow it, and keeps them.
 */
#pragma once

#include "server/store/db.h"

/* The piece's frame. Fails with "not_found" if it is not stored. */
GBytes *read_ahead_frame(const char *sha256, GError **error);

/* Frees the frames that this thread has kept. */
void read_ahead_forget(void);
