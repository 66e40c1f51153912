/*
 * Pieces as objects. An object is written before the row that names it, under a name that is never
 * used again, and is deleted only after no row has named it for --keep-objects hours. So a crash at
 * any point leaves at worst an orphan, and a backup stays whole for that long.
 */
#pragma once

#include "server/store/batch.h"

/*
 * Sets where all servers with --object-store put pieces, by this one's flags. Fails if there are
 * pieces in an object store and this server was given none, or another.
 */
bool objects_start(GError **error);

/* Fails unless what answers now is the store that has this service's pieces. */
bool objects_check(GError **error);

/* Whether this server should put pieces into the object store. */
bool objects_are_wanted(bool *wanted, GError **error);

/* Writes each frame as an object, and adds its name to the frame's row. */
bool objects_write(batch *frames, GError **error);

/*
 * Reads the objects with these names. Returns their frames, with NULL for one that the store does
 * not have. Fails with "no_object_store" on a server that was given none.
 */
GPtrArray *objects_read(const GPtrArray *names, GError **error);

/* Notes the objects that no piece names, and deletes those that have been so for long enough. */
bool objects_remove_orphans(GError **error);
