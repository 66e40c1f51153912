/*
 * The collector's part in the fixed schedule (see ring/board.h). It makes the board, and frees the
 * turn when the thread that has it is dead, stopped, or waiting in the kernel.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#include "collector/run/run.h"

enum {
    UMPIRE_LOOK_MILLISECONDS = 10, /* umpire_look() should be called about this often */
};

typedef struct umpire umpire_t;

struct umpire *umpire_new(const struct run_request *request, GError **error);
void umpire_free(struct umpire *umpire);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(umpire_t, umpire_free)

/* The board, for the probe. */
int umpire_descriptor(const struct umpire *umpire);

void umpire_note_ended(struct umpire *umpire, pid_t pid);
void umpire_look(struct umpire *umpire);

/*
 * A server's time stands nearly still while its client has work to do, so that a busy host changes
 * nothing. The first is to be called about this often while a client runs.
 */
enum {
    UMPIRE_CLIENT_MILLISECONDS = 2
};
void umpire_watch_client(struct umpire *umpire, pid_t client);
void umpire_end_clients(struct umpire *umpire);

/* Whether a thread is deciding who runs. If not, all that can be asleep are so in the kernel. */
bool umpire_is_turn_held(const struct umpire *umpire);

/* Whether the run has had nothing to do at some moment since the last call. */
bool umpire_saw_rest(struct umpire *umpire);
