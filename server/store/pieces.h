/*
 * The bytes of uploads, as pieces. Each is stored once, compressed, under the SHA-256 of its plain
 * bytes, in the database or in the object store. Pieces are shared by all projects, so whether one
 * is stored must never reach a caller of the API.
 *
 *     g_autoptr(piece_hold) hold = piece_hold_new();
 *     piece_put(hold, bytes, size, sha256, error);    for each piece, outside any transaction
 *     pieces_flush(hold, error);
 *     g_autoptr(db_transaction) transaction = db_begin(error);
 *     ... INSERT INTO upload_pieces ...
 *
 * A piece that nothing refers to is removed. To keep pieces, a table needs only an indexed column
 * that `REFERENCES pieces`, since removal finds such keys in the catalogue. A key with ON DELETE
 * CASCADE keeps nothing: its rows go with the piece.
 *
 * A piece costs about 1 KB of rows and indexes, and one request to an object store for each write
 * and read, so pieces should average some hundreds of KiB.
 */
#pragma once

#include "server/store/db.h"

enum {
    PIECE_MAX_BYTES = 4 << 20,
    PIECE_HASH_SIZE = 65, /* in lower-case hex, with its NUL */
    PIECE_HOLD_SECONDS = 180,
};

/*
 * Keeps pieces from being removed until it is freed, or until PIECE_HOLD_SECONDS after it was last
 * flushed. Free it after the transaction that refers to the pieces has ended. For one thread.
 */
typedef struct piece_hold piece_hold;
piece_hold *piece_hold_new(void);
piece_hold *piece_hold_new_for_copy(void); /* see room_check_copy() */
void piece_hold_free(piece_hold *hold);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(piece_hold, piece_hold_free)

/*
 * Stores 1 to PIECE_MAX_BYTES bytes unless they are stored already, holds the piece, and gives its
 * hash. Pieces are written in batches, so the last are stored only by pieces_flush(). Both may fail
 * with "storage_full". Each batch commits by itself: inside a transaction, two uploads with the
 * same pieces could deadlock.
 */
bool piece_put(piece_hold *hold, const void *bytes, size_t size, char sha256[PIECE_HASH_SIZE],
               GError **error);
bool pieces_flush(piece_hold *hold, GError **error);

/*
 * Call it when a statement that refers to held pieces has failed. A crash or a failover of the
 * database may have taken the last batches, and then the upload must be sent again. It is false.
 */
bool pieces_fail_to_refer(GError **error);

/* Holds those of a JSON array of hashes that are stored. Returns an object of their plain sizes. */
json_t *pieces_hold(piece_hold *hold, const json_t *hashes, GError **error);

/* The plain bytes. Fails with "not_found" if there is no such piece. */
GBytes *piece_read(const char *sha256, GError **error);

/*
 * Gives up the memory and the connections that this thread has kept for the object store. A
 * request's thread must, since hundreds of them may go on to wait for their jobs.
 */
void pieces_let_go(void);
