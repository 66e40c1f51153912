#include "collector/run/server.h"

#include <time.h>

#include "common/util/error.h"

void server_clear(struct server *server)
{
    g_free(server->main);
    g_free(server->acceptor);
    g_clear_error(&server->layout_error);
}

static void choose_main(struct server *server, const char *file)
{
    g_free(server->main);
    server->main = g_strdup(file);
    server->main_accepts = false;
    codemap_set_main(server->codemap, file);
    g_clear_error(&server->layout_error);
    layout_open(server->layout, file, &server->layout_error);
}

static bool check_layout(struct server *server, GError **error)
{
    if (!server->layout_error)
        return true;
    g_propagate_error(error, g_steal_pointer(&server->layout_error));
    return false;
}

bool server_note_program(struct server *server, pid_t pid, const char *file, GError **error)
{
    if (!server->main || (pid == server->pid && !server->ready))
        choose_main(server, file);
    return !server->ready || check_layout(server, error);
}

void server_note_accepting(struct server *server, const char *file)
{
    server->accepting = true;
    server->main_accepts |= g_strcmp0(file, server->main) == 0;
    if (!server->acceptor)
        server->acceptor = g_strdup(file);
}

bool server_note_ready(struct server *server, GError **error)
{
    if (server->ready)
        return true;
    server->ready = true;
    if (server->acceptor && !server->main_accepts) {
        /* Code is moved as it first runs, and much of the server's has run by now. */
        if (server->options->what_if)
            return fail(error, "bad_order",
                        "A prediction must know the server from its start. Start %s with `exec`, "
                        "or name it in the option `process`.",
                        server->acceptor);
        choose_main(server, server->acceptor);
    }
    return check_layout(server, error);
}

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

void server_start_counting(struct server *server)
{
    server->from = now();
}

void server_stop_counting(struct server *server)
{
    server->until = now();
}

bool server_counts_at(const struct server *server, uint64_t nanoseconds)
{
    return server->from && nanoseconds >= server->from &&
           (!server->until || nanoseconds < server->until);
}
