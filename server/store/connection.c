#include "server/store/connection.h"

#include <libpq-events.h>
#include <poll.h>

#include "common/util/log.h"
#include "server/runtime/locks.h"

/* libpq's lists, with an item for each host. */
enum {
    HOST,
    HOSTADDR,
    PORT,
    LISTS,
};

static const char *const list_keys[LISTS] = {"host", "hostaddr", "port"};

static GMutex lock;
static char *database_url;
static char *reordered[LISTS]; /* each overrides the URL, unless it is NULL */

struct identity {
    char *backend;
    int64_t opened_at;
};

void connection_set_url(const char *url)
{
    database_url = g_strdup(url);
}

void connection_fail(const PGconn *connection, GError **error)
{
    g_autoptr(GString) cause = g_string_new(PQerrorMessage(connection));
    g_string_replace(cause, "\n\t", " ", 0);
    error_set(error, "unavailable", "the database cannot be reached: %s",
              g_strchomp(g_strdelimit(cause->str, "\n", ' ')));
}

static bool await_result(PGconn *connection, int64_t deadline)
{
    while (PQisBusy(connection)) {
        struct pollfd input = {.fd = PQsocket(connection), .events = POLLIN};
        int64_t left = (deadline - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
        if (poll(&input, 1, (int)MAX(left, 0)) == 0)
            return false;
        if (!PQconsumeInput(connection))
            break;
    }
    return true;
}

PGresult *connection_ask(PGconn *connection, const char *sql, GError **error)
{
    int64_t deadline = g_get_monotonic_time() + CONNECTION_SECONDS * G_TIME_SPAN_SECOND;
    g_autoptr(PGresult) last = NULL;
    for (bool more = PQsendQuery(connection, sql); more;) {
        if (!await_result(connection, deadline)) {
            error_set(error, "unavailable", "the database does not answer");
            return NULL;
        }
        PGresult *next = PQgetResult(connection);
        if ((more = next != NULL)) {
            PQclear(last);
            last = next;
        }
    }
    if (PQresultStatus(last) == PGRES_TUPLES_OK)
        return g_steal_pointer(&last);
    connection_fail(connection, error);
    return NULL;
}

static int on_event(PGEventId event, void *details, void *unused G_GNUC_UNUSED)
{
    if (event == PGEVT_CONNDESTROY) {
        g_autofree struct identity *identity =
            PQinstanceData(((PGEventConnDestroy *)details)->conn, on_event);
        g_free(identity->backend);
    }
    return true;
}

const char *connection_backend(const PGconn *connection)
{
    return ((const struct identity *)PQinstanceData(connection, on_event))->backend;
}

int64_t connection_opened_at(const PGconn *connection)
{
    return ((const struct identity *)PQinstanceData(connection, on_event))->opened_at;
}

static void log_notice(void *data G_GNUC_UNUSED, const PGresult *notice)
{
    log_warning("database: %s", PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY));
}

/* The timeout frees the locks of a server that was cut off in the middle of a transaction. */
static const char prepare_sql[] =
    "SET timezone = 'UTC'; SET datestyle = 'ISO'; SET jit = off; SET client_min_messages = warning;"
    "SET idle_in_transaction_session_timeout = '30s';"
    "SELECT " BACKEND_NAME ", to_regproc('follow_timeline') IS NOT NULL"
    " FROM pg_stat_get_activity(pg_backend_pid())";

static bool prepare(PGconn *connection, GError **error)
{
    PQsetNoticeReceiver(connection, log_notice, NULL);
    g_autoptr(PGresult) rows = connection_ask(connection, prepare_sql, error);
    if (!rows)
        return false;
    struct identity identity = {g_strdup(PQgetvalue(rows, 0, 0)), g_get_monotonic_time()};
    PQregisterEventProc(connection, on_event, "identity", NULL);
    PQsetInstanceData(connection, on_event, g_memdup2(&identity, sizeof identity));
    if (*PQgetvalue(rows, 0, 1) != 't') /* the schema is yet to be migrated */
        return true;
    g_autoptr(PGresult) followed = connection_ask(connection, "SELECT follow_timeline()", error);
    return followed != NULL;
}

static char **read_list(const PQconninfoOption *options, const char *key)
{
    while (!g_str_equal(options->keyword, key))
        options++;
    return g_strsplit(options->val ? options->val : "", ",", -1);
}

/* The index of the host that the connection went to, or `count`. One port may stand for all. */
static guint find_host(const PGconn *connection, char **const lists[LISTS], guint count)
{
    for (guint i = 0; i < count; i++) {
        bool named = g_strv_length(lists[HOST]) == count && *lists[HOST][i];
        char **names = lists[named ? HOST : HOSTADDR];
        if (g_strv_length(names) == count && g_str_equal(names[i], PQhost(connection)) &&
            (g_strv_length(lists[PORT]) != count ||
             g_str_equal(lists[PORT][i], PQport(connection))))
            return i;
    }
    return count;
}

/* Otherwise a host that has gone silent would cost every new connection its timeout. */
static void prefer_host(PGconn *connection)
{
    PQconninfoOption *options = PQconninfo(connection);
    char **lists[LISTS];
    for (int list = 0; list < LISTS; list++)
        lists[list] = read_list(options, list_keys[list]);
    PQconninfoFree(options);
    guint count = MAX(g_strv_length(lists[HOST]), g_strv_length(lists[HOSTADDR]));
    guint found = find_host(connection, lists, count);

    hold_lock(&lock);
    for (int list = 0; list < LISTS; list++) {
        g_auto(GStrv) items = lists[list];
        if (found == 0 || found == count || g_strv_length(items) != count)
            continue;
        char *preferred = items[found];
        items[found] = items[0];
        items[0] = preferred;
        g_free(reordered[list]);
        reordered[list] = g_strjoinv(",", items);
    }
}

static PGconn *connect_to_primary(void)
{
    g_mutex_lock(&lock);
    g_autofree char *hosts = g_strdup(reordered[HOST]), *addresses = g_strdup(reordered[HOSTADDR]),
                    *ports = g_strdup(reordered[PORT]);
    g_mutex_unlock(&lock);
    g_autofree char *seconds = g_strdup_printf("%d", CONNECTION_SECONDS);

    /* The URL overrides those before it. The first four make a cut cable an error in seconds. */
    const char *const settings[][2] = {
        {"connect_timeout", seconds},
        {"keepalives_idle", "5"},
        {"keepalives_interval", "2"},
        {"tcp_user_timeout", "10000"},
        {"application_name", "fetchline-server"},
        {"dbname", database_url},
        {"client_encoding", "UTF8"},
        {"target_session_attrs", "read-write"},
        {list_keys[HOST], hosts},
        {list_keys[HOSTADDR], addresses},
        {list_keys[PORT], ports},
    };
    const char *keys[G_N_ELEMENTS(settings) + 1] = {0}, *values[G_N_ELEMENTS(settings) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        keys[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    return PQconnectdbParams(keys, values, true);
}

PGconn *connection_open(GError **error)
{
    g_autoptr(PGconn) connection = connect_to_primary();
    if (PQstatus(connection) != CONNECTION_OK) {
        connection_fail(connection, error);
        return NULL;
    }
    prefer_host(connection);
    return prepare(connection, error) ? g_steal_pointer(&connection) : NULL;
}
