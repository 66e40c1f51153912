/* A file as the list of its pieces: lines of "SHA256 BYTES", with "sent" after those that are. */
#pragma once

#include "server/runtime/spool.h"
#include "server/store/pieces.h"

enum {
    PIECE_LIST_MAX_PIECES = 65536 /* in all the lists of a request */
};

struct listed_piece {
    char sha256[PIECE_HASH_SIZE];
    size_t bytes;
    bool is_sent;
};

/* What a request has listed so far. It starts zeroed, apart from `hashes`, an empty array. */
struct piece_totals {
    json_t *hashes;
    uint64_t bytes;
};

/* An array of struct listed_piece. Fails with "bad_pieces" or "too_large". */
GArray *piece_list_read(const struct spool *list, const char *field, struct piece_totals *totals,
                        GError **error);
