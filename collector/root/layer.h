/* Unpacks a tar (plain, gzip, xz or zstd) of a system's files into a tree, over what is there. */
#pragma once

#include "collector/root/unpacked.h"

/* Limits are for all the archives that are unpacked with one of these. */
struct layers {
    const struct job_spec *spec;
    const char *root;    /* as in tree.h */
    const char *subject; /* for messages, such as "The image" */
    const char *code;    /* of the error for a bad archive */
    bool whiteouts;      /* whether .wh.NAME removes NAME, as in an image's layer */
    struct unpacked unpacked;
};

/*
 * Devices, pipes and what lies in the sandbox's own folders are left out. Fails with
 * `layers->code`, or with "disk_limit" before it writes the file that would break the limit.
 *
 * With `consume`, the archive gives its space back as it is read. With a `sha256`, it must have
 * that hash.
 */
bool layer_unpack(struct layers *layers, int fd, bool consume, const char *sha256, GError **error);
