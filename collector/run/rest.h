/*
 * Tells when a program has come to rest: each of its threads waits for something from outside, or
 * for a timer, and none for the collector.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#include "collector/run/umpire.h"

struct rest;

/*
 * `links` holds the struct link of each of the program's processes. It must outlast this, and so
 * must `umpire`, which is NULL under clock=real.
 */
struct rest *rest_new(const GPtrArray *links, struct umpire *umpire);
void rest_free(struct rest *rest);

/* A process whose link has ended has yet to wake its parent, so it is watched until it is gone. */
void rest_watch(struct rest *rest, pid_t pid);

bool rest_is_reached(struct rest *rest);

/* The processor time that the processes have used, with that of the children they waited for. */
double rest_busy_seconds(struct rest *rest);
