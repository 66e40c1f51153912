/* How a piece of an upload is made: it is a stored piece, or a stored delta applied to its bases.
 */
#pragma once

#include "server/store/pieces.h"

enum {
    RECIPE_MAX_BASES = 3
};

struct base {
    char sha256[PIECE_HASH_SIZE];
    int32_t offset, bytes; /* from the start of the piece that it is a base of */
};

struct recipe {
    char sha256[PIECE_HASH_SIZE]; /* of the bytes that it makes */
    int64_t start, bytes;
    char piece[PIECE_HASH_SIZE]; /* the same hash, or that of the delta */
    struct base bases[RECIPE_MAX_BASES];
    size_t base_count;
};

/* What recipes_from_rows() needs of the view `recipes`. */
#define RECIPE_COLUMNS                                                                             \
    "start, sha256, bytes, piece, to_json(bases) AS bases, to_json(base_spans) AS base_spans"

/* An array of struct recipe. Takes over `rows`, and gives NULL for NULL. */
GArray *recipes_from_rows(PGresult *rows);

/* A row of `upload_pieces`, without its upload. */
json_t *recipe_to_row(const struct recipe *recipe);

/* Their hashes, as an array. */
json_t *recipe_list_bases(const struct recipe *recipe);

/* Adds the hashes of all the stored pieces that it needs to a JSON array. */
void recipe_list_needs(const struct recipe *recipe, json_t *hashes);

/* These fail with "not_found" if a stored piece is gone. The second joins the bases' bytes. */
GBytes *recipe_read(const struct recipe *recipe, GError **error);
GBytes *recipe_read_bases(const struct recipe *recipe, GError **error);
