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
    bool is_image;
    bool needs_own; /* the run must be made again, in a root that is the job's own */
    struct oci_config image;
    struct runtime runtime;
    char *program; /* the real path of the command, which in an image is never the system's */
};

/* Whether this sandbox's root is the job's own. */
bool root_is_own(void);

/* The first thing to call, while the process has one thread. */
bool root_check_seal(GError **error);

/* Before the upload is unpacked: installs the job's image, if any, and enters its folder. */
bool root_add_image(struct root *root, int archive, const struct job_spec *spec, GError **error);

/* After it: installs the job's runtime, if any. It fails with `needs_own` set in the usual root. */
bool root_add_runtime(struct root *root, int archive, const struct job_spec *spec, GError **error);

/* For codemap_set_origins(), with the struct root as `data`, in a root that is the job's own. */
enum origin root_origin_of(const char *path, const void *data);
