/* The programs that the server starts: PostgreSQL's, and workers. */
#pragma once

#include <sys/types.h>

#include "common/util/error.h"

enum {
    CHILD_FD = 3
};

struct child_plan {
    const char *const *argv;
    const char *const *env; /* NULL to inherit the server's */
    int fd;                 /* becomes CHILD_FD */
    uid_t uid;              /* 0 to keep the server's user */
    gid_t gid;
    bool quiet;  /* drop its standard output */
    int *output; /* unless NULL, gets a pipe from its standard output */
};

struct child {
    pid_t pid;
    int status; /* as waitpid() gives it, once the child has ended */
    bool ended;
};

/*
 * The child is in a session of its own, so that Ctrl-C reaches the server alone, and gets SIGINT
 * when the calling thread ends, which covers a server that is killed.
 */
bool child_start(struct child *child, const struct child_plan *plan, GError **error);

bool child_has_ended(struct child *child);

/* Sends `signal`, then SIGKILL if the child outlasts `seconds`, and reaps it. */
void child_stop(struct child *child, int signal, int seconds);

/* "exit status 1", "signal 9 (Killed)". */
char *child_describe_end(const struct child *child);

/* Starts the child and waits for it. Fails unless it exits with 0. */
bool child_run(const struct child_plan *plan, GError **error);
