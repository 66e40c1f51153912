/* Cleanup of the shared database. Each function is a thread that runs until SHUTDOWN_CLOSING. */
#pragma once

/*
 * Queues jobs again whose leases have expired, as when their server has died, and fails those that
 * no worker can run.
 */
void *expiry_watch_leases(void *unused);

/* At start and every hour: forgets workers that are long gone, and drops old profiles and logs. */
void *expiry_sweep(void *unused);
