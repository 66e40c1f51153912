#include "server/core/job.h"

#include <stddef.h>

const char *const job_state_names[] = {"queued", "running",  "succeeded",
                                       "failed", "canceled", NULL};
const char *const measurement_state_names[] = {"queued",   "running", "succeeded", "failed",
                                               "canceled", "skipped", NULL};
const char *const job_kind_names[] = {"tracked", "experiment", "baseline", NULL};
