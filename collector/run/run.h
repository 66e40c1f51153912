/* What to run under the probe, and how. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#include "collector/codemap/codemap.h"
#include "common/profile/options.h"

struct run_request {
    const struct options *options;
    char *const *argv;
    char *const *envp;
    const json_t *layout_plan; /* see common/profile/layout_plan.h; or NULL */
    char *const *load;         /* for a server, the command during which it is counted; else NULL */
    char *const *warmup;       /* the one before that, or NULL */
    bool reference;            /* take the analyser's plain path */
    struct origins origins;    /* or zero */
    bool inherit_descriptors;  /* also those above the standard three, unless close-on-exec */

    /* Called about once a second with profile_snapshot(), and with a load its `stage`. May be NULL.
     */
    void (*progress)(const json_t *snapshot, void *data);
    void *data;
};
