/*
 * The disk under the private cluster. PostgreSQL stops when it cannot write its WAL, and then
 * cannot even take the DELETE that would make room. So uploads must leave room for the WAL to grow,
 * for results, and for emptying a segment. Should something else fill the disk, a reserve file is
 * given up, and made again when there is room.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Takes a descriptor of the cluster's folder. Without this call, there is no disk to see. */
void disk_watch(int folder);

/* For PostgreSQL's max_wal_size, in bytes. */
int64_t disk_wal_limit(void);

/* Gives up or makes the reserve, and limits uploads in flight. Call it often, from one thread. */
void disk_tend(void);

void disk_keep_for_segment(int64_t bytes);

/* The bytes that uploads may still take, or INT64_MAX if there is no disk to see. */
int64_t disk_left(void);

/* Whether so many bytes can be copied in the database, using the room that uploads must leave. */
bool disk_can_copy(int64_t bytes);
