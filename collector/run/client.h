/*
 * A command that runs beside a server, unprofiled. It has no input, and its output goes on to
 * standard error. What it leaves running is killed when it ends.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct client;

/* `field` is "load" or "warmup". Both this and client_check() fail with its name and "_failed". */
struct client *client_start(const char *field, char *const *argv, char *const *envp,
                            GError **error);

/* Kills it if it still runs. */
void client_free(struct client *client);

/* Readable when there is output to pass on, or -1. */
int client_descriptor(const struct client *client);

/* For whoever waits for any child: this may have been the client. */
void client_note_reaped(struct client *client, pid_t pid, int wait_status);

/* Passes on the output so far, and does not wait. */
bool client_has_ended(struct client *client);

/* For one that has ended: whether it succeeded. The message ends with the last of its output. */
bool client_check(const struct client *client, GError **error);

pid_t client_pid(const struct client *client);
