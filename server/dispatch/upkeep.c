#include "server/dispatch/upkeep.h"

#include "common/util/log.h"
#include "server/runtime/settings.h"
#include "server/runtime/shutdown.h"
#include "server/store/moves.h"
#include "server/store/objects.h"
#include "server/store/reclaim.h"
#include "server/store/room.h"
#include "server/store/segments.h"
#include "server/store/upload_expiry.h"

enum {
    TICK_MILLISECONDS = 250,
    STEP_SECONDS = 10, /* for each kind of long work, before the others get a turn */
    RETRY_SECONDS = 15,
    SEARCH_REST = 4, /* times as long as a search for garbage took, before the next */
};

struct upkeep {
    enum room_state state;
    bool has_garbage, has_work;
    int pause;                                 /* seconds */
    int64_t expire_at, search_after, retry_at; /* monotonic times */
    char *complaint;                           /* the last that was logged */
};

static int64_t in_seconds(int seconds)
{
    return g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
}

static bool has_come(int64_t time)
{
    return g_get_monotonic_time() >= time;
}

static bool look_at_room(struct upkeep *self, GError **error)
{
    struct room room;
    if (!room_measure(&room, error))
        return false;
    if (room.state > self->state)
        log_warning("%s", room.state == ROOM_FULL
                              ? "there is no room left for uploads"
                              : "less than a tenth of the room for uploads is left");
    else if (room.state < self->state)
        log_info("there is more room for uploads again");
    self->state = room.state;
    return true;
}

static bool remove_garbage(struct upkeep *self, GError **error)
{
    int64_t started = g_get_monotonic_time();
    if (!uploads_drop_unused(error) || !uploads_expire_broken(error) || !reclaim_pieces(error))
        return false;
    int64_t now = g_get_monotonic_time();
    self->search_after = now + SEARCH_REST * (now - started);
    self->has_garbage = false;
    return true;
}

/* Each step is tried though another fails, since any may be the one that makes room. */
static void take_a_turn(struct upkeep *self, GError **error)
{
    bool hourly = has_come(self->expire_at), finished = true;
    if (!look_at_room(self, error))
        return;
#define FIRST_ERROR (*error ? NULL : error)
    if (hourly && uploads_expire(settings()->keep_uploads, error))
        self->expire_at = in_seconds(3600);
    self->has_garbage |= hourly || self->state != ROOM_OK;
    if (hourly || (self->has_garbage && has_come(self->search_after)))
        remove_garbage(self, FIRST_ERROR);
    reclaim_segments(self->state != ROOM_OK, in_seconds(STEP_SECONDS), &finished, FIRST_ERROR);
    moves_advance(in_seconds(STEP_SECONDS), &finished, FIRST_ERROR);
    if (hourly && self->state == ROOM_OK)
        segments_scrub(FIRST_ERROR);
    if (hourly)
        objects_remove_orphans(FIRST_ERROR);
    self->has_work = !finished;
}

static void complain_once(struct upkeep *self, const GError *error)
{
    const char *message = error ? error->message : NULL;
    if (message && g_strcmp0(message, self->complaint) != 0 && !shutdown_reached(SHUTDOWN_DRAINING))
        log_error("cannot tidy the store of uploads: %s", message);
    g_free(self->complaint);
    self->complaint = g_strdup(message);
}

/* Room may run short at any time, and through another server, so it is looked at regularly. */
static bool is_due(struct upkeep *self)
{
    if (room_take_note())
        self->has_garbage = true;
    else if (!has_come(self->retry_at))
        return self->has_garbage && !self->complaint && has_come(self->search_after);
    if (self->has_garbage || self->has_work || self->complaint || has_come(self->expire_at))
        return true;
    self->retry_at = in_seconds(RETRY_SECONDS);
    return look_at_room(self, NULL) && self->state != ROOM_OK;
}

void *upkeep_run(void *unused G_GNUC_UNUSED)
{
    allow_long_statements();
    struct upkeep self = {0};
    do {
        if (!is_due(&self))
            continue;
        g_autoptr(GError) error = NULL;
        int64_t busy_at = in_seconds(STEP_SECONDS);
        take_a_turn(&self, &error);
        complain_once(&self, error);
        /* Work that a short turn left undone waits for a backup, or for another server. */
        bool is_waiting = self.has_work && !has_come(busy_at);
        self.pause = is_waiting ? CLAMP(2 * self.pause, 1, RETRY_SECONDS) : 0;
        self.retry_at = in_seconds(self.has_work && !error ? self.pause : RETRY_SECONDS);
    } while (shutdown_sleep(SHUTDOWN_CLOSING, TICK_MILLISECONDS));
    g_free(self.complaint);
    return NULL;
}
