#include "collector/run/server.h"

#include <time.h>

void server_clear(struct server *server)
{
    g_free(server->main);
    g_free(server->acceptor);
}

static void choose_main(struct server *server, const char *file)
{
    g_free(server->main);
    server->main = g_strdup(file);
    server->main_accepts = false;
    codemap_set_main(server->codemap, file);
}

void server_note_program(struct server *server, pid_t pid, const char *file)
{
    if (!server->main || (pid == server->pid && !server->ready))
        choose_main(server, file);
}

void server_note_accepting(struct server *server, const char *file)
{
    server->accepting = true;
    server->main_accepts |= g_strcmp0(file, server->main) == 0;
    if (!server->acceptor)
        server->acceptor = g_strdup(file);
}

void server_note_ready(struct server *server)
{
    if (!server->ready && server->acceptor && !server->main_accepts)
        choose_main(server, server->acceptor);
    server->ready = true;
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
