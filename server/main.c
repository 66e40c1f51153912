/* Starts the parts in order, waits for a signal, and stops them in the reverse order. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <sodium.h>
#include <sys/file.h>
#include <sys/resource.h>

#include "common/util/log.h"
#include "server/api/routes.h"
#include "server/dispatch/expiry.h"
#include "server/dispatch/upkeep.h"
#include "server/dispatch/worker_pool.h"
#include "server/gate/judging.h"
#include "server/http/clients.h"
#include "server/http/daemon.h"
#include "server/runtime/settings.h"
#include "server/runtime/shutdown.h"
#include "server/store/cluster.h"
#include "server/store/job_events.h"
#include "server/store/objects.h"
#include "server/store/queue.h"
#include "server/store/restore.h"
#include "server/store/schema.h"
#include "server/store/tokens.h"
#include "server/store/workers.h"

enum {
    PRIVATE_DATABASE_SECONDS = 300, /* it may have to recover from a crash */
    SHARED_DATABASE_SECONDS = 10,
    EXIT_USAGE = 2,
};

static sigset_t stop_signals;

static void prepare_process(void)
{
    g_set_prgname("fetchline-server");
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop_signals, NULL);

    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    /* Left alone, this threshold rises, and each thread's arena keeps its largest buffers. */
    mallopt(M_MMAP_THRESHOLD, 256 << 10);

    json_object_seed(0);
    shutdown_init();
}

static bool signaled_within(int milliseconds)
{
    return sigtimedwait(&stop_signals, NULL,
                        &(struct timespec){.tv_nsec = milliseconds * 1000000L}) > 0;
}

/* The lock lasts as long as the process. */
static bool take_data_directory(GError **error)
{
    const char *path = settings()->data;
    int fd = g_mkdir_with_parents(path, 0700) == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return fail(error, "internal", "cannot use %s: %s", path, g_strerror(errno));
    if (flock(fd, LOCK_EX | LOCK_NB) < 0)
        return fail(error, "internal", "another fetchline-server is using %s: stop it first", path);
    return true;
}

static bool await_database(GError **error)
{
    int seconds = settings()->database ? SHARED_DATABASE_SECONDS : PRIVATE_DATABASE_SECONDS;
    int64_t deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    for (int pause = 10; g_get_monotonic_time() < deadline; pause = MIN(pause + 10, 250)) {
        if ((settings()->database || cluster_is_ready()) && db_ping(NULL))
            return true;
        if (signaled_within(pause))
            break;
    }
    return db_ping(error);
}

static bool open_store(GError **error)
{
    const struct settings *chosen = settings();
    g_autofree char *url = chosen->database ? g_strdup(chosen->database) : cluster_start(error);
    if (!url)
        return false;
    db_open(url, chosen->database_connections);
    g_autofree char *token_path = g_build_filename(chosen->data, "admin.token", NULL);
    allow_long_statements();
    return await_database(error) && schema_check_encoding(error) &&
           (!chosen->restore || restore_backup(chosen->restore, error)) && schema_migrate(error) &&
           token_install_admin(token_path, chosen->origin, error) &&
           queue_recover(chosen->origin, error) && workers_prune(chosen->origin, error);
}

/* A second signal cuts it short. */
static void drain(void)
{
    log_info("stopping: running jobs have %d seconds to end", settings()->drain);
    shutdown_enter(SHUTDOWN_DRAINING);
    int64_t deadline = g_get_monotonic_time() + settings()->drain * G_TIME_SPAN_SECOND;
    while (!worker_pool_is_empty() && g_get_monotonic_time() < deadline && !signaled_within(20))
        clients_sweep();
}

static bool serve(GError **error)
{
    GThread *threads[] = {
        g_thread_new("events", job_events_receive, NULL),
        g_thread_new("leases", expiry_watch_leases, NULL),
        g_thread_new("judging", judging_keep_up, NULL),
        g_thread_new("sweep", expiry_sweep, NULL),
        g_thread_new("upkeep", upkeep_run, NULL),
    };
    bool started = worker_pool_start(error) && daemon_start(&api_router, error);
    if (started) {
        while (!signaled_within(500))
            clients_sweep();
        drain();
    }
    shutdown_enter(SHUTDOWN_RECALLING);
    while (!worker_pool_is_empty())
        g_usleep(20 * G_TIME_SPAN_MILLISECOND);
    shutdown_enter(SHUTDOWN_CLOSING);
    daemon_stop();
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    return started;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    prepare_process();
    g_autoptr(GError) error = NULL;
    if (!settings_parse(argv, &error)) {
        g_printerr("fetchline-server: %s\nTry --help.\n", error->message);
        return EXIT_USAGE;
    }
    bool served = (sodium_init() >= 0 || fail(&error, "internal", "libsodium cannot start")) &&
                  take_data_directory(&error) && daemon_bind(&error) && open_store(&error) &&
                  objects_start(&error) && serve(&error);
    shutdown_enter(SHUTDOWN_STOPPED);
    db_close();
    cluster_join();
    if (!served) {
        log_error("%s", error->message);
        return g_str_equal(error_code(error), "bad_flag") ? EXIT_USAGE : EXIT_FAILURE;
    }
    log_info("stopped");
    return EXIT_SUCCESS;
}
