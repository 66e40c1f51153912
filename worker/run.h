/* One run of a job: checks that its sandbox follows the protocol, and keeps the outcome. */
#pragma once

#include "worker/sandbox.h"

struct run;

struct run_result {
    const GError *failure; /* NULL if it succeeded */
    GBytes *profile;       /* on success, its JSON text, not yet parsed */
    const char *inputs_hash;
    double symbolize_seconds;
    bool needs_own_root; /* nothing ran, and `failure` says so */
};

struct run_events {
    /* An object with a known `stage`, and what else the collector had to show. */
    void (*progress)(json_t *progress, void *data);
    void (*output)(const char *bytes, size_t length, void *data);
    /* The last event, always from the loop. The run then frees itself, and the result. */
    void (*ended)(const struct run_result *result, void *data);
};

struct run *run_start(uv_loop_t *loop, const struct host *host,
                      const struct sandbox_request *request, const struct run_events *events,
                      void *data);

/* Takes ownership of `reason`. */
void run_stop(struct run *run, GError *reason);
