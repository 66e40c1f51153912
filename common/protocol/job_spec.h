/* A job as PACKET_JOB describes it, checked and with its defaults. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* What a job brings of the system that it runs in. */
enum job_root {
    JOB_ROOT_WORKER, /* nothing */
    JOB_ROOT_RUNTIME,
    JOB_ROOT_IMAGE,
};

struct job_spec {
    int64_t id;
    int64_t upload_bytes;
    int64_t stdin_bytes;
    int64_t root_bytes;
    enum job_root root;

    char *command; /* NULL for a lone binary, or for an image's own command */
    GStrv setup;   /* these six are never NULL, but may be empty */
    GStrv load;
    GStrv warmup;
    GStrv inputs;
    GStrv args;
    GStrv env;
    json_t *layout_plan; /* may be NULL */
    json_t *options;     /* may be NULL */
    int64_t repeat;
    int64_t seed_offset; /* from the worker, for one run of several */

    int64_t timeout; /* seconds */
    int64_t memory;  /* bytes */
    int64_t disk;    /* bytes */
    int64_t processes;
};

enum {
    JOB_DEFAULT_PROCESSES = 256
};

/* Fails with "bad_packet". Either way, the caller clears `spec`. */
bool job_spec_parse(struct job_spec *spec, const json_t *job, GError **error);

void job_spec_clear(struct job_spec *spec);

/* Whether the upload is itself the image, with no binary or bundle beside it. */
static inline bool job_spec_is_lone_image(const struct job_spec *spec)
{
    return spec->root == JOB_ROOT_IMAGE && spec->root_bytes == 0;
}
