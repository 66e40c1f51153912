/*
 * A slow server never makes the worker's memory grow, nor the job wait. While the pipe is congested
 * only the newest progress is held back, the log is bounded anyway, and the profile goes out piece
 * by piece as the pipe drains.
 */
#include "worker/session.h"

#include "common/protocol/packet_pipe.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "common/util/log.h"
#include "common/util/text.h"
#include "worker/intake.h"
#include "worker/output.h"

enum {
    HEARTBEAT_MS = 1000
};

struct session {
    uv_timer_t heartbeat;
    struct packet_pipe *pipe; /* NULL once the connection is over */
    const struct host *host;
    void (*ended)(void *data);
    void *data;
    bool draining;

    struct job *job;
    struct intake *intake; /* while there is a job */
    struct output output;
    json_t *progress; /* not yet sent */

    /* A finished job's answer, until it is sent. */
    json_t *result;
    GBytes *profile;
    size_t profile_sent;
};

static bool holds_job(const struct session *session)
{
    return session->job || session->result;
}

static void forget_answer(struct session *session)
{
    g_clear_pointer(&session->progress, json_decref);
    g_clear_pointer(&session->result, json_decref);
    g_clear_pointer(&session->profile, g_bytes_unref);
    session->profile_sent = 0;
}

static void on_closed(uv_handle_t *handle)
{
    struct session *session = handle->data;
    session->ended(session->data);
    forget_answer(session);
    g_free(session);
}

static void end_if_idle(struct session *session)
{
    if (session->draining && !holds_job(session))
        g_clear_pointer(&session->pipe, packet_pipe_finish);
    if (!session->pipe && !session->job && !uv_is_closing((uv_handle_t *)&session->heartbeat))
        uv_close((uv_handle_t *)&session->heartbeat, on_closed);
}

static bool can_send(const struct session *session)
{
    return session->pipe && !packet_pipe_congested(session->pipe);
}

/* Takes ownership of `log`. */
static void send_log(struct session *session, GBytes *log)
{
    if (session->pipe && g_bytes_get_size(log) > 0)
        packet_pipe_send(session->pipe, PACKET_LOG, g_bytes_get_data(log, NULL),
                         g_bytes_get_size(log));
    g_bytes_unref(log);
}

static void send_answer(struct session *session)
{
    size_t size = 0;
    const char *profile = session->profile ? g_bytes_get_data(session->profile, &size) : NULL;
    while (session->profile_sent < size && can_send(session)) {
        size_t count = MIN(size - session->profile_sent, PACKET_MAX_BYTES);
        packet_pipe_send(session->pipe, PACKET_PROFILE, profile + session->profile_sent, count);
        session->profile_sent += count;
    }
    if (session->profile_sent < size)
        return;
    packet_pipe_send_json(session->pipe, PACKET_RESULT, session->result);
    forget_answer(session);
    uv_timer_stop(&session->heartbeat);
}

static void send_pending(void *data)
{
    struct session *session = data;
    if (session->progress && can_send(session)) {
        packet_pipe_send_json(session->pipe, PACKET_PROGRESS, session->progress);
        g_clear_pointer(&session->progress, json_decref);
    }
    if (session->result && can_send(session))
        send_answer(session);
    end_if_idle(session);
}

/* The log goes out with the heartbeat, so that a chatty program is one write a second. */
static void on_heartbeat(uv_timer_t *timer)
{
    struct session *session = timer->data;
    if (!can_send(session))
        return;
    send_log(session, output_take_head(&session->output));
    packet_pipe_send(session->pipe, PACKET_HEARTBEAT, NULL, 0);
}

static void on_progress(json_t *progress, void *data)
{
    struct session *session = data;
    json_decref(session->progress);
    session->progress = json_incref(progress);
    send_pending(session);
}

static void on_output(const char *bytes, size_t length, void *data)
{
    struct session *session = data;
    output_add(&session->output, bytes, length);
}

static void on_finished(json_t *result, GBytes *profile, void *data)
{
    struct session *session = data;
    session->job = NULL;
    g_clear_pointer(&session->intake, intake_free);
    session->result = json_incref(result);
    session->profile = profile ? g_bytes_ref(profile) : NULL;
    send_log(session, output_take_rest(&session->output));
    send_pending(session);
}

static bool take_job(struct session *session, const struct packet *packet, GError **error)
{
    static const struct job_events events = {on_progress, on_output, on_finished};
    if (holds_job(session))
        return fail(error, "bad_packet",
                    "a new job arrived before the result of the previous one was sent");
    g_autoptr(json_t) description = packet_to_json(packet, error);
    if (!description)
        return false;
    session->job =
        job_new(session->heartbeat.loop, session->host, description, &events, session, error);
    if (!session->job)
        return false;
    session->intake = intake_new(session->job, session->host->cache);
    uv_timer_start(&session->heartbeat, on_heartbeat, HEARTBEAT_MS, HEARTBEAT_MS);
    return true;
}

/* With no current job, other packets are ignored: they were sent before its result arrived. */
static bool take_packet(struct session *session, const struct packet *packet, GError **error)
{
    switch (packet->type) {
    case PACKET_JOB:
        return take_job(session, packet, error);
    case PACKET_UPLOAD:
    case PACKET_STDIN:
    case PACKET_ROOT:
        return !session->job || intake_take_bytes(session->intake, packet, error);
    case PACKET_OFFER:
        return !session->job || intake_take_offer(session->intake, packet, session->pipe, error);
    case PACKET_CANCEL:
        if (session->job)
            job_cancel(session->job);
        return true;
    default:
        return fail(error, "bad_packet", "the server must not send a packet of type %d",
                    packet->type);
    }
}

static void on_pipe_ended(const GError *error, void *data)
{
    if (error)
        log_error("disconnecting from the server: %s", error->message);
    session_abort(data);
}

static void on_packet(const struct packet *packet, void *data)
{
    g_autoptr(GError) error = NULL;
    if (!take_packet(data, packet, &error))
        on_pipe_ended(error, data);
}

static json_t *names_to_json(GStrv names)
{
    json_t *array = json_array();
    for (char **name = names; *name; name++)
        json_array_append_new(array, json_string(*name));
    return array;
}

static void greet(struct session *session, const char *name)
{
    g_auto(GStrv) limits = host_limits(session->host);
    g_auto(GStrv) sets = isa_host_sets(session->host->max_isa);
    g_autoptr(json_t) hello =
        json_pack("{s:i, s:o, s:s, s:o, s:b, s:b, s:b, s:o}", "protocol", PACKET_PROTOCOL, "name",
                  text_to_json(name), "version", FETCHLINE_VERSION, "limits", names_to_json(limits),
                  "load", true, "root", true, "cache", session->host->cache != NULL,
                  "instruction_sets", names_to_json(sets));
    packet_pipe_send_json(session->pipe, PACKET_HELLO, hello);
}

struct session *session_start(uv_loop_t *loop, const struct host *host, const char *name, int fd,
                              void (*ended)(void *data), void *data)
{
    static const struct packet_pipe_events events = {on_packet, send_pending, on_pipe_ended};
    struct session *session = g_new0(struct session, 1);
    session->host = host;
    session->ended = ended;
    session->data = data;
    uv_timer_init(loop, &session->heartbeat);
    session->heartbeat.data = session;
    session->pipe = packet_pipe_open(loop, fd, &events, session);
    greet(session, name);
    return session;
}

void session_drain(struct session *session)
{
    session->draining = true;
    end_if_idle(session);
}

void session_abort(struct session *session)
{
    g_clear_pointer(&session->pipe, packet_pipe_close);
    if (session->job)
        job_cancel(session->job);
    end_if_idle(session);
}
