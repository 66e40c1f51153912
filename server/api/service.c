/* The service itself. */
#include "common/profile/stats.h"
#include "server/api/access.h"
#include "server/api/handlers.h"
#include "server/api/waiter.h"
#include "server/http/clients.h"
#include "server/http/reply.h"
#include "server/runtime/metrics.h"
#include "server/runtime/shutdown.h"
#include "server/store/gauges.h"
#include "server/store/room.h"
#include "server/store/workers.h"

/* Anyone may ask, and exact sizes would show whether an upload's bytes were stored already. */
static json_t *roughly(int64_t bytes)
{
    const int64_t step = 16 << 20;
    return bytes == ROOM_UNKNOWN ? json_null() : json_integer((bytes + step / 2) / step * step);
}

/* A server with no room is healthy: a load balancer must bring it the DELETE that makes some. */
bool get_health(struct request *request, GError **error)
{
    if (shutdown_reached(SHUTDOWN_DRAINING))
        return fail(error, "draining", "this server is stopping");
    struct room room;
    if (!db_ping(error) || !room_measure(&room, error))
        return false;
    g_autoptr(json_t) health = json_pack("{s:s, s:{s:s, s:o, s:o}}", "status", "ok", "storage",
                                         "state", room_state_names[room.state], "used_bytes",
                                         roughly(room.used), "left_bytes", roughly(room.left));
    return reply_json(request, 200, health);
}

bool get_stats(struct request *request, GError **error G_GNUC_UNUSED)
{
    g_autoptr(json_t) catalogue = json_pack("{s:o}", "stats", stats_catalogue());
    return reply_json(request, 200, catalogue);
}

bool get_workers(struct request *request, GError **error)
{
    bool with_hosts = request->token.scope != SCOPE_NONE; /* a worker's name has its host's too */
    g_autoptr(json_t) list =
        json_pack("{s:o}", "workers", workers_list(access_readable(request), with_hosts, error));
    return list && reply_json(request, 200, list);
}

bool get_metrics(struct request *request, GError **error)
{
    struct gauges gauges = {.http_connections = clients_count(), .http_waiters = waiters_count()};
    if (!gauges_load(&gauges, error))
        return false;
    g_autofree char *text = metrics_render(&gauges);
    return reply_text(request, 200, "text/plain; version=0.0.4; charset=utf-8", text);
}
