/*
 * PostgreSQL through a bounded pool. A statement borrows a connection and gives it back, so a
 * thread that waits holds none. Between db_begin() and db_commit() a thread's statements share one.
 *
 *     g_autoptr(PGresult) rows = db_query(error, "SELECT name FROM projects WHERE id = $1",
 *                                         db_int(id));
 *
 * Failures are "unavailable" (no connection, or no answer), "storage_full", "not_found" (a row
 * that it refers to is gone) or "internal". A statement that failed as "unavailable" outside a
 * transaction may yet take effect.
 */
#pragma once

#include <stdint.h>

#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "common/util/text.h"
#include "server/store/watchdog.h"

/* The ids of rows, as an array of int64_t. db_ids() sends one as a bigint[]. */
GArray *ids_new(void);

/* Leaves out 0, which is no row's id. */
void ids_add(GArray *ids, int64_t id);

/* Only bytes carry a type; the others are sent as text, and take the type that the SQL gives them.
 */
struct db_param {
    enum {
        DB_TEXT,
        DB_INT,
        DB_REAL,
        DB_JSON,
        DB_IDS,
        DB_BYTES,
    } type;
    const void *data;
    int64_t integer;
    double real;
};

/* A NULL text or JSON value is SQL's NULL. Nothing is copied or freed. */
#define db_text(text) ((struct db_param){.type = DB_TEXT, .data = (text)})
#define db_bool(value) db_text((value) ? "true" : "false")
#define db_int(value) ((struct db_param){.type = DB_INT, .integer = (value)})
#define db_real(value) ((struct db_param){.type = DB_REAL, .real = (value)})
#define db_json(value) ((struct db_param){.type = DB_JSON, .data = (value)})
#define db_ids(ids) ((struct db_param){.type = DB_IDS, .data = (ids)})
#define db_bytes(bytes, size)                                                                      \
    ((struct db_param){.type = DB_BYTES, .data = (bytes), .integer = (int64_t)(size)})

struct db_statement {
    const char *sql;
    const struct db_param *params;
    size_t count;
};

/* The first element only keeps the array from being empty. */
#define DB_PARAMS(...) ((const struct db_param[]){{0}, __VA_ARGS__})
#define DB_STATEMENT(sql, ...)                                                                     \
    ((struct db_statement){sql, DB_PARAMS(__VA_ARGS__) + 1,                                        \
                           sizeof DB_PARAMS(__VA_ARGS__) / sizeof(struct db_param) - 1})

/* The rows, or NULL. */
#define db_query(error, ...) db_statement_rows(DB_STATEMENT(__VA_ARGS__), error)
/* Whether the statement succeeded. */
#define db_run(error, ...) db_statement_run(DB_STATEMENT(__VA_ARGS__), error)
/* The first column of the first row, parsed; JSON null if it is NULL or absent; NULL on failure. */
#define db_query_json(error, ...) db_statement_json(DB_STATEMENT(__VA_ARGS__), error)
/* The first column of every row, as ids. Those that are NULL are left out. */
#define db_query_ids(error, ...) db_statement_ids(DB_STATEMENT(__VA_ARGS__), error)
/* The bytea in the first column of the first row. Fails with "not_found" if there is none. */
#define db_query_bytes(error, ...) db_statement_bytes(DB_STATEMENT(__VA_ARGS__), error)

PGresult *db_statement_rows(struct db_statement statement, GError **error);
bool db_statement_run(struct db_statement statement, GError **error);
json_t *db_statement_json(struct db_statement statement, GError **error);
GArray *db_statement_ids(struct db_statement statement, GError **error);
GBytes *db_statement_bytes(struct db_statement statement, GError **error);

/* Runs several statements that have no parameters. */
bool db_script(const char *sql, GError **error);

/* Whether the database answers, and takes writes. */
bool db_ping(GError **error);

/* The same two, on a connection from watchdog_connect(). */
bool db_script_on(PGconn *connection, const char *sql, GError **error);
bool db_ping_on(PGconn *connection, GError **error);

/* A field by its column's name. SQL's NULL gives NULL, 0, false and NULL. */
const char *db_get_text(const PGresult *rows, int row, const char *column);
int64_t db_get_int(const PGresult *rows, int row, const char *column);
double db_get_real(const PGresult *rows, int row, const char *column);
bool db_get_bool(const PGresult *rows, int row, const char *column);
json_t *db_get_json(const PGresult *rows, int row, const char *column); /* a new reference */

/* A JSON list of strings, as an array that owns them. */
GPtrArray *db_get_texts(const PGresult *rows, int row, const char *column);

/* The index in `names`, which ends with NULL, of a text that we stored as one of them. */
int choice_named(const char *const *names, const char *text);
#define db_get_choice(rows, row, column, names) choice_named(names, db_get_text(rows, row, column))

/* A timestamptz as a bigint of microseconds since 1970. */
#define DB_MICROSECONDS(column) "(extract(epoch FROM " column ") * 1000000)::bigint"

/*
 *     g_autoptr(db_transaction) transaction = db_begin(error);
 *
 * Leaving the scope without db_commit() rolls back. One begun inside another is part of it: only
 * the outermost commits, and it fails if an inner one was left uncommitted.
 */
typedef struct db_transaction db_transaction;
db_transaction *db_begin(GError **error);
bool db_commit(db_transaction *transaction, GError **error);
void db_end(db_transaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(db_transaction, db_end)

/* It never has more than `connections` open, counting those outside the pool. */
void db_open(const char *url, unsigned connections);

/* Call it at SHUTDOWN_STOPPED. */
void db_close(void);
