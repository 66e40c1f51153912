/* Unpacks a tar (plain, gzip, xz or zstd) or a zip into the working directory. */
#pragma once

#include "common/protocol/job_spec.h"

/*
 * Only files, folders and links that stay inside are allowed. Fails with "bad_bundle", or with
 * "disk_limit" before it writes the file that would break the limit.
 */
bool bundle_unpack(int fd, const struct job_spec *spec, GError **error);

/*
 * A path as a user or an archive wrote it ("./bin//app", "data/"), relative to the bundle's root
 * and in its plain form; "." for the root. NULL if it is absolute or leads outside.
 */
char *bundle_path(const char *path);
