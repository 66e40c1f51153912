#include "server/runtime/reply_memory.h"

#include <malloc.h>

#include "server/runtime/locks.h"
#include "server/runtime/settings.h"
#include "server/runtime/shutdown.h"

enum {
    SMALL_SHARE = 16,  /* the part that is set aside */
    SMALL_AT_ONCE = 2, /* of the largest small work */
};

struct lane {
    GQueue line; /* of reservations that wait */
    int64_t reserved;
};

struct reservation {
    struct lane *lane;
    int64_t bytes;
};

static GMutex lock;
static GCond changed;
static struct lane small, large;
static int64_t unsent;

static bool has_its_turn(const reservation *self)
{
    int64_t all = settings()->max_reply_memory, aside = all / SMALL_SHARE;
    const struct lane *lane = self->lane;
    return lane->line.head->data == self &&
           (lane->reserved == 0 ||
            lane->reserved + self->bytes <= (lane == &small ? aside : all - aside - unsent));
}

static bool await_turn(reservation *self, enum turn turn)
{
    int64_t deadline = g_get_monotonic_time() + settings()->reply_wait * G_TIME_SPAN_SECOND;
    hold_lock(&lock);
    g_queue_push_nth(&self->lane->line, self, turn == TURN_FIRST ? 0 : -1);
    while (!has_its_turn(self) && !shutdown_reached(SHUTDOWN_CLOSING) &&
           g_cond_wait_until(&changed, &lock, deadline))
        continue;
    bool admitted = has_its_turn(self);
    self->lane->reserved += admitted ? self->bytes : 0;
    g_queue_remove(&self->lane->line, self);
    g_cond_broadcast(&changed);
    return admitted;
}

reservation *reply_memory_reserve(int64_t bytes, enum turn turn, GError **error)
{
    bool is_small = bytes <= settings()->max_reply_memory / SMALL_SHARE / SMALL_AT_ONCE;
    reservation wanted = {is_small ? &small : &large, bytes};
    if (await_turn(&wanted, turn))
        return g_memdup2(&wanted, sizeof wanted);
    if (shutdown_reached(SHUTDOWN_CLOSING))
        error_set(error, "draining", "this server is stopping");
    else
        error_set(error, "too_many_downloads",
                  "other exports and comparisons have filled the server's memory for them for %d "
                  "seconds: try again",
                  settings()->reply_wait);
    return NULL;
}

void reply_memory_release(reservation *self)
{
    /* Each thread has a heap, which would keep the pages of the largest profile that it parsed. */
    if (self->lane == &large)
        malloc_trim(0);
    hold_lock(&lock);
    self->lane->reserved -= self->bytes;
    g_cond_broadcast(&changed);
    g_free(self);
}

bool reply_memory_add_unsent(int64_t bytes)
{
    hold_lock(&lock);
    bool fits = unsent == 0 || unsent + bytes <= settings()->max_unsent;
    unsent += fits ? bytes : 0;
    return fits;
}

void reply_memory_remove_unsent(int64_t bytes)
{
    hold_lock(&lock);
    unsent -= bytes;
    g_cond_broadcast(&changed);
}
