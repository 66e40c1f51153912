/* Makes an OCI image the sandbox's root, in the place of the worker's system. */
#pragma once

#include "common/protocol/job_spec.h"

/* What an image says of how to run it. The lists may be empty. */
struct oci_config {
    GStrv env, entrypoint, cmd;
    char *folder; /* its working directory, which exists */
};

/* Fails with "bad_image" or "disk_limit". Either way, the caller clears `config`. */
bool oci_install(int archive, const struct job_spec *spec, struct oci_config *config,
                 GError **error);

void oci_config_clear(struct oci_config *config);
