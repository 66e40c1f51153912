/* A file being uploaded. It is hashed as it arrives, and has no name, so it needs no cleanup. */
#pragma once

#include <stdint.h>

#include "common/util/error.h"

enum {
    SPOOL_SMALL_BYTES = 1 << 20
};

struct spool {
    int fd;
    uint64_t bytes;
    GChecksum *hash;
};

/* From now on, files over SPOOL_SMALL_BYTES must leave so much of their disk free. */
void spool_keep_free(int64_t bytes);

/* Fails with "storage_full" if a file of this size would not fit. */
bool spool_check_room(const char *folder, uint64_t bytes, GError **error);

/* The error for an upload that the disk has no room for. */
bool spool_fail_full(GError **error);

bool spool_open(struct spool *spool, const char *folder, GError **error);

/* Fails with "storage_full" when the disk is full. */
bool spool_append(struct spool *spool, const void *bytes, size_t size, GError **error);

/* Of those that were appended. */
bool spool_read(const struct spool *spool, void *bytes, size_t size, uint64_t offset,
                GError **error);

/* Nothing may be appended after this. */
const char *spool_sha256(const struct spool *spool);

void spool_close(struct spool *spool);
