/*
 * PostgreSQL reaches its folder through a descriptor, as /proc/self/fd/N. So its user needs no
 * right to the folders above, and the socket's path is short however deep the data directory lies.
 * The cluster has no TCP port, and the folder's mode is its only access control.
 */
#include "server/store/cluster.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <sys/stat.h>

#include "common/util/cleanup.h"
#include "common/util/log.h"
#include "server/runtime/child.h"
#include "server/runtime/settings.h"
#include "server/runtime/shutdown.h"
#include "server/store/disk.h"

#define FOLDER "/proc/self/fd/3"
G_STATIC_ASSERT(CHILD_FD == 3);

enum {
    CHECK_MILLISECONDS = 200,
    MAX_PAUSE_MILLISECONDS = 3000,
    STOP_SECONDS = 60,
};

static const char *const environment[] = {"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC", NULL};
static struct child_plan plan = {.env = environment, .quiet = true};
static GThread *keeper;
static char *postgres_program;

static bool choose_user(GError **error)
{
    if (geteuid() != 0)
        return true;
    const struct passwd *user = getpwnam(settings()->user);
    if (!user || user->pw_uid == 0)
        return fail(error, "bad_flag", "--user must name a user other than root, not \"%s\"",
                    settings()->user);
    plan.uid = user->pw_uid;
    plan.gid = user->pw_gid;
    return true;
}

static bool open_folder(GError **error)
{
    g_autofree char *path = g_build_filename(settings()->data, "postgres", NULL);
    bool made = mkdir(path, 0700) == 0;
    plan.fd = made || errno == EEXIST ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    struct stat status;
    if (plan.fd < 0 || (made && plan.uid && fchown(plan.fd, plan.uid, plan.gid) < 0) ||
        fstat(plan.fd, &status) < 0)
        return fail(error, "internal", "cannot use %s: %s", path, g_strerror(errno));
    if (status.st_uid != (plan.uid ? plan.uid : geteuid()))
        return fail(error, "internal",
                    "%s belongs to uid %d: run as that user, or name it in --user", path,
                    (int)status.st_uid);
    return true;
}

/* The rename leaves either a whole cluster or none, whenever the server is killed. */
static bool create_cluster(GError **error)
{
    if (faccessat(plan.fd, "cluster", F_OK, 0) == 0)
        return true;
    log_info("creating a database in %s/postgres", settings()->data);
    struct child_plan step = plan;
    step.argv = (const char *[]){"/bin/rm", "-rf", FOLDER "/new", NULL};
    if (!child_run(&step, error))
        return false;
    step.argv = (const char *[]){POSTGRES_BIN "/initdb",
                                 "--pgdata=" FOLDER "/new",
                                 "--username=fetchline",
                                 "--auth=trust",
                                 "--encoding=UTF8",
                                 "--locale=C",
                                 "--no-sync",
                                 NULL};
    if (!child_run(&step, error))
        return false;
    /* One syncfs() is far quicker than the thousand fsync() calls that initdb would make. */
    if (syncfs(plan.fd) < 0 || renameat(plan.fd, "new", plan.fd, "cluster") < 0 ||
        fsync(plan.fd) < 0)
        return fail(error, "internal", "cannot finish the new database: %s", g_strerror(errno));
    return true;
}

/* Only the major version that made a cluster can open it. An upgrade of Debian keeps the old one.
 */
static bool find_postgres(GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/cluster/PG_VERSION", plan.fd);
    g_autofree char *major = NULL;
    if (!g_file_get_contents(path, &major, NULL, NULL) ||
        !g_ascii_string_to_unsigned(g_strchomp(major), 10, 1, G_MAXINT, NULL, NULL))
        return fail(error, "internal", "%s/postgres/cluster/PG_VERSION is missing or damaged",
                    settings()->data);
    postgres_program = strcmp(major, POSTGRES_MAJOR) == 0
                           ? g_strdup(POSTGRES_BIN "/postgres")
                           : g_strdup_printf("/usr/lib/postgresql/%s/bin/postgres", major);
    return access(postgres_program, X_OK) == 0 ||
           fail(error, "internal",
                "the database in %s/postgres needs PostgreSQL %s, and there is no %s. Install that "
                "version, or make a backup where it is installed, and start with --restore and a "
                "new --data folder.",
                settings()->data, major, postgres_program);
}

static void run_postgres(void)
{
    disk_tend();
    g_autofree char *wal_limit =
        g_strdup_printf("--max_wal_size=%dMB", (int)(disk_wal_limit() >> 20));
    struct child_plan step = plan;
    step.argv = (const char *[]){postgres_program,
                                 ("-D" FOLDER "/cluster"),
                                 ("--unix_socket_directories=" FOLDER),
                                 "--listen_addresses=",
                                 wal_limit,
                                 "--log_checkpoints=off",
                                 "--log_min_messages=fatal",
                                 "--log_min_error_statement=panic",
                                 "--log_line_prefix=%m postgres ",
                                 NULL};
    struct child postgres;
    g_autoptr(GError) error = NULL;
    if (!child_start(&postgres, &step, &error)) {
        log_error("%s", error->message);
        return;
    }
    while (shutdown_sleep(SHUTDOWN_STOPPED, CHECK_MILLISECONDS)) {
        disk_tend();
        if (child_has_ended(&postgres)) {
            g_autofree char *end = child_describe_end(&postgres);
            log_warning("PostgreSQL ended with %s; starting it again", end);
            return;
        }
    }
    child_stop(&postgres, SIGINT, STOP_SECONDS);
}

/* A start fails until the processes of the one before have gone, or while the disk is full. */
static void *keep_running(void *data G_GNUC_UNUSED)
{
    int pause = 0;
    while (shutdown_sleep(SHUTDOWN_STOPPED, pause)) {
        int64_t started = g_get_monotonic_time();
        run_postgres();
        bool ran_well = g_get_monotonic_time() - started > G_TIME_SPAN_SECOND;
        pause = ran_well ? 0 : MIN(pause + CHECK_MILLISECONDS, MAX_PAUSE_MILLISECONDS);
    }
    return NULL;
}

char *cluster_start(GError **error)
{
    if (!choose_user(error) || !open_folder(error) || !create_cluster(error) ||
        !find_postgres(error))
        return NULL;
    disk_watch(plan.fd);
    keeper = g_thread_new("postgres", keep_running, NULL);
    return g_strdup_printf("host=/proc/%d/fd/%d port=5432 user=fetchline dbname=postgres",
                           (int)getpid(), plan.fd);
}

bool cluster_is_ready(void)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/cluster/postmaster.pid", plan.fd);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "\nready");
}

void cluster_join(void)
{
    g_clear_pointer(&keeper, g_thread_join);
}
