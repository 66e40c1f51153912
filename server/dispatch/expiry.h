/* Cleanup of the shared database. Each function is a thread that runs until SHUTDOWN_CLOSING. */
#pragma once

/*
 * Queues jobs again whose leases have expired, as when their server has died, and fails those that
 * no worker can run.
 */
void *expiry_watch_leases(void *unused);

/* Forgets workers that are long gone. */
void *expiry_sweep(void *unused);

/* Drops old profiles and logs, and gives their room back, at start and every hour. */
void *expiry_sweep_detail(void *unused);
