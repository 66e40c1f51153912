/* fetchline-worker: takes jobs from a server, and runs each in a sandbox. */
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/util/error.h"
#include "common/util/log.h"
#include "worker/check.h"
#include "worker/serve.h"

enum {
    EXIT_USAGE = 2,
    MOST_PROCESSES = 65536,
    DEFAULT_CACHE_MIB = 1024,
    MOST_CACHE_MIB = 1 << 20,
};

struct arguments {
    char *socket;
    int fd;
    char *name;
    char *user;
    int max_processes;
    int cache_mib;
    char *cache_folder;
    char *max_isa_name;
    enum isa max_isa;
    gboolean check;
    gboolean version;
};

static bool check_arguments(const struct arguments *given, GError **error)
{
    if ((given->socket != NULL) + (given->fd != -1) + given->check + given->version != 1)
        return fail(error, "usage", "give exactly one of --socket, --fd and --check");
    if (given->socket && !given->socket[0])
        return fail(error, "usage", "the path of --socket is empty");
    if (given->fd != -1 && (given->fd <= STDERR_FILENO || fcntl(given->fd, F_GETFD) < 0))
        return fail(error, "usage", "--fd %d is not an open descriptor above 2", given->fd);
    if (given->max_processes < 1 || given->max_processes > MOST_PROCESSES)
        return fail(error, "usage", "--max-processes must be from 1 to %d", MOST_PROCESSES);
    if (given->cache_mib < 0 || given->cache_mib > MOST_CACHE_MIB)
        return fail(error, "usage", "--cache-mib must be from 0 to %d", MOST_CACHE_MIB);
    return true;
}

static bool parse_arguments(struct arguments *given, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"socket", 0, 0, G_OPTION_ARG_FILENAME, &given->socket,
         "Take jobs from the server that listens at PATH", "PATH"},
        {"fd", 0, 0, G_OPTION_ARG_INT, &given->fd,
         "Take jobs from an inherited connection, until it ends", "NUMBER"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &given->check,
         "Say whether this host can run jobs, and which limits are in force", NULL},
        {"user", 0, 0, G_OPTION_ARG_FILENAME, &given->user,
         "When started as root, become USER (default nobody)", "USER"},
        {"name", 0, 0, G_OPTION_ARG_FILENAME, &given->name,
         "The worker's name, as the server lists it (default HOST:PID)", "NAME"},
        {"max-processes", 0, 0, G_OPTION_ARG_INT, &given->max_processes,
         "Limit a job to N processes and 8 times as many threads (default 256)", "N"},
        {"max-isa", 0, 0, G_OPTION_ARG_FILENAME, &given->max_isa_name,
         "Offer no instruction set beyond x86-64-v3 or x86-64-v4 (default: all)", "LEVEL"},
        {"cache-mib", 0, 0, G_OPTION_ARG_INT, &given->cache_mib,
         "Keep up to N MiB of jobs' files for later jobs, or none with 0 (default 1024)", "N"},
        {"cache-folder", 0, 0, G_OPTION_ARG_FILENAME, &given->cache_folder,
         "Keep them on this folder's file system (default /var/tmp)", "FOLDER"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &given->version, "Print the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "Runs a Fetchline server's jobs, each in a sandbox.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (argc > 1)
        return fail(error, "usage", "unexpected argument \"%s\"", argv[1]);
    if (given->max_isa_name && !isa_read(given->max_isa_name, &given->max_isa))
        return fail(error, "usage", "--max-isa must be %s or %s", isa_names[ISA_V3],
                    isa_names[ISA_V4]);
    return check_arguments(given, error);
}

/* Closes the other inherited descriptors, which would otherwise leak into every sandbox. */
static int keep_only_connection(int fd)
{
    int next = STDERR_FILENO + 1;
    int kept = -1;
    if (fd >= 0) {
        kept = dup2(fd, next++);
        fcntl(kept, F_SETFD, FD_CLOEXEC);
    }
    closefrom(next);
    return kept;
}

/* A worker that has no cache still runs every job. */
static struct cache *open_cache(const struct arguments *given)
{
    if (given->cache_mib == 0)
        return NULL;
    g_autoptr(GError) error = NULL;
    struct cache *cache = cache_open(given->cache_folder ? given->cache_folder : "/var/tmp",
                                     (int64_t)given->cache_mib << 20, &error);
    if (!cache)
        log_warning("working without a cache: %s. Give --cache-folder, or --cache-mib 0.",
                    error->message);
    return cache;
}

static bool work(struct host *host, const struct arguments *given, int fd, GError **error)
{
    if (!check_sandbox(host, error))
        return false;
    host->cache = open_cache(given);
    g_auto(GStrv) limits = host_limits(host);
    g_autofree char *names = g_strjoinv(" ", limits);
    log_info("ready; limits in force: %s", names);
    g_autofree char *default_name = g_strdup_printf("%s:%d", g_get_host_name(), getpid());
    return serve(host, given->name ? given->name : default_name, given->socket, fd, error);
}

static int run(const struct arguments *given)
{
    int fd = keep_only_connection(given->fd);
    signal(SIGPIPE, SIG_IGN);

    g_autoptr(GError) error = NULL;
    __attribute__((cleanup(host_clear))) struct host host = {.max_processes = given->max_processes,
                                                             .max_isa = given->max_isa};
    bool prepared = host_prepare(&host, given->user ? given->user : "nobody", &error);
    if (given->check)
        return check_report(&host, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (prepared && work(&host, given, fd, &error))
        return EXIT_SUCCESS;
    log_error("cannot run jobs: %s", error->message);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_set_prgname("fetchline-worker");
    static struct arguments given = {.fd = -1,
                                     .max_processes = JOB_DEFAULT_PROCESSES,
                                     .cache_mib = DEFAULT_CACHE_MIB,
                                     .max_isa = ISAS};
    g_autoptr(GError) error = NULL;
    if (!parse_arguments(&given, argc, argv, &error)) {
        g_printerr("fetchline-worker: %s. See --help.\n", error->message);
        return EXIT_USAGE;
    }
    if (given.version) {
        g_print("fetchline-worker " FETCHLINE_VERSION "\n");
        return EXIT_SUCCESS;
    }
    return run(&given);
}
