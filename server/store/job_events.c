#include "server/store/job_events.h"

#include "server/runtime/locks.h"
#include "server/runtime/shutdown.h"
#include "server/store/db.h"

enum {
    RECONNECT_MILLISECONDS = 250,
    QUIET_MILLISECONDS = 2000,
};

static GMutex lock;
static GList *listeners;

void job_events_listen(struct listener *listener)
{
    hold_lock(&lock);
    listeners = g_list_prepend(listeners, listener);
}

void job_events_ignore(struct listener *listener)
{
    hold_lock(&lock);
    listeners = g_list_remove(listeners, listener);
}

static void announce(const struct job_event *event)
{
    hold_lock(&lock);
    for (const GList *link = listeners; link; link = link->next) {
        const struct listener *listener = link->data;
        listener->notify(event, listener->data);
    }
}

/* "PROJECT JOB STATE", with "output" for the state when only that changed. */
static void announce_payload(const char *payload)
{
    char *rest;
    struct job_event event = {.project_id = g_ascii_strtoll(payload, &rest, 10)};
    event.job_id = g_ascii_strtoll(rest, &rest, 10);
    event.queued = g_str_equal(rest, " queued");
    event.output_only = g_str_equal(rest, " output");
    announce(&event);
}

/* A frozen backend and a former primary are as silent as an idle service, so silence is tested. */
static void receive_until_lost(PGconn *connection)
{
    if (!db_script_on(connection, "LISTEN fetchline", NULL))
        return;
    announce(&(struct job_event){0});

    struct pollfd input = {.fd = PQsocket(connection), .events = POLLIN};
    do {
        for (PGnotify *news; (news = PQnotifies(connection)); PQfreemem(news))
            announce_payload(news->extra);
    } while (shutdown_poll(SHUTDOWN_CLOSING, &input, 1, QUIET_MILLISECONDS) &&
             (input.revents ? PQconsumeInput(connection) : db_ping_on(connection, NULL)));
}

void *job_events_receive(void *unused G_GNUC_UNUSED)
{
    do {
        g_autoptr(PGconn) connection = watchdog_connect(NULL);
        if (connection)
            receive_until_lost(connection);
    } while (shutdown_sleep(SHUTDOWN_CLOSING, RECONNECT_MILLISECONDS));
    return NULL;
}
