/*
 * Ends waits for the database that would not end by themselves. While a wait is long, it asks on a
 * connection of its own what the backends are doing, and cuts off:
 *
 * - every wait, once the database takes no newcomer. None begins until it does again.
 * - a wait for a backend that is not at work: it is frozen, or belongs to a former primary.
 * - a wait past --database-timeout, since a backend that froze at work looks just like a slow one.
 */
#pragma once

#include "server/store/connection.h"

void watchdog_start(void);

/* It ends at SHUTDOWN_STOPPED. */
void watchdog_join(void);

/* connection_open(), except that it fails at once while the database is frozen. */
PGconn *watchdog_connect(GError **error);

/*
 * Lasts for one wait on `connection`. A connection that is cut fails as if the database had hung
 * up. Fails with "unavailable" while the database is frozen.
 */
typedef struct watch watch;
watch *watch_begin(const PGconn *connection, GError **error);
void watch_end(watch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(watch, watch_end)

/* To the end of the scope, this thread's statements may take 100 times --database-timeout. */
#define allow_long_statements()                                                                    \
    G_GNUC_UNUSED __attribute__((cleanup(watch_set_patient_back))) bool was_patient =              \
        watch_set_patient()

bool watch_is_patient(void);
bool watch_set_patient(void);
void watch_set_patient_back(const bool *before);
