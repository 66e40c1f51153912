/*
 * Uploads are stored once, under their SHA-256, as lists of pieces. Whoever adds a job locks its
 * uploads' rows until it commits, and removal takes the same locks, so a queued job always has its
 * bytes.
 */
#pragma once

#include "server/store/recipes.h"
#include "server/store/staging.h"

enum {
    UPLOAD_CHUNK_BYTES = 1 << 20
};

/* Call these two in the transaction that adds the job. The second fails with "upload_expired". */
bool upload_store(const staging *staged, const struct spool *spool, GError **error);
bool upload_reuse(const char *sha256, GError **error);

/* Up to `most` of struct recipe, for the pieces that start at `offset` or later. */
GArray *upload_list_pieces(const char *sha256, int64_t offset, int most, GError **error);

/* From 1 to UPLOAD_CHUNK_BYTES of the upload's bytes from `offset` on, all of one piece. */
GBytes *upload_read(const char *sha256, int64_t offset, GError **error);
