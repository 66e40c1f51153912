/* A job on this worker: receives its files, runs it within its timeout, and reports the result. */
#pragma once

#include <uv.h>

#include "common/protocol/packet.h"
#include "worker/host.h"

struct job;

struct job_events {
    /* As in PACKET_PROGRESS. */
    void (*progress)(json_t *progress, void *data);
    void (*output)(const char *bytes, size_t length, void *data);
    /*
     * The last event, always from the loop; the job then frees itself. `result` is as in
     * PACKET_RESULT, and `profile` is NULL unless the job succeeded.
     */
    void (*finished)(json_t *result, GBytes *profile, void *data);
};

/* `description` is as in PACKET_JOB. Fails with "bad_packet". */
struct job *job_new(uv_loop_t *loop, const struct host *host, const json_t *description,
                    const struct job_events *events, void *data, GError **error);

/* Takes the next bytes of one of its files. Fails with "bad_packet" if the file is too long. */
bool job_receive(struct job *job, const struct packet *packet, GError **error);

void job_cancel(struct job *job);
