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
    bool sealed;               /* nothing else runs in its sandbox */
    uint64_t seed_offset;      /* for a repeated run, what to add to the option `seed` */

    /* Called about once a second with profile_snapshot(), and with a load its `stage`. May be NULL.
     */
    void (*progress)(const json_t *snapshot, void *data);
    void *data;
    unsigned progress_seconds; /* between snapshots, if more than one: each holds the analysis up */
};

static inline uint64_t run_seed(const struct run_request *request)
{
    return options_shift_seed(request->options->seed, request->seed_offset);
}
