#include "collector/run/load.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "collector/run/client.h"
#include "collector/run/rest.h"
#include "common/util/error.h"

enum {
    /* Of the server's own processor time, so that a busy host changes nothing. */
    BUSY_SECONDS_BEFORE_CLIENT = 5,
    BUSY_SECONDS_AFTER_LOAD = 1,
    /* Of real time. */
    IDLE_SECONDS_WITHOUT_SOCKET = 30,
    GRACE_SECONDS = 5,
    /* Under clock=virtual, one look asks and a later one has the answer. */
    LOOKS_TO_SEE_REST = 4,
};

enum step {
    STEP_STARTING,  /* until the server accepts connections */
    STEP_SETTLING,  /* until it rests, before a client */
    STEP_SERVING,   /* until the client ends */
    STEP_FINISHING, /* until it rests, after the last client */
    STEP_STOPPING,  /* until it has ended */
};

struct load {
    const struct run_request *request;
    struct destination *destination;
    struct server *server;
    struct rest *rest;
    struct umpire *umpire; /* or NULL */

    enum step step;
    const char *field;     /* that of the latest client, or NULL */
    struct client *client; /* while serving */
    bool restless;         /* the server did not come to rest when it was last waited for */
    GError *failure;

    int64_t step_began, last_look; /* microseconds */
    int64_t idle;                  /* how long it has rested while starting */
    int64_t since_rest;
    double busy_seconds; /* of processor time in this step */
    double busy_total;   /* at the last look */
};

struct load *load_new(const struct run_request *request, struct destination *destination,
                      const GPtrArray *links, struct umpire *umpire)
{
    struct load *load = g_new(struct load, 1);
    *load = (struct load){.request = request,
                          .destination = destination,
                          .server = destination->server,
                          .umpire = umpire,
                          .rest = rest_new(links, umpire),
                          .last_look = g_get_monotonic_time()};
    return load;
}

void load_free(struct load *load)
{
    g_clear_pointer(&load->client, client_free);
    g_clear_error(&load->failure);
    rest_free(load->rest);
    g_free(load);
}

int load_descriptor(const struct load *load)
{
    return load->client ? client_descriptor(load->client) : -1;
}

const char *load_stage(const struct load *load)
{
    return load->field ? load->field : "starting";
}

static bool has_begun_load(const struct load *load)
{
    return g_strcmp0(load->field, "load") == 0;
}

void load_note_link_ended(struct load *load, pid_t pid)
{
    rest_watch(load->rest, pid);
}

void load_note_reaped(struct load *load, pid_t pid, int wait_status)
{
    if (load->client)
        client_note_reaped(load->client, pid, wait_status);
}

static void begin(struct load *load, enum step step)
{
    load->step = step;
    load->step_began = g_get_monotonic_time();
    load->busy_seconds = 0;
    load->busy_total = rest_busy_seconds(load->rest);
}

static void stop_server(struct load *load)
{
    server_stop_counting(load->server);
    if (load->umpire)
        umpire_end_clients(load->umpire);
    kill(load->server->pid, SIGTERM);
    begin(load, STEP_STOPPING);
}

static void await_socket(struct load *load, int64_t since_last_look)
{
    if (load->server->accepting) {
        begin(load, STEP_SETTLING);
        return;
    }
    load->since_rest += since_last_look;
    if (rest_is_reached(load->rest)) {
        load->idle += MIN(load->since_rest, LOOKS_TO_SEE_REST * since_last_look);
        load->since_rest = 0;
    }
    if (load->idle < (int64_t)IDLE_SECONDS_WITHOUT_SOCKET * G_USEC_PER_SEC)
        return;
    error_set(&load->failure, "server_not_listening",
              "The server was idle for %d s and did not wait for a connection, so `load` never "
              "ran. It must listen on a TCP or Unix socket. Its output may say why it does not.",
              IDLE_SECONDS_WITHOUT_SOCKET);
    stop_server(load);
}

/* Whether the server rests, or has worked for so long that it is taken never to. */
static bool has_settled(struct load *load, int most_seconds)
{
    load->restless = false;
    if (rest_is_reached(load->rest))
        return true;
    /* The total falls when a process ends that none of the others waits for. */
    double total = rest_busy_seconds(load->rest);
    load->busy_seconds += MAX(total - load->busy_total, 0);
    load->busy_total = total;
    load->restless = load->busy_seconds >= most_seconds;
    if (load->restless)
        g_printerr("fetchline-collect: the server is still busy after %d s of work with no "
                   "client, and is waited for no longer.\n",
                   most_seconds);
    return load->restless;
}

static void start_client(struct load *load)
{
    const struct run_request *request = load->request;
    bool warming = request->warmup && !load->field;
    load->field = warming ? "warmup" : "load";
    if (!warming)
        server_start_counting(load->server);
    load->client = client_start(load->field, warming ? request->warmup : request->load,
                                request->envp, &load->failure);
    begin(load, load->client ? STEP_SERVING : STEP_FINISHING);
}

/* Even after a failure the server comes to rest first: it may be crashing, and that is the cause.
 */
static void await_client(struct load *load)
{
    if (!client_has_ended(load->client))
        return;
    bool succeeded = client_check(load->client, &load->failure);
    g_clear_pointer(&load->client, client_free);
    begin(load, succeeded && !has_begun_load(load) ? STEP_SETTLING : STEP_FINISHING);
}

static bool is_grace_over(const struct load *load)
{
    return g_get_monotonic_time() - load->step_began > (int64_t)GRACE_SECONDS * G_USEC_PER_SEC;
}

void load_advance(struct load *load)
{
    if (load->step == STEP_SERVING)
        await_client(load);
    if (load->client && load->umpire)
        umpire_watch_client(load->umpire, client_pid(load->client));
    int64_t since_last_look = g_get_monotonic_time() - load->last_look;
    if (since_last_look < (int64_t)LOAD_LOOK_MILLISECONDS * 1000)
        return;

    if (load->step == STEP_STARTING) {
        await_socket(load, since_last_look);
    } else if (load->step == STEP_SETTLING && has_settled(load, BUSY_SECONDS_BEFORE_CLIENT)) {
        server_note_ready(load->server);
        start_client(load);
    } else if (load->step == STEP_FINISHING &&
               (load->restless || has_settled(load, BUSY_SECONDS_AFTER_LOAD))) {
        /* This wait is counted, so a server that never rests is spared it. */
        stop_server(load);
    } else if (load->step == STEP_STOPPING && is_grace_over(load)) {
        kill(load->server->pid, SIGKILL);
    }
    load->last_look = g_get_monotonic_time();
}

/* A load may end by shutting the server down, and then has little left to do. */
static void let_load_finish(struct load *load)
{
    load->step_began = g_get_monotonic_time();
    while (load->step == STEP_SERVING && !is_grace_over(load)) {
        poll(&(struct pollfd){.fd = load_descriptor(load), .events = POLLIN}, 1,
             LOAD_LOOK_MILLISECONDS);
        await_client(load);
    }
}

/* NULL if the server ended in good order, and the load succeeded all the same. */
static GError *explain_early_end(struct load *load, const struct ending *ending)
{
    g_autofree char *when = load->field               ? g_strdup_printf("during `%s`", load->field)
                            : load->server->accepting ? g_strdup("before `load` could start")
                                                      : g_strdup("before it accepted connections");
    GError *failure =
        failure_explain(&load->destination->evidence, ending->wait_status, ending->place);
    if (failure) {
        g_prefix_error(&failure, "The server ended %s. ", when);
        return failure;
    }
    if (has_begun_load(load))
        let_load_finish(load);
    if (has_begun_load(load) && load->step == STEP_FINISHING && !load->failure)
        return NULL;
    error_set(&failure, "server_exited", "The server exited with status 0 %s. %s%s%s", when,
              load->field ? "It must keep running until `load` has ended."
                          : "It must stay in the foreground: turn off any setting that makes it a "
                            "daemon, and end a script that starts it with `exec SERVER`.",
              load->failure ? " " : "", load->failure ? load->failure->message : "");
    return failure;
}

void load_conclude(struct load *load, struct ending *ending)
{
    bool stopped = load->step == STEP_STOPPING;
    ending->failure = stopped ? g_steal_pointer(&load->failure) : explain_early_end(load, ending);
    /* A client's failure may come from that of one of the server's other processes. */
    const GError *cause = load->destination->evidence.cause;
    if (stopped && ending->failure && cause)
        g_prefix_error(&ending->failure, "In one of the server's processes: %s ", cause->message);
    if (stopped || ending->wait_status == 0)
        ending->wait_status = W_EXITCODE(ending->failure ? 1 : 0, 0);
}
