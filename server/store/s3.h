/*
 * Requests to the S3-compatible store that --object-store names, signed by libcurl. Keys are
 * relative to that URL, and need no escaping. Each request is tried three times.
 *
 * Failures are "object_store_failed", whose message may be shown to users.
 */
#pragma once

#include "common/util/error.h"

enum {
    S3_AT_ONCE = 16
};

struct s3_request {
    const char *method; /* GET, PUT or DELETE */
    char *key;
    GBytes *body;  /* for a PUT */
    GBytes *reply; /* set by a GET, unless there is no such key */
};

/* An array of struct s3_request, which owns their members. */
GArray *s3_requests_new(void);
void s3_requests_add(GArray *requests, const char *method, char *key, GBytes *body);

/* Call it once, before the others. */
bool s3_start(GError **error);

/* Sends S3_AT_ONCE at a time. */
bool s3_send(GArray *requests, GError **error);

/* Closes the connections that this thread has kept. */
void s3_disconnect(void);

/* For an answer that no S3 store would give. It is false. */
bool s3_fail_not_s3(GError **error);

/* The next page of names in a folder, in order, from after `after`. It is empty at the end. */
GPtrArray *s3_list(const char *folder, const char *after, GError **error);
