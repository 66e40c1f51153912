/* What this server has counted since it started, and the shared queue, for Prometheus. */
#pragma once

#include <stdint.h>

#include "common/util/error.h"

enum stage {
    STAGE_QUEUE,
    STAGE_TRANSFER,
    STAGE_RUN,
    STAGE_SYMBOLIZE,
    STAGE_STORE,
    STAGES,
};

extern const char *const stage_names[STAGES];

enum attempt_end {
    ATTEMPT_SUCCEEDED,
    ATTEMPT_FAILED,
    ATTEMPT_RELEASED, /* this server put the job back in the queue */
    ATTEMPT_STALE,    /* this server no longer held the job's lease */
    ATTEMPT_ENDS,
};

enum transfer_way {
    TRANSFER_SENT,
    TRANSFER_CACHED, /* the worker had them */
    TRANSFER_WAYS,
};

void metrics_count_transfer(enum transfer_way way, uint64_t bytes);
void metrics_time_stage(enum stage stage, double seconds);
void metrics_count_attempt(enum attempt_end end);
void metrics_count_reply(unsigned status);

/* Current values. The last two cover only this server, and the others all servers. */
struct gauges {
    double jobs_queued, jobs_running, queue_age_seconds, workers, upload_bytes;
    double database_bytes, left_bytes, piece_bytes_in_database, piece_bytes_in_objects,
        old_upload_bytes;
    double http_connections, http_waiters;
};

char *metrics_render(const struct gauges *gauges);
