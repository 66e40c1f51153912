/*
 * pg_restore only turns the archive into SQL, which runs here. So no other process is told of the
 * database or its secrets, and a pg_restore that is newer than the database will do.
 */
#include "server/store/restore.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/util/log.h"
#include "server/runtime/child.h"
#include "server/store/db.h"
#include "server/store/schema.h"

#define SCRIPT_START "--\n-- PostgreSQL database dump\n"
#define SCRIPT_END "-- PostgreSQL database dump complete\n"

enum {
    STOP_SECONDS = 5,
};

struct script {
    FILE *file;
    char *line;
    size_t room;
    ssize_t length;
    bool is_whole;
};

/* A last line that was cut off is not given. */
static bool next_line(struct script *script)
{
    script->length = getline(&script->line, &script->room, script->file);
    return script->length > 0 && script->line[script->length - 1] == '\n';
}

/* The first two are for psql, and PostgreSQL 17 was the first to know the third. */
static bool is_left_out(const char *line)
{
    return g_str_has_prefix(line, "\\restrict ") || g_str_has_prefix(line, "\\unrestrict ") ||
           g_str_has_prefix(line, "SET transaction_timeout ");
}

static bool fail_to_load(const PGconn *connection, GError **error)
{
    g_autofree char *cause = g_strdup(PQerrorMessage(connection));
    cause[strcspn(cause, "\n")] = '\0';
    return fail(error, "internal", "the database refused the backup: %s", cause);
}

static bool run(PGconn *connection, const char *sql, ExecStatusType expected, GError **error)
{
    g_autoptr(watch) watched = watch_begin(connection, error);
    if (!watched)
        return false;
    g_autoptr(PGresult) result = PQexec(connection, sql);
    return PQresultStatus(result) == expected || fail_to_load(connection, error);
}

static bool copy_rows(PGconn *connection, struct script *script, GError **error)
{
    g_autoptr(watch) watched = watch_begin(connection, error);
    if (!watched)
        return false;
    while (next_line(script) && !g_str_equal(script->line, "\\.\n"))
        if (PQputCopyData(connection, script->line, (int)script->length) != 1)
            return fail_to_load(connection, error);
    PQputCopyEnd(connection, NULL);
    g_autoptr(PGresult) result = PQgetResult(connection);
    return PQresultStatus(result) == PGRES_COMMAND_OK || fail_to_load(connection, error);
}

/* Commits only a script that is whole, and sets `is_whole` to say so. */
static bool run_script(PGconn *connection, struct script *script, GError **error)
{
    g_autoptr(GString) sql = g_string_new("BEGIN;\n");
    while (!script->is_whole && next_line(script)) {
        script->is_whole = g_str_equal(script->line, SCRIPT_END);
        g_string_append(sql, is_left_out(script->line) ? "" : script->line);
        if (!g_str_has_prefix(script->line, "COPY ") ||
            !g_str_has_suffix(script->line, " FROM stdin;\n"))
            continue;
        if (!run(connection, sql->str, PGRES_COPY_IN, error) ||
            !copy_rows(connection, script, error))
            return false;
        g_string_truncate(sql, 0);
    }
    return !script->is_whole ||
           run(connection, g_string_append(sql, "COMMIT")->str, PGRES_COMMAND_OK, error);
}

/* Takes over `fd`. */
static bool load_script(int fd, bool *is_whole, GError **error)
{
    struct script script = {.file = fdopen(fd, "r")};
    g_autoptr(PGconn) connection = watchdog_connect(error);
    bool ran = connection && run_script(connection, &script, error);
    *is_whole = script.is_whole;
    free(script.line);
    fclose(script.file);
    return ran;
}

/* Its major version, or 0. */
static int64_t version_of(const char *program)
{
    static const char before[] = "(PostgreSQL) ";
    g_autofree char *said = NULL;
    g_spawn_sync(NULL, (char *[]){(char *)program, "--version", NULL}, NULL,
                 G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &said, NULL, NULL, NULL);
    const char *found = said ? strstr(said, before) : NULL;
    return found ? g_ascii_strtoll(found + strlen(before), NULL, 10) : 0;
}

/* A pg_restore reads the archives of its own version and of all before. */
static char *find_newest_pg_restore(void)
{
    g_autofree char *on_path = g_find_program_in_path("pg_restore");
    g_autofree char *newest = g_strdup(on_path ? on_path : POSTGRES_BIN "/pg_restore");
    glob_t installed;
    glob("{" POSTGRES_BIN ",/usr/lib/postgresql/*/bin}/pg_restore", GLOB_BRACE, NULL, &installed);
    for (size_t i = 0; i < installed.gl_pathc; i++)
        if (version_of(installed.gl_pathv[i]) > version_of(newest)) {
            g_free(newest);
            newest = g_strdup(installed.gl_pathv[i]);
        }
    globfree(&installed);
    return g_steal_pointer(&newest);
}

static bool load_archive(int archive, GError **error)
{
    g_autofree char *program = find_newest_pg_restore();
    g_autofree char *source = g_strdup_printf("/proc/self/fd/%d", CHILD_FD);
    const char *argv[] = {program, "--no-owner", "--no-privileges", "--file=-", source, NULL};
    struct child child;
    int output;
    if (!child_start(&child, &(struct child_plan){.argv = argv, .fd = archive, .output = &output},
                     error))
        return false;
    bool is_whole, ran = load_script(output, &is_whole, error);
    child_stop(&child, SIGTERM, STOP_SECONDS);
    if (!ran || is_whole)
        return ran;
    return fail(error, "internal",
                "%s, of PostgreSQL %d, could not read the backup. If a later version made it, "
                "install that version's client programs, or make it with pg_dump --format plain "
                "--no-owner --no-privileges.",
                program, (int)version_of(program));
}

static bool load_backup(const char *path, GError **error)
{
    auto_fd int backup = open(path, O_RDONLY | O_CLOEXEC);
    if (backup < 0)
        return fail(error, "bad_flag", "cannot read %s: %s", path, g_strerror(errno));
    log_info("restoring %s", path);
    char start[sizeof SCRIPT_START] = "";
    if (pread(backup, start, sizeof start - 1, 0) < 0 || !g_str_equal(start, SCRIPT_START))
        return load_archive(backup, error);
    bool is_whole;
    return load_script(g_steal_fd(&backup), &is_whole, error) &&
           (is_whole || fail(error, "internal", "the backup %s is cut off", path));
}

bool restore_backup(const char *path, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error, "SELECT to_regclass('schema_versions') IS NOT NULL AS used");
    if (!rows)
        return false;
    if (db_get_bool(rows, 0, "used"))
        return fail(error, "internal", "--restore needs an empty database, and this one is in use");
    return load_backup(path, error) && schema_analyze(error);
}
