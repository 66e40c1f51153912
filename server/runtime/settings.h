/* What the operator chose on the command line. Fixed before the first thread starts. */
#pragma once

#include <stdint.h>

#include "common/util/error.h"

enum {
    KEEP_FOREVER = INT32_MAX,
};

struct settings {
    char *data;     /* absolute */
    char *origin;   /* "HOST:DATA", which tells this server from the others on its database */
    char *programs; /* the folder that holds this program */
    char *listen;
    char *url;      /* how users reach the service, or NULL to take it from each request */
    char *database; /* NULL for a private cluster */
    char *restore;
    char *user;
    char *worker_socket;
    char *tls_certificate;
    char *tls_key;
    int workers;
    int worker_cache_mib;
    gboolean public_read;

    int64_t max_upload; /* bytes */
    int64_t max_reply_memory;
    int64_t max_unsent;
    int64_t max_memory;
    int64_t max_disk;
    int max_timeout; /* seconds */
    int max_queued;
    int max_connections;
    int max_waiters;
    int database_connections;
    int database_timeout; /* seconds */
    int client_timeout;
    int lease;
    int worker_wait;
    int drain;
    int reply_wait;
    int keep_uploads;  /* days */
    int keep_profiles; /* days, or KEEP_FOREVER */
    int keep_branch_profiles;

    int64_t max_database; /* bytes, or 0 */
    char *object_store;   /* its URL, or NULL */
    char *object_region, *object_key, *object_secret;
    char *object_token; /* NULL unless the key is a temporary one */
    gboolean leave_object_store;
    int keep_objects; /* hours */
};

const struct settings *settings(void);

/* Exits after --help and --version. */
bool settings_parse(char **argv, GError **error);
