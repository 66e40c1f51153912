/*
 * Server-sent events. They are read from the database, so any server can report on any job. Each
 * event is a whole snapshot, so a slow or late reader misses nothing that still matters.
 */
#include "server/api/handlers.h"
#include "server/api/waiter.h"
#include "server/http/fields.h"
#include "server/http/reply.h"
#include "server/store/jobs.h"

struct feed {
    int64_t job_id;
    waiter *waiter;
    bool as_fields;
    json_t *job, *progress; /* as last sent */
};

static void send_if_new(const struct feed *feed, GString *out, const char *event, json_t **last,
                        json_t *value)
{
    if (json_is_null(value) || json_equal(*last, value))
        return;
    json_decref(*last);
    *last = json_incref(value);
    reply_append_event(out, event, value, feed->as_fields);
}

static bool next_events(void *data, GString *out)
{
    struct feed *feed = data;
    if (feed->job && !waiter_wait(feed->waiter))
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) job = job_load(feed->job_id, &error);
    g_autoptr(json_t) progress = job ? job_load_progress(feed->job_id, &error) : NULL;
    if (error && !(feed->job && g_str_equal(error_code(error), "unavailable")))
        return false;

    /* The state that ends the job is the last event. */
    bool ended = !error && job_has_ended(job);
    if (!error && !ended)
        send_if_new(feed, out, "state", &feed->job, job);
    if (!error)
        send_if_new(feed, out, "progress", &feed->progress, progress);
    if (ended)
        send_if_new(feed, out, "state", &feed->job, job);
    if (out->len == 0)
        g_string_append(out, ": still here\n\n");
    return !ended;
}

static void free_feed(void *data)
{
    g_autofree struct feed *feed = data;
    waiter_free(feed->waiter);
    json_decref(feed->job);
    json_decref(feed->progress);
}

bool get_events(struct request *request, GError **error)
{
    struct feed feed = {.job_id = request->job_id,
                        .as_fields = fields_wanted(request->connection, TYPE_JSON),
                        .waiter = waiter_for_output(request, request->job_id, error)};
    if (!feed.waiter)
        return false;
    reply_stream(request, "text/event-stream",
                 (struct stream){next_events, free_feed, g_memdup2(&feed, sizeof feed), 0});
    reply_header(request, "X-Accel-Buffering", "no"); /* or nginx holds the events back */
    return true;
}
