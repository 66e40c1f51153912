/* Finds the x86-64 Linux image in an unpacked archive, in the OCI layout or in Docker's older one.
 */
#pragma once

#include "common/util/cleanup.h"
#include "common/util/error.h"

enum {
    MANIFEST_MAX_LAYERS = 256,
};

struct manifest {
    json_t *config;
    GPtrArray *layers; /* real paths, the lowest first. One may come more than once. */
};

/* Fails with "bad_image". Either way, the caller clears `manifest`. */
bool manifest_read(struct manifest *manifest, const char *folder, GError **error);

void manifest_clear(struct manifest *manifest);
