#include "server/store/room.h"

#include <stdatomic.h>

#include "server/runtime/locks.h"
#include "server/runtime/settings.h"
#include "server/runtime/spool.h"
#include "server/store/disk.h"

enum {
    FULL_BYTES = 8 << 20,
    LEAST_COPY_BYTES = 32 << 20, /* more than the smallest segment */
};

const char *const room_state_names[] = {"ok", "low", "full"};

static atomic_bool has_garbage;

static struct {
    GMutex lock;
    struct room room;
    int64_t until;
} last;

static bool measure_now(struct room *room, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error, "SELECT pg_database_size(current_database()) AS used,"
                        " (SELECT max(written) FROM segments) AS segment");
    if (!rows)
        return false;
    disk_keep_for_segment(db_get_int(rows, 0, "segment"));
    int64_t used = db_get_int(rows, 0, "used"), left = disk_left();
    if (settings()->max_database)
        left = CLAMP(settings()->max_database - used, 0, left);
    *room = (struct room){used, left,
                          left < FULL_BYTES ? ROOM_FULL
                          : left < used / 9 ? ROOM_LOW
                                            : ROOM_OK};
    hold_lock(&last.lock);
    last.room = *room;
    last.until = g_get_monotonic_time() + G_TIME_SPAN_SECOND;
    return true;
}

static bool recall(struct room *room)
{
    hold_lock(&last.lock);
    *room = last.room;
    return g_get_monotonic_time() < last.until;
}

bool room_measure(struct room *room, GError **error)
{
    return recall(room) || measure_now(room, error);
}

bool room_check(int64_t bytes, GError **error)
{
    int64_t budget = settings()->max_database;
    if (!budget && settings()->database)
        return true;
    struct room room;
    if (!(budget ? measure_now(&room, error) : room_measure(&room, error)))
        return false;
    if (budget && room.used + bytes > budget) {
        g_autofree char *limit = g_format_size_full(budget, G_FORMAT_SIZE_IEC_UNITS);
        return fail(error, "storage_full",
                    "the upload would take the database past its limit of %s (--max-database): "
                    "delete old jobs or projects, or raise the limit",
                    limit);
    }
    return bytes <= disk_left() || spool_fail_full(error);
}

bool room_check_copy(int64_t bytes, GError **error)
{
    int64_t budget = settings()->max_database;
    struct room room = {0};
    if (budget && !measure_now(&room, error))
        return false;
    bool in_budget = !budget || bytes <= room.left + MAX(budget / 16, LEAST_COPY_BYTES);
    return (in_budget && disk_can_copy(bytes)) ||
           fail(error, "storage_full", "there is no room to move uploads within the database");
}

void room_note_garbage(void)
{
    has_garbage = true;
}

bool room_take_note(void)
{
    return atomic_exchange(&has_garbage, false);
}
