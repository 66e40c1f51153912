/*
 * Uploads are stored once, under their SHA-256, as lists of pieces. Whoever adds a job locks its
 * uploads' rows until it commits, and removal takes the same locks, so a queued job always has its
 * bytes.
 */
#pragma once

#include "server/runtime/spool.h"
#include "server/store/pieces.h"

enum {
    UPLOAD_CHUNK_BYTES = 1 << 20
};

/* Uploads whose pieces are stored and held. It must outlive the transaction that adds the job. */
typedef struct staging staging;
staging *staging_new(void);
void staging_free(staging *staged);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(staging, staging_free)

/* Call it before that transaction. Does nothing for NULL. */
bool upload_stage(staging *staged, const struct spool *spool, GError **error);

/* Call these two in that transaction. The second fails with "upload_expired". */
bool upload_store(const staging *staged, const struct spool *spool, GError **error);
bool upload_reuse(const char *sha256, GError **error);

struct upload_piece {
    char sha256[PIECE_HASH_SIZE];
    int64_t start, bytes;
};

/* The first `*count` pieces that start at `offset` or later. Lowers `*count` if there are fewer. */
bool upload_list_pieces(const char *sha256, int64_t offset, struct upload_piece *pieces,
                        size_t *count, GError **error);

/* From 1 to UPLOAD_CHUNK_BYTES of the upload's bytes from `offset` on, all of one piece. */
GBytes *upload_read(const char *sha256, int64_t offset, GError **error);
