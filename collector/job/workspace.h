/* The job's working directory, which is the current one: what is put in it, and found in it. */
#pragma once

#include "collector/root/root.h"

/* Puts the upload in place. A lone binary gets a fixed name. */
bool workspace_fill(int upload, const struct job_spec *spec, GError **error);

/*
 * The absolute path of the program to profile, and its arguments. An image's PATH is taken from
 * `environment`. Fails with "bad_bundle" or "bad_image".
 */
GStrv workspace_find_command(const struct job_spec *spec, const struct root *root,
                             GStrv environment, GError **error);

/*
 * The SHA-256 of the names and contents of the bundle's `inputs`, folders included. The order of
 * the list or the archive, times and modes do not enter it. It first deletes files such as
 * .DS_Store from those folders. Fails with "bad_bundle".
 */
char *workspace_hash_inputs(const struct job_spec *spec, GError **error);

/*
 * The sandbox's environment, then an image's, then the job's, with the libraries of the bundle and
 * of a runtime on the search path.
 */
GStrv workspace_environment(const struct job_spec *spec, const struct root *root);
