/* One sandbox: starts bubblewrap, passes on what comes out of it, and says how it ended. */
#pragma once

#include "common/protocol/packet_pipe.h"
#include "worker/host.h"

struct sandbox;

struct sandbox_request {
    const struct job_spec *spec;
    const char *argument; /* for the collector */
    int description;      /* four spools: the job's JSON, its upload, its input and its root */
    int upload;
    int input;
    int root;
    bool own_root; /* see common/protocol/sandbox.h */
};

struct sandbox_events {
    /* The data in both comes from the sandbox, and must not be trusted. */
    void (*packet)(const struct packet *packet, void *data);
    void (*output)(const char *bytes, size_t length, void *data);
    /*
     * The last event: its processes are gone, and the sandbox frees itself. `failure` is NULL if
     * the collector exited with 0 and nobody stopped it.
     */
    void (*ended)(const GError *failure, void *data);
};

/* Failures to start also come as `ended`, from the loop. `request->spec` must last until then. */
struct sandbox *sandbox_start(uv_loop_t *loop, const struct host *host,
                              const struct sandbox_request *request,
                              const struct sandbox_events *events, void *data);

/* Kills its processes, and takes ownership of `reason`. `ended` reports the first reason given. */
void sandbox_stop(struct sandbox *sandbox, GError *reason);

/* Stops it because it sent `what`, which a working collector never sends. */
void sandbox_reject(struct sandbox *sandbox, const char *what);
