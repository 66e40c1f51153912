#include "worker/host.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/error.h"

static char *find_prefix(GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    return self ? g_canonicalize_filename("../..", self) : NULL;
}

static bool leave_root(const char *user, GError **error)
{
    if (getuid() != 0 && geteuid() != 0)
        return true;
    const struct passwd *account = getpwnam(user);
    if (!account)
        return fail(error, "internal", "there is no user \"%s\". Choose another with --user.",
                    user);
    uid_t uid = account->pw_uid;
    gid_t gid = account->pw_gid;
    if (uid == 0)
        return fail(error, "internal", "jobs never run as root. Choose another user with --user.");
    if (initgroups(user, gid) < 0 || setresgid(gid, gid, gid) < 0 || setresuid(uid, uid, uid) < 0)
        return fail(error, "internal", "cannot become the user \"%s\": %s", user,
                    g_strerror(errno));
    return true;
}

bool host_prepare(struct host *host, const char *user, GError **error)
{
    g_autofree char *prefix = find_prefix(error);
    if (!prefix || !(host->policy = policy_open(prefix, error)) || !leave_root(user, error))
        return false;
    umask(022); /* jobs inherit it */
    host->cgroup = cgroup_adopt(&host->no_cgroup);

    host->bubblewrap = g_find_program_in_path("bwrap");
    return host->bubblewrap ||
           fail(error, "internal", "bwrap is not on the PATH. Install the package bubblewrap.");
}

void host_clear(struct host *host)
{
    g_clear_pointer(&host->policy, policy_free);
    g_clear_pointer(&host->bubblewrap, g_free);
    g_clear_pointer(&host->cgroup, cgroup_free);
    g_clear_error(&host->no_cgroup);
    g_clear_pointer(&host->cache, cache_free);
}

GStrv host_limits(const struct host *host)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_add_many(names, "namespaces", "seccomp", "rlimits", "tmpfs", "watchdog", NULL);
    if (host->cgroup)
        g_strv_builder_add(names, "cgroup");
    if (host->cgroup && host->cgroup->memory)
        g_strv_builder_add(names, "cgroup.memory");
    if (host->cgroup && host->cgroup->pids)
        g_strv_builder_add(names, "cgroup.pids");
    return g_strv_builder_end(names);
}
