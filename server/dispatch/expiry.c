#include "server/dispatch/expiry.h"

#include "common/util/log.h"
#include "server/runtime/shutdown.h"
#include "server/store/queue.h"
#include "server/store/retention.h"
#include "server/store/staleness.h"
#include "server/store/workers.h"

enum {
    WATCH_MILLISECONDS = 1000,
    SWEEP_MILLISECONDS = 3600 * 1000,
};

void *expiry_watch_leases(void *unused G_GNUC_UNUSED)
{
    for (bool was_up = true; shutdown_sleep(SHUTDOWN_CLOSING, WATCH_MILLISECONDS);) {
        /* After an outage every lease has run out, so their holders get a turn to renew first. */
        g_autoptr(GError) error = NULL;
        bool up =
            was_up ? queue_recover(NULL, &error) && queue_refuse_stranded(&error) : db_ping(&error);
        if (was_up && !up)
            log_error("%s", error->message);
        if (up && !was_up)
            log_info("the database is reachable again");
        was_up = up;
    }
    return NULL;
}

void *expiry_sweep(void *unused G_GNUC_UNUSED)
{
    allow_long_statements();
    do {
        g_autoptr(GError) error = NULL;
        if (!workers_prune(NULL, &error) || !staleness_prune(&error) || !retention_expire(&error) ||
            !retention_return_room(&error))
            log_error("cannot tidy the database: %s", error->message);
    } while (shutdown_sleep(SHUTDOWN_CLOSING, SWEEP_MILLISECONDS));
    return NULL;
}
