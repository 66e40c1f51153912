/* What this machine gives a worker to build sandboxes with. */
#pragma once

#include "common/profile/isa.h"
#include "worker/cache.h"
#include "worker/cgroup.h"
#include "worker/policy.h"

struct host {
    struct policy *policy;
    char *bubblewrap;      /* its path */
    struct cgroup *cgroup; /* NULL where none is delegated */
    GError *no_cgroup;     /* why `cgroup` is NULL */
    struct cache *cache;   /* may be NULL */
    int64_t max_processes;
    enum isa max_isa; /* the most that it offers, or ISAS for all that it has */
};

/*
 * Opens the installed files. If running as root, it then becomes `user` permanently, because a
 * sandbox that root starts still has root's access to the host. The caller clears `host`, even
 * after a failure.
 */
bool host_prepare(struct host *host, const char *user, GError **error);

void host_clear(struct host *host);

/* The names of the limits in force, as docs/sandbox.md lists them. */
GStrv host_limits(const struct host *host);
