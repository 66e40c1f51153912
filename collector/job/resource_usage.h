/* What everything in the sandbox uses, read from its own /proc and file systems. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Comes before the others, and before anything of the job's has run. */
bool resource_usage_open(GError **error);

struct resource_usage_tasks {
    int64_t processes; /* alive, without the collector */
    int64_t threads;   /* of those, and one for each zombie */
};

/* Far cheaper than a count of memory. It stops once it is past `max_processes`. */
struct resource_usage_tasks resource_usage_tasks(int64_t max_processes);

/*
 * Bytes, resident or swapped, without the pages of files. The quick count takes a page once for
 * each process that shares it after a fork, so it is an upper bound. The `exact` one divides it
 * among them, and walks every page table to do so.
 */
int64_t resource_usage_memory(bool exact);

/* Bytes in the writable folders. A file takes at least a page, so that empty ones have a limit. */
int64_t resource_usage_disk(void);
