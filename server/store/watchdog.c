#include "server/store/watchdog.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "common/util/cleanup.h"
#include "common/util/log.h"
#include "server/runtime/locks.h"
#include "server/runtime/settings.h"
#include "server/runtime/shutdown.h"

enum {
    LONG_WAIT = 2 * G_TIME_SPAN_SECOND, /* and the time between two looks at one */
    MAX_IDLE_LOOKS = 3, /* fewer could all fall while a statement or its rows are on their way */
    PATIENT_TIMEOUTS = 100,
    CHECK_MILLISECONDS = 250,
};

struct watch {
    GList link;
    int socket;          /* a copy, since libpq may close its own and the number be used again */
    const char *backend; /* the connection's */
    int64_t since, deadline;
    unsigned idle_looks;
};

static GMutex lock;
static GQueue watches; /* oldest first */
static bool frozen;
static int64_t looked_at;
static GThread *thread;
static _Thread_local bool patient;

bool watch_is_patient(void)
{
    return patient;
}

bool watch_set_patient(void)
{
    bool before = patient;
    patient = true;
    return before;
}

void watch_set_patient_back(const bool *before)
{
    patient = *before;
}

static bool check_thawed(GError **error)
{
    return !frozen || fail(error, "unavailable", "the database does not answer");
}

PGconn *watchdog_connect(GError **error)
{
    g_mutex_lock(&lock);
    bool thawed = check_thawed(error);
    g_mutex_unlock(&lock);
    return thawed ? connection_open(error) : NULL;
}

watch *watch_begin(const PGconn *connection, GError **error)
{
    hold_lock(&lock);
    if (!check_thawed(error))
        return NULL;
    int64_t now = g_get_monotonic_time();
    int64_t seconds = (int64_t)settings()->database_timeout * (patient ? PATIENT_TIMEOUTS : 1);
    watch *self = g_new(watch, 1);
    *self = (watch){
        .link.data = self,
        .socket = fcntl(PQsocket(connection), F_DUPFD_CLOEXEC, 0),
        .backend = connection_backend(connection),
        .since = now,
        .deadline = now + seconds * G_TIME_SPAN_SECOND,
    };
    g_queue_push_tail_link(&watches, &self->link);
    return self;
}

void watch_end(watch *self)
{
    hold_lock(&lock);
    g_queue_unlink(&watches, &self->link);
    close_fd(&self->socket);
    g_free(self);
}

static bool is_in_doubt(void)
{
    hold_lock(&lock);
    const watch *oldest = g_queue_peek_head(&watches);
    return frozen || (oldest && g_get_monotonic_time() - MAX(oldest->since, looked_at) > LONG_WAIT);
}

/* A frozen backend that has been granted its lock still seems to wait, but for nobody. */
static const char at_work_sql[] =
    "SELECT " BACKEND_NAME " FROM pg_stat_activity WHERE state NOT LIKE 'idle%'"
    " AND CASE WHEN wait_event_type = 'Lock' THEN pg_blocking_pids(pid) <> '{}' ELSE true END";

static bool is_among(const PGresult *backends, const char *backend)
{
    for (int row = 0; row < PQntuples(backends); row++)
        if (g_str_equal(PQgetvalue(backends, row, 0), backend))
            return true;
    return false;
}

/* Why the wait must end, or NULL. `at_work` is NULL if the database would not say. */
static const char *find_fault(watch *each, const PGresult *at_work, int64_t asked_at)
{
    if (at_work && asked_at - each->since > LONG_WAIT)
        each->idle_looks = is_among(at_work, each->backend) ? 0 : each->idle_looks + 1;
    if (each->idle_looks >= MAX_IDLE_LOOKS)
        return "is not working on its statement";
    return looked_at > each->deadline ? "has taken longer than --database-timeout allows" : NULL;
}

/* Adds the backends that it cuts off one by one to `cut`, between commas. */
static void conclude(bool answers, const PGresult *at_work, int64_t asked_at, GString *cut)
{
    hold_lock(&lock);
    looked_at = g_get_monotonic_time();
    if (!answers && !frozen)
        log_error("the database has stopped answering: cutting off %u waits", watches.length);
    frozen = !answers;
    for (const GList *link = watches.head; link; link = link->next) {
        watch *each = link->data;
        const char *fault = frozen ? NULL : find_fault(each, at_work, asked_at);
        if (fault) {
            log_error("the database's process %.*s %s: cutting it off",
                      (int)strcspn(each->backend, "@"), each->backend, fault);
            g_string_append_printf(cut, "%s%s", cut->len ? "," : "", each->backend);
        }
        if (fault || frozen)
            shutdown(each->socket, SHUT_RDWR);
    }
}

/* Or a slow statement would run on and hold its locks, and a frozen one take effect at the thaw. */
static void terminate(PGconn *connection, const GString *backends)
{
    g_autofree char *sql = g_strdup_printf("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                                           " WHERE " BACKEND_NAME " = ANY ('{%s}')",
                                           backends->str);
    PQclear(connection_ask(connection, sql, NULL));
}

static void look(void)
{
    int64_t asked_at = g_get_monotonic_time();
    g_autoptr(PGconn) connection = connection_open(NULL);
    g_autoptr(PGresult) at_work = connection ? connection_ask(connection, at_work_sql, NULL) : NULL;
    /* A quick refusal, as for too many connections, is an answer. libpq counts whole seconds. */
    bool answers = at_work || g_get_monotonic_time() - asked_at <
                                  (CONNECTION_SECONDS - 1) * G_TIME_SPAN_SECOND;
    g_autoptr(GString) cut = g_string_new(NULL);
    conclude(answers, at_work, asked_at, cut);
    if (at_work && cut->len)
        terminate(connection, cut);
}

static void *keep_watch(void *unused G_GNUC_UNUSED)
{
    while (shutdown_sleep(SHUTDOWN_STOPPED, CHECK_MILLISECONDS))
        if (is_in_doubt())
            look();
    return NULL;
}

void watchdog_start(void)
{
    thread = g_thread_new("watchdog", keep_watch, NULL);
}

void watchdog_join(void)
{
    g_clear_pointer(&thread, g_thread_join);
}
