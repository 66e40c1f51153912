/*
 * Linking again changes addresses all over a program, so most of its pieces are new, yet each is
 * much like what the build before had at that place. Such a piece is stored as a delta.
 */
#pragma once

#include "server/store/recipes.h"

/* Follows a new upload, piece by piece and in order, along an earlier one. */
typedef struct delta_maker delta_maker;

/* Takes over `earlier`, that upload's recipes in order, which may be empty. */
delta_maker *delta_maker_new(GArray *earlier);
void delta_maker_free(delta_maker *maker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(delta_maker, delta_maker_free)

/* For a piece that is stored already. */
void delta_maker_pass(delta_maker *maker, const struct recipe *recipe);

/* Stores a new piece, as a delta or as it is, holds what it needs, and completes its recipe. */
bool delta_maker_put(delta_maker *maker, piece_hold *hold, struct recipe *recipe, const void *bytes,
                     GError **error);
