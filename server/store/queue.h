/*
 * The queue. A claim raises the job's attempt number and takes a lease. Every later write names
 * that attempt and its worker, so a worker whose job has gone to another changes nothing: such a
 * write fails with "lease_lost".
 */
#pragma once

#include "server/store/profiles.h"

enum {
    QUEUE_MAX_FAULTS = 5,    /* attempts lost by a worker */
    QUEUE_MAX_ATTEMPTS = 20, /* attempts of any kind, since a job might bring its server down */
    QUEUE_GATHERING_SECONDS = 10, /* for a new installation's workers to connect */
};

struct lease {
    int64_t job_id;
    int64_t attempt;
    char holder[64]; /* the attempt, a space, and the worker's id */
};

struct claim {
    struct lease lease;
    int64_t project_id;
    json_t *order; /* for PACKET_JOB */
    char *upload;  /* hashes */
    char *stdin, *root;
    double queue_seconds;
};

/*
 * Takes the oldest job of the project with the fewest running, or among equals of the one that was
 * served longest ago. Only jobs for a worker with these sets count. Leaves `claim` zero when there
 * is none.
 */
bool queue_claim(struct claim *claim, const char *worker, const json_t *instruction_sets,
                 GError **error);
void claim_clear(struct claim *claim);

bool queue_renew(struct lease lease, GError **error);

/* Writes `size` bytes of the log from `offset` on, and `progress` unless it is NULL. */
bool queue_write_output(struct lease lease, size_t offset, const void *log, size_t size,
                        const json_t *progress, GError **error);

struct outcome {
    const struct checked_profile *profile; /* NULL if the job failed */
    const GError *failure;
    const char *inputs_hash;
    const json_t *seconds;
};

/* Ends the job, and stores its profile in the same transaction. */
bool queue_finish(struct lease lease, const struct outcome *outcome, GError **error);

/* Puts the job back, or fails it after too many tries. `fault` is NULL if no worker was to blame.
 */
bool queue_release(struct lease lease, const char *fault, GError **error);

/* Releases the jobs whose leases ran out, and with `origin` those that this server held before. */
bool queue_recover(const char *origin, GError **error);

/*
 * The program needs more than these sets. Queues the job again if some worker has others, and says
 * in `passed` whether it did.
 */
bool queue_pass_on(struct lease lease, const json_t *instruction_sets, bool *passed,
                   GError **error);

/* Fails the jobs whose `isa` none of the workers has. With no workers at all, jobs wait. */
bool queue_refuse_stranded(GError **error);
