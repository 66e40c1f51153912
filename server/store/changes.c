#include "server/store/changes.h"

#include "server/locks.h"
#include "server/phase.h"
#include "server/store/db.h"
#include "server/store/watchdog.h"

enum {
    RECONNECT_MILLISECONDS = 250
};

static GMutex lock;
static GList *listeners;

void changes_listen(struct listener *listener)
{
    hold_lock(&lock);
    listeners = g_list_prepend(listeners, listener);
}

void changes_ignore(struct listener *listener)
{
    hold_lock(&lock);
    listeners = g_list_remove(listeners, listener);
}

static void announce(const struct change *change)
{
    hold_lock(&lock);
    for (const GList *link = listeners; link; link = link->next) {
        const struct listener *listener = link->data;
        listener->notify(change, listener->data);
    }
}

/* "PROJECT JOB STATE", with "output" for the state when only that changed. */
static void announce_payload(const char *payload)
{
    char *rest;
    struct change change = {.project_id = g_ascii_strtoll(payload, &rest, 10)};
    change.job_id = g_ascii_strtoll(rest, &rest, 10);
    change.queued = g_str_equal(rest, " queued");
    change.output_only = g_str_equal(rest, " output");
    announce(&change);
}

static bool subscribe(PGconn *connection)
{
    g_autoptr(watch) watched = watch_begin(connection, NULL);
    g_autoptr(PGresult) listening = watched ? PQexec(connection, "LISTEN fetchline") : NULL;
    return PQresultStatus(listening) == PGRES_COMMAND_OK;
}

static void receive_until_lost(PGconn *connection)
{
    if (!subscribe(connection))
        return;
    announce(&(struct change){0});

    struct pollfd input = {.fd = PQsocket(connection), .events = POLLIN};
    do {
        for (PGnotify *news; (news = PQnotifies(connection)); PQfreemem(news))
            announce_payload(news->extra);
    } while (phase_poll(PHASE_CLOSING, &input, 1, -1) && PQconsumeInput(connection));
}

void *changes_receive(void *unused G_GNUC_UNUSED)
{
    do {
        g_autoptr(PGconn) connection = db_connect(NULL);
        if (connection)
            receive_until_lost(connection);
    } while (phase_sleep(PHASE_CLOSING, RECONNECT_MILLISECONDS));
    return NULL;
}
