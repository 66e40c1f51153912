/*
 * The list of connected workers, and of the kinds of processor among them. The kinds decide which
 * worker may take a job, and leases decide who holds it.
 */
#pragma once

#include "server/store/db.h"

/* A worker that is not announced again within this time is taken to be gone. */
enum {
    WORKERS_FRESH_SECONDS = 30
};

/* `hello` is the worker's PACKET_HELLO, which must have `instruction_sets`. */
bool worker_announce(const char *id, const json_t *hello, GError **error);
bool worker_withdraw(const char *id, GError **error);

/* Forgets the workers that are long gone, and with `origin` all of that server's. */
bool workers_prune(const char *origin, GError **error);

/*
 * Shows a worker's job only if it is in a project that is `readable`: see access_readable().
 * Without `with_hosts`, its host is empty and its name is made from its id.
 */
json_t *workers_list(int64_t readable, bool with_hosts, GError **error);
