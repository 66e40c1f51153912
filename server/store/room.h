/* How much room uploads have in the database: on the private cluster's disk, and in --max-database.
 */
#pragma once

#include "server/store/db.h"

#define ROOM_UNKNOWN INT64_MAX

enum room_state {
    ROOM_OK,
    ROOM_LOW, /* less than a tenth is left */
    ROOM_FULL,
};

extern const char *const room_state_names[];

struct room {
    int64_t used; /* the bytes of the whole database, without its WAL */
    int64_t left; /* or ROOM_UNKNOWN, for a shared database with no budget */
    enum room_state state;
};

/* The answer may be a second old. */
bool room_measure(struct room *room, GError **error);

/* Fails with "storage_full" unless uploads may take so many more bytes. */
bool room_check(int64_t bytes, GError **error);

/* The same for a copy that will give room back, which may use what uploads must leave. */
bool room_check_copy(int64_t bytes, GError **error);

/* Says that something was deleted, whose room this server should now take back. */
void room_note_garbage(void);

/* Whether that was said since the last call. */
bool room_take_note(void);
