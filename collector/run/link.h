/* The collector's end of one process's socket and ring (see protocol.h). */
#pragma once

#include <sys/types.h>

#include "collector/run/decoder.h"

struct link {
    int socket;
    pid_t pid; /* 0 for a forked child that has not spoken yet */
    bool ended;

    /* A message that has been received, and waits for its turn. */
    bool has_message;
    struct message message;
    int message_fd;

    /* Between a fork and the child's first message, the parent's later slots must wait. */
    struct link *forking_parent;
    bool forking;

    struct destination *destination;
    struct decoder *decoder;
    struct ring *ring;
    uint64_t slots_read;
    GString *log; /* the end of Valgrind's log */
};

/* Takes over the socket, which has had SO_PASSCRED set from the start. */
struct link *link_new(struct destination *destination, int socket, pid_t pid);
void link_free(struct link *link);

/* Reads what is there, without waiting, up to a message or the end. */
void link_receive(struct link *link);

/* Acts on the message. If that says that the process is forking, `child` is set. */
bool link_handle_message(struct link *link, struct link **child, GError **error);

/* For a link that has ended: reads what the process left in its ring. */
bool link_finish(struct link *link, GError **error);

/* Whether its messages have shown that the process ended in good order. */
bool link_has_exited(const struct link *link);

/* Kills the process if it is still there. */
void link_kill(const struct link *link);

/* Waits for a message or the end, and drops the message. If that was a fork, gives the child. */
struct link *link_skip_message(struct link *link);
