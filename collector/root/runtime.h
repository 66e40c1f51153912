/*
 * A runtime is an archive of the loader and the libraries that a program had where it was built,
 * each under its own path. Those that the worker cannot supply are laid over its system.
 */
#pragma once

#include "collector/root/runtime_plan.h"
#include "common/protocol/job_spec.h"

struct runtime {
    struct runtime_plan plan;
    GPtrArray *upload;     /* the paths of the job's other files */
    GHashTable *installed; /* the real paths of its files */
    GStrv search_path;     /* the folders to add to LD_LIBRARY_PATH */
};

/* Unpacks it and makes the plan, once the upload is in place. Fails with "bad_runtime" or
 * "disk_limit". */
bool runtime_open(struct runtime *runtime, int archive, const struct job_spec *spec,
                  GError **error);

/* Unless the plan is empty, it needs the job's own root. */
bool runtime_install(struct runtime *runtime, const struct job_spec *spec, GError **error);
