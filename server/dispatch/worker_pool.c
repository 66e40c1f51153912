#include "server/dispatch/worker_pool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "common/util/cleanup.h"
#include "common/util/log.h"
#include "server/dispatch/session.h"
#include "server/runtime/child.h"
#include "server/runtime/settings.h"
#include "server/runtime/shutdown.h"

enum {
    MIN_PAUSE_MILLISECONDS = 100,
    MAX_PAUSE_MILLISECONDS = 30000,
    STOP_SECONDS = 2,
    MAX_THREADS = 2048,
};

static atomic_int threads;

bool worker_pool_is_empty(void)
{
    return threads == 0;
}

static void start_thread(GThreadFunc function, int argument)
{
    threads++;
    g_thread_unref(g_thread_new("worker", function, GINT_TO_POINTER(argument)));
}

static void *leave(void)
{
    threads--;
    return NULL;
}

/* Returns whether the worker got as far as sending its hello packet. */
static bool run_local_worker(const char *name, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail(error, "internal", "%s", g_strerror(errno));
    auto_fd int ours = ends[0], theirs = ends[1];

    /* It gives up root itself, once it has opened files that its user may be unable to reach. */
    g_autofree char *program = g_build_filename(settings()->programs, "fetchline-worker", NULL);
    g_autofree char *fd = g_strdup_printf("%d", CHILD_FD);
    g_autofree char *cache = g_strdup_printf("--cache-mib=%d", settings()->worker_cache_mib);
    const char *argv[] = {
        program,          cache, "--fd", fd, "--name", name, geteuid() ? NULL : "--user",
        settings()->user, NULL};
    /* The worker gets none of the server's environment, which may hold the database's password. */
    const char *env[] = {"PATH=/usr/local/bin:/usr/bin:/bin", NULL};
    struct child worker;
    if (!child_start(&worker, &(struct child_plan){.argv = argv, .env = env, .fd = theirs}, error))
        return false;
    close_fd(&theirs);
    bool greeted = session_run(g_steal_fd(&ours));
    child_stop(&worker, SIGTERM, STOP_SECONDS);
    g_autofree char *end = child_describe_end(&worker);
    return greeted ||
           fail(error, "internal", "it ended with %s; try fetchline-worker --check", end);
}

static void *keep_local_worker(void *number)
{
    g_autofree char *name = g_strdup_printf("%s-%d", g_get_host_name(), GPOINTER_TO_INT(number));
    for (int pause = 0; shutdown_sleep(SHUTDOWN_DRAINING, pause);) {
        g_autoptr(GError) error = NULL;
        bool ran = run_local_worker(name, &error);
        if (!ran && !shutdown_reached(SHUTDOWN_DRAINING))
            log_error("cannot start the worker %s: %s", name, error->message);
        pause = CLAMP(ran ? 0 : 4 * pause, MIN_PAUSE_MILLISECONDS, MAX_PAUSE_MILLISECONDS);
    }
    return leave();
}

static void *serve_connected_worker(void *fd)
{
    session_run(GPOINTER_TO_INT(fd));
    return leave();
}

static void *accept_workers(void *data)
{
    auto_fd int listener = GPOINTER_TO_INT(data);
    while (shutdown_poll(SHUTDOWN_DRAINING, &(struct pollfd){.fd = listener, .events = POLLIN}, 1,
                         -1)) {
        int fd = threads < MAX_THREADS ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
        if (fd >= 0)
            start_thread(serve_connected_worker, fd);
        else
            shutdown_sleep(SHUTDOWN_DRAINING, MIN_PAUSE_MILLISECONDS);
    }
    unlink(settings()->worker_socket);
    return leave();
}

/* Removes the socket that a killed server left, and nothing else. */
static void remove_dead_socket(const struct sockaddr_un *address)
{
    struct stat status;
    auto_fd int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (lstat(address->sun_path, &status) == 0 && S_ISSOCK(status.st_mode) &&
        connect(probe, (const struct sockaddr *)address, sizeof *address) < 0 &&
        errno == ECONNREFUSED)
        unlink(address->sun_path);
}

static int listen_for_workers(const char *path, GError **error)
{
    /* Going through the folder's descriptor allows a path too long for a socket address. */
    g_autofree char *parent = g_path_get_dirname(path), *name = g_path_get_basename(path);
    auto_fd int folder = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
    auto_fd int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length =
        g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
    if (length >= sizeof address.sun_path) {
        errno = ENAMETOOLONG;
    } else if (folder >= 0) {
        remove_dead_socket(&address);
        if (bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
            chmod(address.sun_path, 0660) == 0 && listen(listener, SOMAXCONN) == 0)
            return g_steal_fd(&listener);
    }
    error_set(error, "internal", "cannot listen for workers at %s: %s", path, g_strerror(errno));
    return -1;
}

bool worker_pool_start(GError **error)
{
    int listener = listen_for_workers(settings()->worker_socket, error);
    if (listener < 0)
        return false;
    start_thread(accept_workers, listener);
    for (int number = 1; number <= settings()->workers; number++)
        start_thread(keep_local_worker, number);
    return true;
}
