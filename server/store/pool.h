/* The connections that threads borrow. It opens them as they are needed, and closes idle ones. */
#pragma once

#include "server/store/connection.h"

void pool_open(unsigned connections);
void pool_close(void);

/*
 * One connection is kept for the threads that have called this. Otherwise requests that wait for a
 * lock could take them all, leases would run out, and other servers would start the jobs again.
 */
void pool_serve_worker(void);

/* One at a time for each thread. Fails with "unavailable". */
PGconn *pool_borrow(GError **error);
void pool_give_back(PGconn *connection);

/* None of the connections that are open now is lent again: they may lead to a former primary. */
void pool_renew(void);
