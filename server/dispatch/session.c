/*
 * Each session has its own thread and loop, so it can block on the database. While it does it reads
 * nothing, and the pipe holds the worker back.
 */
#include "server/dispatch/session.h"

#include <stdatomic.h>

#include "common/profile/isa.h"
#include "common/util/log.h"
#include "server/dispatch/attempt.h"
#include "server/runtime/settings.h"
#include "server/runtime/shutdown.h"
#include "server/store/job_events.h"
#include "server/store/pool.h"
#include "server/store/workers.h"

enum {
    TICKS_PER_SECOND = 4,
    POLL_TICKS = 3 * TICKS_PER_SECOND, /* in case a notification of a new job was lost */
    ANNOUNCE_TICKS = WORKERS_FRESH_SECONDS * TICKS_PER_SECOND / 3,
    HELLO_TICKS = 120 * TICKS_PER_SECOND,
    MAX_REST_DOUBLINGS = 6,
    MAX_HELLO_BYTES = 4096,
    MAX_SETS_BYTES = 1500, /* they are a key in the database */
};

struct session {
    uv_loop_t loop;
    uv_timer_t tick;
    uv_async_t wake;
    struct packet_pipe *pipe; /* NULL once the worker has gone */
    char *id;
    json_t *hello;
    struct attempt *attempt;
    bool announced;
    unsigned ticks;
    unsigned faults_in_a_row, rest_until_tick;
    /* Counted in timer ticks, so that a stall in the server is not blamed on the worker. */
    int silent_ticks;

    /* Shared with the thread that receives notifications. */
    struct listener listener;
    _Atomic int64_t job_id;
    atomic_bool job_changed, queue_changed;
};

static const char *worker_name(const struct session *session)
{
    const char *name = json_string_value(json_object_get(session->hello, "name"));
    return name ? name : session->id;
}

static void drop_worker(struct session *session, const char *fault)
{
    if (!session->pipe)
        return;
    g_clear_pointer(&session->pipe, packet_pipe_close);
    if (fault)
        log_job_warning(session->job_id, "%s: %s", worker_name(session), fault);
    if (session->attempt)
        attempt_lose_worker(session->attempt, fault);
}

static void claim_job(struct session *session)
{
    /* A restarted server finds the jobs that it held through its workers' rows. */
    if (!session->announced)
        session->announced = worker_announce(session->id, session->hello, NULL);
    if (!session->announced || !atomic_exchange(&session->queue_changed, false))
        return;
    struct claim claim = {0};
    g_autoptr(GError) error = NULL;
    const json_t *sets = json_object_get(session->hello, "instruction_sets");
    if (!queue_claim(&claim, session->id, sets, &error) &&
        !g_str_equal(error_code(error), "unavailable"))
        log_error("cannot take a job: %s", error->message);
    if (!claim.order)
        return;
    log_job_info(claim.lease.job_id, "attempt %d started on %s", (int)claim.lease.attempt,
                 worker_name(session));
    session->job_id = claim.lease.job_id;
    session->silent_ticks = 0;
    session->attempt = attempt_start(&claim, session->pipe, session->hello);
    uv_async_send(&session->wake);
}

static void end_attempt(struct session *session)
{
    /* Pause after a fault. A broken worker fails fast, and would use up every job's attempts. */
    session->faults_in_a_row =
        attempt_has_fault(session->attempt) ? session->faults_in_a_row + 1 : 0;
    if (session->faults_in_a_row)
        session->rest_until_tick =
            session->ticks + (1U << MIN(session->faults_in_a_row - 1, MAX_REST_DOUBLINGS));
    g_clear_pointer(&session->attempt, attempt_free);
    session->job_id = LOG_NO_JOB;
    session->queue_changed = true;
}

static void advance_attempt(struct session *session)
{
    if (atomic_exchange(&session->job_changed, false))
        attempt_doubt_lease(session->attempt);
    enum advance advance = attempt_advance(session->attempt);
    if (advance == ADVANCE_AGAIN)
        uv_async_send(&session->wake);
    if (advance == ADVANCE_DONE)
        end_attempt(session);
}

/* Every event ends here. */
static void advance(struct session *session)
{
    bool recalled = shutdown_reached(SHUTDOWN_RECALLING);
    if (recalled)
        drop_worker(session, NULL);
    if (session->attempt)
        advance_attempt(session);
    if (session->attempt && !recalled)
        return;
    if (!session->pipe || shutdown_reached(SHUTDOWN_DRAINING))
        uv_stop(&session->loop);
    else if (session->hello && session->ticks >= session->rest_until_tick)
        claim_job(session);
}

/* A worker of an older release names none, and runs nothing newer than AVX2. */
static bool settle_instruction_sets(json_t *hello, GError **error)
{
    if (!json_object_get(hello, "instruction_sets"))
        json_object_set_new(hello, "instruction_sets", json_pack("[s]", isa_names[ISA_V3]));
    const json_t *sets = json_object_get(hello, "instruction_sets");
    bool valid = json_is_array(sets) && json_dumpb(sets, NULL, 0, JSON_COMPACT) <= MAX_SETS_BYTES;
    for (size_t i = 0; i < json_array_size(sets); i++)
        valid &= json_is_string(json_array_get(sets, i));
    return valid || fail(error, "bad_packet", "its instruction sets are not a short list of names");
}

static bool take_hello(struct session *session, const struct packet *packet, GError **error)
{
    if (packet->type != PACKET_HELLO || packet->length > MAX_HELLO_BYTES)
        return fail(error, "bad_packet", "its first packet is not a hello packet");
    g_autoptr(json_t) hello = packet_to_json(packet, error);
    if (!hello)
        return false;
    if (json_integer_value(json_object_get(hello, "protocol")) != PACKET_PROTOCOL)
        return fail(
            error, "bad_packet",
            "it uses another protocol version: run the same release of the server and the worker");
    if (!settle_instruction_sets(hello, error))
        return false;
    session->hello = g_steal_pointer(&hello);
    log_info("%s: ready", worker_name(session));
    return true;
}

static bool take_packet(struct session *session, const struct packet *packet, GError **error)
{
    if (!session->hello)
        return take_hello(session, packet, error);
    if (session->attempt)
        return attempt_take_packet(session->attempt, packet, error);
    return packet->type == PACKET_HEARTBEAT ||
           fail(error, "bad_packet", "a packet of type %d arrived while the worker had no job",
                packet->type);
}

static void on_ended(const GError *error, void *data)
{
    struct session *session = data;
    g_autofree char *fault =
        error ? g_strdup_printf("the connection to the worker failed: %s", error->message)
              : g_strdup("the worker disconnected");
    drop_worker(session, fault);
    uv_async_send(&session->wake);
}

static void on_packet(const struct packet *packet, void *data)
{
    struct session *session = data;
    session->silent_ticks = 0;
    g_autoptr(GError) error = NULL;
    if (!take_packet(session, packet, &error))
        on_ended(error, session);
    uv_async_send(&session->wake);
}

static void on_drained(void *data)
{
    struct session *session = data;
    uv_async_send(&session->wake);
}

static void on_wake(uv_async_t *wake)
{
    advance(wake->data);
}

static void on_tick(uv_timer_t *tick)
{
    struct session *session = tick->data;
    session->ticks++;
    if (session->ticks % POLL_TICKS == 0)
        session->queue_changed = true;
    if (session->ticks % ANNOUNCE_TICKS == 0 && session->announced)
        worker_announce(session->id, session->hello, NULL);
    if (!session->hello && session->ticks > HELLO_TICKS)
        drop_worker(session, "the worker did not send its hello packet in time");
    if (session->attempt && attempt_is_with_worker(session->attempt) &&
        ++session->silent_ticks > settings()->lease * TICKS_PER_SECOND)
        drop_worker(session, "the worker was silent for longer than its lease");
    advance(session);
}

static void on_change(const struct job_event *change, void *data)
{
    struct session *session = data;
    bool ours = !change->job_id || (change->job_id == session->job_id && !change->output_only);
    bool work = !change->job_id || change->queued;
    if (ours)
        session->job_changed = true;
    if (work)
        session->queue_changed = true;
    if (ours || work)
        uv_async_send(&session->wake);
}

static void close_session(struct session *session)
{
    job_events_ignore(&session->listener);
    drop_worker(session, NULL);
    g_clear_pointer(&session->attempt, attempt_free);
    uv_close((uv_handle_t *)&session->tick, NULL);
    uv_close((uv_handle_t *)&session->wake, NULL);
    uv_run(&session->loop, UV_RUN_DEFAULT);
    uv_loop_close(&session->loop);
    if (session->announced)
        worker_withdraw(session->id, NULL);
}

bool session_run(int fd)
{
    static const struct packet_pipe_events events = {on_packet, on_drained, on_ended};
    g_autofree char *id = g_uuid_string_random();
    struct session session = {.id = id, .queue_changed = true, .listener = {on_change, &session}};
    if (uv_loop_init(&session.loop) < 0) {
        close(fd);
        return false;
    }
    uv_timer_init(&session.loop, &session.tick);
    uv_async_init(&session.loop, &session.wake, on_wake);
    session.tick.data = session.wake.data = &session;
    session.pipe = packet_pipe_open(&session.loop, fd, &events, &session);
    uv_timer_start(&session.tick, on_tick, 0, 1000 / TICKS_PER_SECOND);
    job_events_listen(&session.listener);
    pool_serve_worker();

    uv_run(&session.loop, UV_RUN_DEFAULT);

    close_session(&session);
    g_autoptr(json_t) hello = session.hello;
    return hello != NULL;
}
