/*
 * Messages are handled in the order that they were sent, over all processes. So if one process
 * starts after another has ended, the analyser sees it so, however far behind it is, and numbers
 * them the same way in every run.
 */
#include "collector/run/follow.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "collector/profile/profile.h"
#include "collector/run/launch.h"
#include "collector/run/link.h"
#include "collector/run/load.h"
#include "collector/run/umpire.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"

enum {
    IDLE_MILLISECONDS = 100,
    UNHEARD_SIGNAL_SECONDS = 5,
};

struct follower {
    const struct run_request *request;
    struct destination *destination;
    struct ending *ending;
    GPtrArray *links;
    struct link *first;    /* the program itself, until its link is finished */
    bool stopping;         /* it has ended, and the others are being killed */
    struct load *load;     /* or NULL */
    struct umpire *umpire; /* NULL under clock=real */
    int64_t next_progress;
    int64_t signal_deadline; /* by when the program must have taken `last_signal`, or 0 */
    int unheard_signal;      /* for which it was killed, or 0 */
};

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/* The program, until it has been waited for. */
static volatile sig_atomic_t program_pid;
static volatile sig_atomic_t interrupted;
static volatile sig_atomic_t last_signal; /* until the program is seen to have taken it */

static void pass_signal(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    /* The program has its own copy of a terminal's signal, and of a `kill 0` in a sandbox. */
    int saved = errno;
    bool from_inside = getpid() == 1 && info->si_pid != 0;
    interrupted |= !from_inside;
    if (!from_inside)
        last_signal = number;
    if (info->si_code != SI_KERNEL && !from_inside && program_pid > 0)
        kill(program_pid, number);
    errno = saved;
}

/* Reaps the program, and its orphans if this is the first process of a sandbox. */
static void reap(struct follower *follower, int flags)
{
    while (program_pid > 0) {
        int status;
        struct rusage usage;
        pid_t pid = wait4(getpid() == 1 ? -1 : program_pid, &status, flags, &usage);
        if (pid <= 0)
            return;
        if (follower->load)
            load_note_reaped(follower->load, pid, status);
        if (pid == program_pid) {
            program_pid = 0;
            follower->ending->wait_status = status;
            follower->ending->usage = usage;
        }
    }
}

static void stop_all(struct follower *follower)
{
    follower->stopping = true;
    for (guint i = 0; i < follower->links->len; i++)
        link_kill(follower->links->pdata[i]);
}

/* Whether the signal is in one of the sets that the process's status lists. */
static bool is_in_set(pid_t pid, const char *label, int number)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid), *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, label) : NULL;
    return line && g_ascii_strtoull(line + strlen(label), NULL, 16) >> (number - 1) & 1;
}

/* Valgrind blocks every signal during some calls, so the collector cannot rely on passing one on.
 */
static void enforce_signal(struct follower *follower)
{
    int number = last_signal;
    if (!number || program_pid == 0 || follower->stopping)
        return;
    int64_t now = g_get_monotonic_time();
    if (!follower->signal_deadline)
        follower->signal_deadline = now + UNHEARD_SIGNAL_SECONDS * G_TIME_SPAN_SECOND;
    if (now < follower->signal_deadline)
        return;
    last_signal = 0;
    follower->signal_deadline = 0;
    if (is_in_set(program_pid, "\nShdPnd:", number) ||
        (number == SIGTERM && is_in_set(program_pid, "\nSigIgn:", number))) {
        follower->unheard_signal = number;
        stop_all(follower);
    }
}

/*
 * The link whose message is the oldest, or one that has ended. NULL if there is neither. Those that
 * are killed at the end of a run die in any order, so they wait for each other, and come last.
 */
static struct link *next_link(const struct follower *follower)
{
    struct link *next = NULL, *killed = NULL;
    bool all_dead = true;
    for (guint i = 0; i < follower->links->len; i++) {
        struct link *link = follower->links->pdata[i];
        all_dead &= link->ended || link->has_message;
        if (link->forking)
            continue;
        if (link->ended && (!follower->stopping || link_has_exited(link)))
            return link;
        if (link->ended && !killed)
            killed = link;
        if (link->has_message && (!next || link->message.nanoseconds < next->message.nanoseconds))
            next = link;
    }
    return next ? next : all_dead ? killed : NULL;
}

/* Returns whether a link that had nothing now has a message. */
static bool receive(struct follower *follower)
{
    bool received = false;
    guint count = follower->links->len;
    g_autofree struct pollfd *sockets = g_new0(struct pollfd, count + 1);
    bool idle = !next_link(follower);
    for (guint i = 0; i < count; i++) {
        const struct link *link = follower->links->pdata[i];
        bool full = link->has_message || link->ended;
        sockets[i] = (struct pollfd){.fd = idle && full ? -1 : link->socket, .events = POLLIN};
    }
    bool serving = follower->load && !follower->stopping;
    if (serving)
        sockets[count] = (struct pollfd){.fd = load_descriptor(follower->load), .events = POLLIN};
    int patience = serving ? LOAD_LOOK_MILLISECONDS : IDLE_MILLISECONDS;
    if (follower->umpire)
        patience = serving ? UMPIRE_CLIENT_MILLISECONDS : UMPIRE_LOOK_MILLISECONDS;
    poll(sockets, count + serving, idle ? patience : 0);

    for (guint i = 0; i < count; i++) {
        struct link *link = follower->links->pdata[i];
        if (sockets[i].revents && !link->has_message) {
            link_receive(link);
            received |= link->has_message;
        }
        /* A hang-up shows at once, while the messages before it are still to be read. */
        if (link == follower->first && sockets[i].revents & POLLHUP && !follower->stopping)
            stop_all(follower);
    }
    return received;
}

static bool finish_link(struct follower *follower, struct link *link, GError **error)
{
    if (!link_finish(link, error))
        return false;
    if (link == follower->first) {
        follower->first = NULL;
        stop_all(follower);
        reap(follower, 0);
        if (link->decoder && WIFSIGNALED(follower->ending->wait_status))
            follower->ending->place = decoder_last_place(link->decoder);
    }
    if (follower->load)
        load_note_link_ended(follower->load, link->pid);
    if (follower->umpire)
        umpire_note_ended(follower->umpire, link->pid);
    g_ptr_array_remove(follower->links, link);
    return true;
}

static bool handle_message(struct follower *follower, struct link *link, GError **error)
{
    /* It may have been forked since the others were killed. */
    if (follower->stopping)
        link_kill(link);
    struct link *child = NULL;
    if (!link_handle_message(link, &child, error))
        return false;
    if (child)
        g_ptr_array_add(follower->links, child);
    if (follower->links->len > FOLLOW_MAX_PROCESSES)
        return fail(error, "process_limit", "The program had more than %d processes at one time.",
                    FOLLOW_MAX_PROCESSES);
    return true;
}

static void plan_progress(struct follower *follower)
{
    unsigned seconds = MAX(follower->request->progress_seconds, 1);
    follower->next_progress = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
}

static void report_progress(struct follower *follower)
{
    const struct run_request *request = follower->request;
    if (!request->progress || g_get_monotonic_time() < follower->next_progress)
        return;
    g_autoptr(json_t) snapshot = profile_snapshot(follower->destination->analysis,
                                                  follower->destination->codemap, request->options);
    if (follower->load)
        json_object_set_new(snapshot, "stage", json_string(load_stage(follower->load)));
    request->progress(snapshot, request->data);
    plan_progress(follower);
}

static void advance_load(struct follower *follower)
{
    if (!follower->load || follower->stopping || program_pid == 0)
        return;
    const char *stage = load_stage(follower->load);
    load_advance(follower->load);
    if (!g_str_equal(stage, load_stage(follower->load)))
        follower->next_progress = 0;
}

static bool read_streams(struct follower *follower, GError **error)
{
    plan_progress(follower);
    while (follower->links->len > 0) {
        /* Sockets are polled one by one, and an older message may have come to one meanwhile. */
        while (receive(follower) && follower->links->len > 1)
            continue;
        struct link *link = next_link(follower);
        if (link && !(link->ended ? finish_link : handle_message)(follower, link, error))
            return false;
        const struct destination *destination = follower->destination;
        if ((destination->abandoned || destination->deadlock.is_whole) && !follower->stopping)
            stop_all(follower);
        if (follower->umpire && !follower->stopping)
            umpire_look(follower->umpire);
        enforce_signal(follower);
        if (getpid() == 1)
            reap(follower, WNOHANG);
        advance_load(follower);
        report_progress(follower);
    }
    return true;
}

/* After a failure, some processes are known only by messages that have not been read. */
static void stop_the_rest(struct follower *follower)
{
    stop_all(follower);
    for (GPtrArray *links = follower->links; links->len > 0;) {
        struct link *link = links->pdata[links->len - 1];
        struct link *child = link_skip_message(link);
        link_kill(link);
        if (child)
            g_ptr_array_add(links, child);
        else if (link->ended)
            g_ptr_array_remove_index(links, links->len - 1);
    }
}

bool follow(const struct run_request *request, struct destination *destination,
            struct ending *ending, GError **error)
{
    pid_t pid;
    int socket;
    /* If it was inherited as ignored, the program's exit status would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    g_autoptr(umpire_t) umpire = NULL;
    if (request->options->virtual_clock && !(umpire = umpire_new(request, error)))
        return false;
    if (!launch(request, umpire ? umpire_descriptor(umpire) : -1, &pid, &socket, error))
        return false;
    program_pid = pid;

    /* The program has taken its signals and limits from ours, so these change only now. */
    struct sigaction passing = {.sa_sigaction = pass_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction old_actions[G_N_ELEMENTS(passed_signals)];
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaction(passed_signals[i], &passing, &old_actions[i]);
    struct rlimit old_files = {0};
    getrlimit(RLIMIT_NOFILE, &old_files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){old_files.rlim_max, old_files.rlim_max});

    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func((GDestroyNotify)link_free);
    struct follower follower = {.request = request,
                                .destination = destination,
                                .ending = ending,
                                .links = links,
                                .umpire = umpire,
                                .first = link_new(destination, socket, pid)};
    g_ptr_array_add(links, follower.first);
    if (request->load) {
        destination->server->pid = pid;
        follower.load = load_new(request, destination, links, umpire);
    }
    bool followed = read_streams(&follower, error);
    stop_the_rest(&follower);
    reap(&follower, 0);
    if (follower.unheard_signal)
        ending->wait_status = W_EXITCODE(0, follower.unheard_signal);
    if (destination->deadlock.is_whole) {
        evidence_add_deadlock(&destination->evidence, &destination->deadlock);
        ending->wait_status = W_EXITCODE(1, 0);
    }
    deadlock_clear(&destination->deadlock);
    ending->interrupted = interrupted;
    if (follower.load && followed)
        load_conclude(follower.load, ending);
    g_clear_pointer(&follower.load, load_free);

    setrlimit(RLIMIT_NOFILE, &old_files);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaction(passed_signals[i], &old_actions[i], NULL);
    return followed;
}
