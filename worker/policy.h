/* The sandbox's policy: all that a job can see, call and use. */
#pragma once

#include "common/protocol/job_spec.h"

struct policy;

/*
 * Opens the collector and the probe of the tree at `prefix`. Jobs get copies through these
 * descriptors, so the worker may afterwards become a user who cannot enter that tree.
 */
struct policy *policy_open(const char *prefix, GError **error);

void policy_free(struct policy *policy);

/*
 * Bubblewrap's options for one run, each ended by a NUL. The descriptors that they name are
 * rewound and appended to `fds`, where a descriptor's index is its number in bubblewrap.
 */
GByteArray *policy_options(const struct policy *policy, const struct job_spec *spec, bool own_root,
                           GArray *fds);

/* Appends what bubblewrap is to run: the collector, with `argument`, under resource limits. */
void policy_add_command(GStrvBuilder *argv, const struct job_spec *spec, const char *argument);

/* The kernel's limits, which lie above those at which the watchdog fails the job. */
int64_t policy_hard_memory(const struct job_spec *spec);
int64_t policy_hard_tasks(const struct job_spec *spec);
