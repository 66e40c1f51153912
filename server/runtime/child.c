#include "server/runtime/child.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Between fork and exec. The raw calls change this thread alone, and take none of libc's locks. */
static void prepare(void *data)
{
    const struct child_plan *plan = data;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    if (plan->uid && (syscall(SYS_setgroups, 0, NULL) || syscall(SYS_setgid, plan->gid) ||
                      syscall(SYS_setuid, plan->uid)))
        _exit(126);
    prctl(PR_SET_PDEATHSIG, SIGINT);
}

bool child_start(struct child *child, const struct child_plan *plan, GError **error)
{
    *child = (struct child){0};
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | (plan->quiet ? G_SPAWN_STDOUT_TO_DEV_NULL : 0);
    return g_spawn_async_with_pipes_and_fds("/", plan->argv, plan->env, flags, prepare,
                                            (void *)plan, -1, -1, -1, &plan->fd, &(int){CHILD_FD},
                                            1, &child->pid, NULL, plan->output, NULL, error);
}

static bool reap(struct child *child, int flags)
{
    if (!child->ended)
        child->ended = TEMP_FAILURE_RETRY(waitpid(child->pid, &child->status, flags)) != 0;
    return child->ended;
}

bool child_has_ended(struct child *child)
{
    return reap(child, WNOHANG);
}

void child_stop(struct child *child, int signal, int seconds)
{
    if (child_has_ended(child))
        return;
    kill(child->pid, signal);
    int64_t deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    while (!child_has_ended(child) && g_get_monotonic_time() < deadline)
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    if (!child->ended)
        kill(child->pid, SIGKILL);
    reap(child, 0);
}

char *child_describe_end(const struct child *child)
{
    if (!WIFSIGNALED(child->status))
        return g_strdup_printf("exit status %d", WEXITSTATUS(child->status));
    int signal = WTERMSIG(child->status);
    return g_strdup_printf("signal %d (%s)", signal, g_strsignal(signal));
}

bool child_run(const struct child_plan *plan, GError **error)
{
    struct child child;
    if (!child_start(&child, plan, error))
        return false;
    reap(&child, 0);
    if (child.status == 0)
        return true;
    g_autofree char *end = child_describe_end(&child);
    return fail(error, "internal", "%s ended with %s", plan->argv[0], end);
}
