/*
 * A server as its streams show it: whether it accepts connections, which of the programs that ran
 * is the server itself, and which part of the streams counts.
 *
 * The main program is the one that the command has become by the time it is ready, so a script may
 * exec the server; or the first that `process` matches. If that one takes no connections and
 * another does, as under a script with no exec, it is the other.
 */
#pragma once

#include <sys/types.h>

#include "collector/codemap/codemap.h"

struct server {
    struct codemap *codemap;
    pid_t pid; /* of the command */

    bool accepting, ready;
    char *main;           /* the main program's file, or NULL */
    bool main_accepts;    /* that program takes connections */
    char *acceptor;       /* the first counted program that did */
    uint64_t from, until; /* the load's span on the monotonic clock, in ns; 0 is yet to come */
};

void server_clear(struct server *server);

/* A process has started to run `file`, and `process` does not leave it out. */
void server_note_program(struct server *server, pid_t pid, const char *file);

/* A process waits for connections. `file` is its program, or NULL if `process` leaves it out. */
void server_note_accepting(struct server *server, const char *file);

/* The server has started up, which decides its main program. */
void server_note_ready(struct server *server);

/* Each takes effect from this moment in the server's life, however late its streams are read. */
void server_start_counting(struct server *server);
void server_stop_counting(struct server *server);

bool server_counts_at(const struct server *server, uint64_t nanoseconds);
