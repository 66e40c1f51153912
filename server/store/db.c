#include "server/store/db.h"

#include <inttypes.h>
#include <stdlib.h>

#include "server/store/pool.h"

#define FOREIGN_KEY_VIOLATION "23503"
#define READ_ONLY "25006"

enum {
    UNPOOLED_CONNECTIONS = 2, /* the listener's and the watchdog's */
    BYTEA_OID = 17,
    FORMAT_TEXT = 0,
    FORMAT_BINARY = 1,
};

/* This thread's transaction. */
static _Thread_local struct {
    PGconn *connection;
    unsigned depth;
    bool abandoned;
} current;

struct db_transaction {
    bool ended;
};

void db_open(const char *url, unsigned connections)
{
    connection_set_url(url);
    pool_open(connections - UNPOOLED_CONNECTIONS);
    watchdog_start();
}

void db_close(void)
{
    watchdog_join();
    pool_close();
}

static const char *code_of_sqlstate(const char *state)
{
    if (g_str_equal(state, "53100"))
        return "storage_full";
    /* Connection, rolled back, out of resources, shut down, read-only after a failover. */
    static const char *const passing[] = {"08", "40", "53", "57", READ_ONLY, "25P03"};
    for (size_t i = 0; i < G_N_ELEMENTS(passing); i++)
        if (g_str_has_prefix(state, passing[i]))
            return "unavailable";
    return "internal";
}

/* Takes over `result`, and gives it back if it is no error. */
static PGresult *check(PGconn *connection, PGresult *result, GError **error)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return result;
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (g_strcmp0(state, READ_ONLY) == 0)
        pool_renew();
    if (g_strcmp0(state, FOREIGN_KEY_VIOLATION) == 0)
        error_set(error, "not_found", "the project, job or token was deleted meanwhile");
    else if (state)
        error_set(error, code_of_sqlstate(state), "database: %s",
                  PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    else
        connection_fail(connection, error);
    PQclear(result);
    return NULL;
}

GArray *ids_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

void ids_add(GArray *ids, int64_t id)
{
    if (id)
        g_array_append_val(ids, id);
}

static char *spell_ids(const GArray *ids)
{
    GString *text = g_string_new("{");
    for (guint i = 0; i < ids->len; i++)
        g_string_append_printf(text, "%s%" PRId64, i ? "," : "", g_array_index(ids, int64_t, i));
    return g_string_free(g_string_append_c(text, '}'), FALSE);
}

/* The text of a parameter that is not already bytes or text, or NULL. */
static char *spell(const struct db_param *param)
{
    switch (param->type) {
    case DB_INT:
        return g_strdup_printf("%" PRId64, param->integer);
    case DB_REAL:
        return g_strdup_printf("%.17g", param->real);
    case DB_JSON:
        return param->data ? json_dumps(param->data, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    case DB_IDS:
        return param->data ? spell_ids(param->data) : NULL;
    default:
        return NULL;
    }
}

static PGresult *send_statement(PGconn *connection, struct db_statement statement, int format)
{
    g_autoptr(GPtrArray) spelled = g_ptr_array_new_with_free_func(g_free);
    g_autofree const char **values = g_new0(const char *, statement.count);
    g_autofree Oid *types = g_new0(Oid, statement.count);
    g_autofree int *lengths = g_new0(int, statement.count);
    g_autofree int *formats = g_new0(int, statement.count);
    for (size_t i = 0; i < statement.count; i++) {
        const struct db_param *param = &statement.params[i];
        char *text = spell(param);
        g_ptr_array_add(spelled, text);
        values[i] = text ? text : param->data;
        if (param->type == DB_BYTES) {
            values[i] = param->integer ? param->data : "";
            types[i] = BYTEA_OID;
            lengths[i] = (int)param->integer;
            formats[i] = FORMAT_BINARY;
        }
    }
    return PQexecParams(connection, statement.sql, (int)statement.count, types, values, lengths,
                        formats, format);
}

static PGresult *execute_on(PGconn *connection, struct db_statement statement, int format,
                            GError **error)
{
    g_autoptr(watch) watched = watch_begin(connection, error);
    if (!watched)
        return NULL;
    PGresult *result = statement.params ? send_statement(connection, statement, format)
                                        : PQexec(connection, statement.sql);
    return check(connection, result, error);
}

static PGresult *execute(struct db_statement statement, int format, GError **error)
{
    PGconn *connection = current.connection ? current.connection : pool_borrow(error);
    if (!connection)
        return NULL;
    PGresult *result = execute_on(connection, statement, format, error);
    if (!current.connection)
        pool_give_back(connection);
    return result;
}

PGresult *db_statement_rows(struct db_statement statement, GError **error)
{
    return execute(statement, FORMAT_TEXT, error);
}

bool db_statement_run(struct db_statement statement, GError **error)
{
    g_autoptr(PGresult) result = execute(statement, FORMAT_TEXT, error);
    return result != NULL;
}

bool db_script(const char *sql, GError **error)
{
    return db_statement_run((struct db_statement){.sql = sql}, error);
}

bool db_script_on(PGconn *connection, const char *sql, GError **error)
{
    g_autoptr(PGresult) result =
        execute_on(connection, (struct db_statement){.sql = sql}, FORMAT_TEXT, error);
    return result != NULL;
}

/* A real write would make the database flush its log for every probe. */
#define REFUSE_READ_ONLY                                                                           \
    "IF current_setting('transaction_read_only')::boolean THEN"                                    \
    " RAISE read_only_sql_transaction USING MESSAGE = 'it is read-only'; END IF;"

bool db_ping_on(PGconn *connection, GError **error)
{
    return db_script_on(connection, "DO $$ BEGIN " REFUSE_READ_ONLY " END $$", error);
}

bool db_ping(GError **error)
{
    return db_script("DO $$ BEGIN " REFUSE_READ_ONLY
                     " IF EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
                     "   AND query_start < now() - interval '5 seconds' AND query = 'COMMIT') THEN"
                     "  RAISE connection_exception"
                     "   USING MESSAGE = 'commits are waiting for a synchronous standby';"
                     " END IF; END $$",
                     error);
}

json_t *db_statement_json(struct db_statement statement, GError **error)
{
    g_autoptr(PGresult) rows = execute(statement, FORMAT_TEXT, error);
    if (!rows)
        return NULL;
    if (PQntuples(rows) == 0 || PQgetisnull(rows, 0, 0))
        return json_null();
    json_error_t problem;
    json_t *value = json_loads(PQgetvalue(rows, 0, 0), JSON_DECODE_ANY, &problem);
    if (!value)
        error_set(error, "internal", "the database gave bad JSON: %s", problem.text);
    return value;
}

GArray *db_statement_ids(struct db_statement statement, GError **error)
{
    g_autoptr(PGresult) rows = execute(statement, FORMAT_TEXT, error);
    if (!rows)
        return NULL;
    GArray *ids = ids_new();
    for (int row = 0; row < PQntuples(rows); row++)
        ids_add(ids, g_ascii_strtoll(PQgetvalue(rows, row, 0), NULL, 10));
    return ids;
}

GBytes *db_statement_bytes(struct db_statement statement, GError **error)
{
    PGresult *rows = execute(statement, FORMAT_BINARY, error);
    if (!rows)
        return NULL;
    if (PQntuples(rows) == 0) {
        PQclear(rows);
        error_set(error, "not_found", "it is not stored");
        return NULL;
    }
    return g_bytes_new_with_free_func(PQgetvalue(rows, 0, 0), PQgetlength(rows, 0, 0),
                                      (GDestroyNotify)PQclear, rows);
}

const char *db_get_text(const PGresult *rows, int row, const char *column)
{
    int number = PQfnumber(rows, column);
    g_assert(number >= 0);
    return PQgetisnull(rows, row, number) ? NULL : PQgetvalue(rows, row, number);
}

int64_t db_get_int(const PGresult *rows, int row, const char *column)
{
    const char *text = db_get_text(rows, row, column);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

double db_get_real(const PGresult *rows, int row, const char *column)
{
    const char *text = db_get_text(rows, row, column);
    return text ? g_ascii_strtod(text, NULL) : 0;
}

bool db_get_bool(const PGresult *rows, int row, const char *column)
{
    return g_strcmp0(db_get_text(rows, row, column), "t") == 0;
}

json_t *db_get_json(const PGresult *rows, int row, const char *column)
{
    const char *text = db_get_text(rows, row, column);
    return text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
}

GPtrArray *db_get_texts(const PGresult *rows, int row, const char *column)
{
    g_autoptr(json_t) list = db_get_json(rows, row, column);
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(list); i++)
        g_ptr_array_add(texts, g_strdup(json_string_value(json_array_get(list, i))));
    return texts;
}

int choice_named(const char *const *names, const char *text)
{
    int index = 0;
    while (names[index] && g_strcmp0(names[index], text) != 0)
        index++;
    g_assert(names[index]);
    return index;
}

db_transaction *db_begin(GError **error)
{
    if (current.depth == 0) {
        current.abandoned = false;
        if (!(current.connection = pool_borrow(error)))
            return NULL;
        if (!db_script("BEGIN", error)) {
            pool_give_back(g_steal_pointer(&current.connection));
            return NULL;
        }
    }
    current.depth++;
    return g_new0(db_transaction, 1);
}

bool db_commit(db_transaction *transaction, GError **error)
{
    transaction->ended = true;
    if (--current.depth > 0)
        return true;
    /* After an error, COMMIT succeeds, and only its tag says that it rolled back. */
    g_autoptr(PGresult) result = db_query(error, current.abandoned ? "ROLLBACK" : "COMMIT");
    pool_give_back(g_steal_pointer(&current.connection));
    if (result && !g_str_equal(PQcmdStatus(result), "COMMIT"))
        return fail(error, "internal", "the transaction was rolled back");
    return result != NULL;
}

void db_end(db_transaction *transaction)
{
    if (!transaction->ended) {
        current.abandoned = true;
        db_commit(transaction, NULL);
    }
    g_free(transaction);
}
