#include "collector/run/client.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/util/cleanup.h"
#include "common/util/error.h"

enum {
    PIPE_BYTES = 1 << 16,
    TAIL_BYTES = 2000, /* a job's error holds 4,096 */
    TAIL_LINES = 12,
};

struct client {
    const char *field;
    pid_t pid;
    int output;
    GString *tail;
    bool ended;
    int wait_status;
};

static void prepare_child(G_GNUC_UNUSED void *data)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(STDOUT_FILENO, STDERR_FILENO);
}

struct client *client_start(const char *field, char *const *argv, char *const *envp, GError **error)
{
    struct client client = {.field = field};
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async_with_pipes(NULL, (char **)argv, (char **)envp,
                                  G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_DO_NOT_REAP_CHILD,
                                  prepare_child, NULL, &client.pid, NULL, &client.output, NULL,
                                  &cause)) {
        g_autofree char *code = g_strconcat(field, "_failed", NULL);
        error_set(error, code,
                  "`%s` could not start: %s. Name a program on the PATH, or give its path; a job "
                  "must have a program of your own in its bundle. For a line of shell, write "
                  "sh -c 'LINE'.",
                  field, cause->message);
        return NULL;
    }
    g_unix_set_fd_nonblocking(client.output, true, NULL);
    client.tail = g_string_new(NULL);
    return g_memdup2(&client, sizeof client);
}

void client_free(struct client *client)
{
    if (!client->ended) {
        kill(-client->pid, SIGKILL);
        kill(client->pid, SIGKILL); /* it may have left its group */
        TEMP_FAILURE_RETRY(waitpid(client->pid, NULL, 0));
    }
    close_fd(&client->output);
    g_string_free(client->tail, true);
    g_free(client);
}

pid_t client_pid(const struct client *client)
{
    return client->pid;
}

int client_descriptor(const struct client *client)
{
    return client->output;
}

void client_note_reaped(struct client *client, pid_t pid, int wait_status)
{
    if (pid != client->pid || client->ended)
        return;
    client->ended = true;
    client->wait_status = wait_status;
    kill(-pid, SIGKILL);
}

/* The server shares standard error, and may have made it non-blocking. */
static void pass_on(const char *bytes, size_t length)
{
    while (length > 0) {
        ssize_t count = TEMP_FAILURE_RETRY(write(STDERR_FILENO, bytes, length));
        if (count < 0 && errno != EAGAIN)
            return;
        if (count < 0)
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        bytes += MAX(count, 0);
        length -= MAX(count, 0);
    }
}

/* One read takes all that the pipe holds. */
static void read_output(struct client *client)
{
    char bytes[PIPE_BYTES];
    ssize_t count = client->output < 0 ? -1 : read(client->output, bytes, sizeof bytes);
    if (count == 0)
        close_fd(&client->output);
    if (count <= 0)
        return;
    pass_on(bytes, count);
    g_string_append_len(client->tail, bytes, count);
    if (client->tail->len > TAIL_BYTES)
        g_string_erase(client->tail, 0, (gssize)client->tail->len - TAIL_BYTES);
}

bool client_has_ended(struct client *client)
{
    int status;
    if (!client->ended && waitpid(client->pid, &status, WNOHANG) == client->pid)
        client_note_reaped(client, client->pid, status);
    read_output(client);
    return client->ended;
}

/* The last lines that are not blank. Progress meters end theirs with a carriage return. */
static char *last_lines(const GString *tail)
{
    g_autofree char *text = g_utf8_make_valid(tail->str, (gssize)tail->len);
    for (char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) && !strchr("\r\n", *at))
            *at = ' ';
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    GString *last = g_string_new(NULL);
    for (guint i = g_strv_length(lines), kept = 0; i > 0 && kept < TAIL_LINES; i--) {
        if (!*g_strchomp(lines[i - 1]))
            continue;
        g_string_prepend_c(g_string_prepend(last, lines[i - 1]), '\n');
        kept++;
    }
    return g_string_free(last, false);
}

bool client_check(const struct client *client, GError **error)
{
    int status = client->wait_status;
    if (status == 0)
        return true;
    g_autofree char *code = g_strconcat(client->field, "_failed", NULL);
    g_autofree char *how = WIFSIGNALED(status)
                               ? g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(status),
                                                 g_strsignal(WTERMSIG(status)))
                               : g_strdup_printf("exited with status %d", WEXITSTATUS(status));
    g_autofree char *lines = last_lines(client->tail);
    return fail(error, code, "`%s` %s%s%s", client->field, how,
                *lines ? ". Its output ends:" : ", and printed nothing.", lines);
}
