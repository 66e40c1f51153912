/*
 * A run goes: put the root and the upload in place, hash its inputs, run `setup`, profile the
 * command, report.
 *
 * The program has the collector's user, and still cannot forge a result. As process 1 the collector
 * takes no signal from inside; not being dumpable closes its memory and descriptors under /proc;
 * and the channel is closed on exec. When the collector exits, the kernel kills all that is left.
 */
#include "collector/job/job.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "collector/job/resource_usage.h"
#include "collector/job/watchdog.h"
#include "collector/job/worker_pipe.h"
#include "collector/job/workspace.h"
#include "collector/measure/measure.h"
#include "common/protocol/sandbox.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"

static bool read_job(struct job_spec *spec, GError **error)
{
    auto_fd int fd = SANDBOX_FD_JOB;
    g_autoptr(FILE) file = fdopen(dup(fd), "r");
    g_autoptr(json_t) job = file ? json_loadf(file, 0, NULL) : NULL;
    if (!job)
        return fail(error, "internal", "cannot read the job's description");
    return job_spec_parse(spec, job, error);
}

static bool hash_inputs(const struct job_spec *spec, json_t *details, GError **error)
{
    if (!spec->inputs[0])
        return true;
    g_autofree char *hash = workspace_hash_inputs(spec, error);
    json_object_set_new(details, "inputs_hash", json_string(hash));
    return hash != NULL;
}

static bool unpack(const struct job_spec *spec, struct root *root, json_t *details, GError **error)
{
    auto_fd int upload = SANDBOX_FD_UPLOAD;
    auto_fd int archive = SANDBOX_FD_ROOT;
    if (spec->command || spec->root == JOB_ROOT_IMAGE)
        worker_pipe_send_progress("unpacking", NULL);
    return root_add_image(root, job_spec_is_lone_image(spec) ? upload : archive, spec, error) &&
           workspace_fill(upload, spec, error) && hash_inputs(spec, details, error) &&
           root_add_runtime(root, archive, spec, error);
}

/* Waits for `child`, and meanwhile reaps the orphans that fall to process 1. */
static int wait_for(pid_t child)
{
    int status = 0;
    for (pid_t ended = 0; ended >= 0 && ended != child;)
        ended = TEMP_FAILURE_RETRY(wait(&status));
    return status;
}

/* NULL for no words. A bare name means the bundle's program if there is one, as in `command`. */
static GStrv find_command(GStrv words)
{
    GStrv argv = words[0] ? g_strdupv(words) : NULL;
    if (argv && !strchr(argv[0], '/') && g_file_test(argv[0], G_FILE_TEST_IS_REGULAR)) {
        g_free(argv[0]);
        argv[0] = g_canonicalize_filename(words[0], NULL);
    }
    return argv;
}

static bool run_setup(const struct job_spec *spec, const struct root *root, GError **error)
{
    if (!spec->setup[0])
        return true;
    worker_pipe_send_progress("setup", NULL);

    g_auto(GStrv) argv = find_command(spec->setup);
    g_auto(GStrv) environment = workspace_environment(spec, root);
    g_autoptr(GError) problem = NULL;
    GPid child;
    if (!g_spawn_async(NULL, argv, environment,
                       G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                       &child, &problem))
        return fail(error, "setup_failed",
                    "`setup` could not start: %s. Name a program in the bundle or on the PATH; for "
                    "a line of shell, write sh -c 'LINE'.",
                    problem->message);
    if (!g_spawn_check_wait_status(wait_for(child), &problem))
        return fail(error, "setup_failed",
                    "`setup` failed, so nothing was profiled: %s. Its output is in the job's log.",
                    problem->message);
    return true;
}

static void on_progress(const json_t *snapshot, G_GNUC_UNUSED void *data)
{
    const char *stage = json_string_value(json_object_get(snapshot, "stage"));
    worker_pipe_send_progress(stage ? stage : "running", snapshot);
}

static bool run_command(const struct job_spec *spec, struct root *root, struct run_outcome *outcome,
                        GError **error)
{
    struct options options;
    if (!options_parse(&options, spec->options, error))
        return false;
    g_auto(GStrv) environment = workspace_environment(spec, root);
    g_auto(GStrv) argv = workspace_find_command(spec, root, environment, error);
    if (!argv)
        return false;
    root->program = realpath(argv[0], NULL);
    g_auto(GStrv) load = find_command(spec->load), warmup = find_command(spec->warmup);

    worker_pipe_send_progress(load ? "starting" : "running", NULL);
    struct run_request request = {
        .options = &options,
        .argv = argv,
        .envp = environment,
        .layout_plan = spec->layout_plan,
        .load = load,
        .warmup = warmup,
        .origins = {root_is_own() ? root_origin_of : NULL, root},
        .sealed = !spec->setup[0] && !load,
        .seed_offset = spec->seed_offset,
        .progress = on_progress,
    };
    if (!run_profile(&request, outcome, error))
        return false;
    if (outcome->failure)
        g_propagate_error(error, g_steal_pointer(&outcome->failure));
    return !*error;
}

int job_main(void)
{
    if (getpid() != 1 || fcntl(SANDBOX_FD_CHANNEL, F_SETFD, FD_CLOEXEC) < 0 ||
        prctl(PR_SET_DUMPABLE, 0) < 0) {
        g_printerr("fetchline-collect: --job is for the sandbox of fetchline-worker\n");
        return 2;
    }

    static struct job_spec spec;
    static struct root root;
    GError *failure = NULL;
    if (!root_check_seal(&failure) || !read_job(&spec, &failure) || !resource_usage_open(&failure))
        worker_pipe_finish(failure, NULL);
    watchdog_start(&spec);

    json_t *details = json_object();
    struct run_outcome outcome = {0};
    if (unpack(&spec, &root, details, &failure) && run_setup(&spec, &root, &failure))
        run_command(&spec, &root, &outcome, &failure);

    /* A broken limit is the cause of whatever else went wrong. */
    GError *limit = NULL;
    if (!watchdog_check_ended(&spec, &limit))
        worker_pipe_finish(limit, details);
    if (root.needs_own)
        json_object_set_new(details, "needs_own_root", json_true());
    if (!failure)
        worker_pipe_send_profile(outcome.profile);
    json_object_set_new(details, "symbolize", json_real(outcome.symbolize_seconds));
    worker_pipe_finish(failure, details);
}
