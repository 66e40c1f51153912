/*
 * The system that a job's programs see: the worker's, the worker's with a runtime laid over it, or
 * an image. The last two need a sandbox whose root is the job's own: see common/protocol/sandbox.h.
 */
#pragma once

#include "collector/codemap/codemap.h"
#include "collector/root/oci.h"
#include "collector/root/runtime.h"

/* It starts zeroed, and lasts as long as the process. */
struct root {
    enum job_root kind;
    struct oci_config image;
    struct runtime runtime;
    char *program; /* the real path of the command, which in an image is never the system's */
};

/* Whether this sandbox's root is the job's own. */
bool root_is_own(void);

/* The first thing to call, while the process has one thread. */
bool root_check_seal(GError **error);

/*
 * Reads the job's archive, if it has one, and enters the working directory. An image is in place
 * after this, and a runtime after root_complete().
 */
bool root_open(struct root *root, int archive, const struct job_spec *spec, GError **error);

/* Whether the run cannot go on in this sandbox. */
bool root_needs_own(const struct root *root);

/* Call it once the upload is in place. */
bool root_complete(struct root *root, const struct job_spec *spec, GError **error);

/* For codemap_set_origins(), in a root that is the job's own. */
enum origin root_origin_of(const char *path, const void *root);
