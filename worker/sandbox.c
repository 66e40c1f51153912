#include "worker/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "common/protocol/job_error.h"
#include "common/protocol/sandbox.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"

enum {
    READ_BYTES = 64 << 10,
    COMPLAINT_BYTES = 1024,
    FD_OPTIONS = SANDBOX_FD_COUNT,
    EXIT_BY_SIGNAL = 128, /* bubblewrap adds the signal's number, as a shell does */
};

/* A sandbox has ended once bubblewrap has exited and both the output and the channel are at EOF. */
struct sandbox {
    uv_process_t process;
    uv_pipe_t output;
    struct packet_pipe *channel;
    int open_handles;
    bool running;

    const struct host *host;
    const struct job_spec *spec;
    const struct sandbox_events *events;
    void *data;

    GError *failure;
    int exit_status;
    bool collector_spoke;
    GString *complaint; /* the output until then, which is bubblewrap's or the loader's */
    char read_buffer[READ_BYTES];
};

static void explain_exit(struct sandbox *sandbox)
{
    const struct cgroup *cgroup = sandbox->host->cgroup;
    if (cgroup && cgroup_ran_out_of_memory(cgroup))
        job_error_memory_limit(sandbox->spec, &sandbox->failure);
    else if (sandbox->exit_status > EXIT_BY_SIGNAL)
        error_set(
            &sandbox->failure, "internal",
            "The collector was ended by a signal (%s). Tell the operator if it happens again.",
            g_strsignal(sandbox->exit_status - EXIT_BY_SIGNAL));
    else if (sandbox->collector_spoke)
        error_set(&sandbox->failure, "internal", "The collector exited with status %d.",
                  sandbox->exit_status);
    else
        error_set(&sandbox->failure, "internal", "The sandbox cannot be built: %s",
                  g_strchomp(sandbox->complaint->str));
}

static void end_if_quiet(struct sandbox *sandbox)
{
    if (sandbox->open_handles > 0 || sandbox->channel)
        return;
    if (!sandbox->failure && sandbox->exit_status != 0)
        explain_exit(sandbox);
    if (sandbox->host->cgroup)
        cgroup_remove(sandbox->host->cgroup);
    sandbox->events->ended(sandbox->failure, sandbox->data);
    g_clear_error(&sandbox->failure);
    g_string_free(sandbox->complaint, TRUE);
    g_free(sandbox);
}

static void on_closed(uv_handle_t *handle)
{
    struct sandbox *sandbox = handle->data;
    sandbox->open_handles--;
    end_if_quiet(sandbox);
}

static void on_process_exit(uv_process_t *process, int64_t status, int signal)
{
    struct sandbox *sandbox = process->data;
    sandbox->running = false;
    sandbox->exit_status = signal ? EXIT_BY_SIGNAL + signal : status;
    uv_close((uv_handle_t *)process, on_closed);
}

static void on_allocate(uv_handle_t *handle, G_GNUC_UNUSED size_t suggested, uv_buf_t *buffer)
{
    struct sandbox *sandbox = handle->data;
    *buffer = uv_buf_init(sandbox->read_buffer, sizeof sandbox->read_buffer);
}

static void on_output(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer)
{
    struct sandbox *sandbox = stream->data;
    if (length < 0) {
        uv_close((uv_handle_t *)stream, on_closed);
        return;
    }
    if (!sandbox->collector_spoke)
        g_string_append_len(sandbox->complaint, buffer->base,
                            MIN((size_t)length, COMPLAINT_BYTES - sandbox->complaint->len));
    sandbox->events->output(buffer->base, length, sandbox->data);
}

static void on_packet(const struct packet *packet, void *data)
{
    struct sandbox *sandbox = data;
    sandbox->collector_spoke = true;
    sandbox->events->packet(packet, sandbox->data);
}

static void on_channel_ended(const GError *error, void *data)
{
    struct sandbox *sandbox = data;
    if (error)
        sandbox_reject(sandbox, "bytes that are not a valid packet");
    g_clear_pointer(&sandbox->channel, packet_pipe_close);
    end_if_quiet(sandbox);
}

/* The two ends of each connection to bubblewrap: ours, then its. */
struct connections {
    int output[2]; /* a real pipe: a socket could not be opened again as /dev/stdout */
    int channel[2];
    int options[2];
};

static void close_connections(struct connections *ends)
{
    for (int side = 0; side < 2; side++) {
        close_fd(&ends->output[side]);
        close_fd(&ends->channel[side]);
        close_fd(&ends->options[side]);
    }
}

static bool connect_ends(struct connections *ends, GError **error)
{
    return (pipe2(ends->output, O_CLOEXEC) == 0 &&
            socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends->channel) == 0 &&
            socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends->options) == 0) ||
           fail(error, "internal", "The worker cannot make a pipe: %s", g_strerror(errno));
}

static GArray *list_descriptors(const struct sandbox_request *request,
                                const struct connections *ends)
{
    const int fds[] = {
        [STDIN_FILENO] = request->input,         [STDOUT_FILENO] = ends->output[1],
        [STDERR_FILENO] = ends->output[1],       [SANDBOX_FD_CHANNEL] = ends->channel[1],
        [SANDBOX_FD_JOB] = request->description, [SANDBOX_FD_UPLOAD] = request->upload,
        [SANDBOX_FD_ROOT] = request->root,       [FD_OPTIONS] = ends->options[1],
    };
    lseek(request->input, 0, SEEK_SET);
    lseek(request->description, 0, SEEK_SET);
    lseek(request->upload, 0, SEEK_SET);
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(int)), fds, G_N_ELEMENTS(fds));
}

static bool spawn(struct sandbox *sandbox, uv_loop_t *loop, const char *argument, GArray *fds)
{
    g_autofree char *options_fd = g_strdup_printf("%d", FD_OPTIONS);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "bwrap", "--args", options_fd, "--", NULL);
    policy_add_command(words, sandbox->spec, argument);
    g_auto(GStrv) argv = g_strv_builder_end(words);

    g_autofree uv_stdio_container_t *stdio = g_new(uv_stdio_container_t, fds->len);
    for (size_t i = 0; i < fds->len; i++)
        stdio[i] = (uv_stdio_container_t){UV_INHERIT_FD, {.fd = g_array_index(fds, int, i)}};

    char *no_environment[] = {NULL}; /* bubblewrap's own is readable from inside */
    uv_process_options_t options = {
        .exit_cb = on_process_exit,
        .file = sandbox->host->bubblewrap,
        .args = argv,
        .env = no_environment,
        .cwd = "/",
        .flags = UV_PROCESS_DETACHED, /* a process group to kill, apart from the terminal's */
        .stdio_count = fds->len,
        .stdio = stdio,
    };
    int status = uv_spawn(loop, &sandbox->process, &options);
    sandbox->process.data = sandbox;
    sandbox->open_handles++;
    sandbox->running = status == 0;
    if (sandbox->running)
        return true;
    uv_close((uv_handle_t *)&sandbox->process, on_closed);
    return fail(&sandbox->failure, "internal", "The worker cannot start %s: %s", options.file,
                uv_strerror(status));
}

/* When the host runs out of memory, the kernel should kill a job and not the database. */
static void offer_to_oom_killer(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/oom_score_adj", pid);
    g_autoptr(FILE) score = fopen(path, "we");
    if (score)
        fputs("1000", score);
}

/* Bubblewrap waits for its options, so it is in its cgroup before it has any child. */
static void release(struct sandbox *sandbox, int fd, const GByteArray *options)
{
    GError *error = NULL;
    const struct cgroup *cgroup = sandbox->host->cgroup;
    offer_to_oom_killer(sandbox->process.pid);
    if (cgroup && !cgroup_enter(cgroup, sandbox->process.pid, policy_hard_memory(sandbox->spec),
                                policy_hard_tasks(sandbox->spec), &error)) {
        sandbox_stop(sandbox, error);
    } else if (write(fd, options->data, options->len) != (ssize_t)options->len) {
        error_set(&error, "internal", "The worker cannot give bubblewrap its options.");
        sandbox_stop(sandbox, error);
    }
}

static bool launch(struct sandbox *sandbox, uv_loop_t *loop, const struct sandbox_request *request)
{
    static const struct packet_pipe_events channel_events = {on_packet, NULL, on_channel_ended};
    __attribute__((cleanup(close_connections))) struct connections ends = {
        {-1, -1}, {-1, -1}, {-1, -1}};
    if (!connect_ends(&ends, &sandbox->failure))
        return false;

    g_autoptr(GArray) fds = list_descriptors(request, &ends);
    g_autoptr(GByteArray) options =
        policy_options(sandbox->host->policy, sandbox->spec, request->own_root, fds);
    if (!spawn(sandbox, loop, request->argument, fds))
        return false;
    release(sandbox, ends.options[0], options);

    sandbox->channel =
        packet_pipe_open(loop, g_steal_fd(&ends.channel[0]), &channel_events, sandbox);
    uv_pipe_open(&sandbox->output, g_steal_fd(&ends.output[0]));
    uv_read_start((uv_stream_t *)&sandbox->output, on_allocate, on_output);
    return true;
}

struct sandbox *sandbox_start(uv_loop_t *loop, const struct host *host,
                              const struct sandbox_request *request,
                              const struct sandbox_events *events, void *data)
{
    struct sandbox *sandbox = g_new0(struct sandbox, 1);
    sandbox->host = host;
    sandbox->spec = request->spec;
    sandbox->events = events;
    sandbox->data = data;
    sandbox->complaint = g_string_new(NULL);
    uv_pipe_init(loop, &sandbox->output, false);
    sandbox->output.data = sandbox;
    sandbox->open_handles = 1;
    if (!launch(sandbox, loop, request))
        uv_close((uv_handle_t *)&sandbox->output, on_closed);
    return sandbox;
}

void sandbox_stop(struct sandbox *sandbox, GError *reason)
{
    if (sandbox->failure)
        g_error_free(reason);
    else
        sandbox->failure = reason;
    /*
     * Process 1 dies with bubblewrap. If it has not set that up yet, its watchdog ends it when
     * it sees that the channel is closed.
     */
    if (sandbox->running)
        kill(-sandbox->process.pid, SIGKILL);
    if (sandbox->open_handles > 0)
        g_clear_pointer(&sandbox->channel, packet_pipe_close);
}

void sandbox_reject(struct sandbox *sandbox, const char *what)
{
    GError *reason = NULL;
    error_set(&reason, "bad_result",
              "The collector in the sandbox sent %s. Check that the program does not write over "
              "memory that is not its own.",
              what);
    sandbox_stop(sandbox, reason);
}
