/*
 * One connection to the primary. Of the hosts that the URL lists, it goes to the first that takes
 * writes, and the next connection tries that host first.
 */
#pragma once

#include <libpq-fe.h>
#include <stdint.h>

#include "common/util/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

enum {
    CONNECTION_SECONDS = 5, /* for each host to accept, and for connection_ask() */
};

/* SQL that tells the row of pg_stat_activity from any other, on any host. */
#define BACKEND_NAME "pid || '@' || extract(epoch FROM backend_start)"

void connection_set_url(const char *url);

/* Fails with "unavailable". */
PGconn *connection_open(GError **error);

/* Its BACKEND_NAME. PQbackendPID() would give a pooler's invention. */
const char *connection_backend(const PGconn *connection);

/* As g_get_monotonic_time() gives it. */
int64_t connection_opened_at(const PGconn *connection);

/* The rows of the last of these statements. Fails with "unavailable", also if it takes too long. */
PGresult *connection_ask(PGconn *connection, const char *sql, GError **error);

/* Sets "unavailable", with libpq's last message. */
void connection_fail(const PGconn *connection, GError **error);
