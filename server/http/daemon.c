/*
 * libmicrohttpd calls on_request() once with the headers, once for each piece of the body, and once
 * more at its end. It can send a reply only on the first and the last call, so a refusal in between
 * is kept while the rest of the body is read and dropped.
 */
#include "server/http/daemon.h"

#include <errno.h>
#include <netdb.h>
#include <stdatomic.h>

#include "common/util/log.h"
#include "server/http/clients.h"
#include "server/http/form.h"
#include "server/http/problem.h"
#include "server/http/reply.h"
#include "server/http/reply_budget.h"
#include "server/http/route.h"
#include "server/runtime/metrics.h"
#include "server/runtime/settings.h"

enum {
    MAX_PLAIN_BODY_BYTES = 256 << 10,
    /* A client that is still sending may miss a reply, so we read on for this long if we can. */
    MAX_DRAIN_BYTES = 64 << 20,
    CONNECTION_BUFFER_BYTES = 64 << 10, /* which also bounds the headers */
    EXCESS_CONNECTIONS = 128,           /* taken only to be told that there are too many */
    SEND_TIMEOUT_SECONDS = 30,
    STOP_SECONDS = 5,
};

static struct {
    const struct router *router;
    int socket;
    char *certificate, *key;
    struct MHD_Daemon *daemon;
    atomic_int requests;
} server;

static bool check_body_size(const struct request *request, uint64_t bytes, GError **error)
{
    if (request->form && bytes > (uint64_t)settings()->max_upload) {
        g_autofree char *limit =
            g_format_size_full(settings()->max_upload, G_FORMAT_SIZE_IEC_UNITS);
        return fail(error, "too_large", "the upload is over this server's limit of %s", limit);
    }
    if (!request->form && bytes > MAX_PLAIN_BODY_BYTES)
        return fail(error, "too_large",
                    "a body that is no multipart form may have %d KiB: send a program with "
                    "curl -F binary=@FILE",
                    MAX_PLAIN_BODY_BYTES >> 10);
    return true;
}

static uint64_t declared_bytes(const struct request *request)
{
    const char *length = request_header(request, "Content-Length");
    return length ? g_ascii_strtoull(length, NULL, 10) : 0;
}

static bool begin(struct request *request, const char *method, const char *url, GError **error)
{
    if (client_is_excess(request->connection))
        return fail(error, "too_many_connections",
                    "the server has %d connections, which is its limit: try again",
                    settings()->max_connections);
    if (!route_request(server.router->routes, request, method, url, error) ||
        !server.router->admit(request, error))
        return false;
    /* Only those who may submit get to write on our disk. */
    if (request->token.scope >= SCOPE_SUBMIT && form_is_multipart(request) &&
        !(request->form = form_start(request, error)))
        return false;
    return check_body_size(request, declared_bytes(request), error) &&
           spool_check_room(settings()->data, declared_bytes(request), error);
}

static bool take_body(struct request *request, const char *bytes, size_t size, GError **error)
{
    if (!check_body_size(request, request->body_bytes += size, error))
        return false;
    if (request->form)
        return form_feed(request->form, bytes, size, error);
    g_byte_array_append(request->body, (const uint8_t *)bytes, size);
    return true;
}

static enum MHD_Result on_body(struct request *request, const char *bytes, size_t size)
{
    if (request->token.scope != SCOPE_NONE)
        client_credit(request->connection, size);
    if (!request->refusal && take_body(request, bytes, size, &request->refusal))
        return MHD_YES;
    g_clear_pointer(&request->form, form_free);
    if ((request->drained_bytes += size) <= MAX_DRAIN_BYTES)
        return MHD_YES;
    metrics_count_reply(problem_status(request->refusal));
    client_dismiss(request->connection, request->refusal);
    return MHD_NO;
}

static enum MHD_Result answer(struct request *request, const char *url)
{
    client_excuse(request->connection);
    if (!request->refusal && (!request->form || form_finish(request->form, &request->refusal)))
        request->route->handler(request, &request->refusal);
    if (!request->refusal)
        reply_budget_add(request, &request->refusal);
    if (request->refusal)
        reply_problem(request, request->refusal);
    if (request->status == MHD_HTTP_METHOD_NOT_ALLOWED) {
        g_autofree char *methods = route_methods(server.router->routes, url);
        reply_header(request, "Allow", methods);
    }
    if (client_is_excess(request->connection))
        reply_header(request, "Connection", "close");
    metrics_count_reply(request->status);
    return MHD_queue_response(request->connection, request->status, request->response);
}

static enum MHD_Result on_request(void *unused G_GNUC_UNUSED, struct MHD_Connection *connection,
                                  const char *url, const char *method,
                                  const char *version G_GNUC_UNUSED, const char *bytes,
                                  size_t *size, void **context)
{
    struct request *request = *context;
    if (request && *size) {
        size_t taken = *size;
        *size = 0;
        return on_body(request, bytes, taken);
    }
    if (request)
        return answer(request, url);

    *context = request = g_new(struct request, 1);
    *request = (struct request){.connection = connection, .body = g_byte_array_new()};
    server.requests++;
    client_excuse(connection);
    if (!begin(request, method, url, &request->refusal) &&
        (request_header(request, "Expect") || declared_bytes(request) > MAX_DRAIN_BYTES))
        return answer(request, url);
    client_expect(connection, false);
    return MHD_YES;
}

static void on_completed(void *unused G_GNUC_UNUSED, struct MHD_Connection *connection,
                         void **context, enum MHD_RequestTerminationCode reason G_GNUC_UNUSED)
{
    g_autofree struct request *request = g_steal_pointer(context);
    if (!request)
        return;
    g_clear_pointer(&request->path, g_hash_table_unref);
    g_clear_pointer(&request->query, g_hash_table_unref);
    g_clear_pointer(&request->form, form_free);
    g_clear_pointer(&request->response, MHD_destroy_response);
    reply_budget_remove(request);
    g_clear_error(&request->refusal);
    g_byte_array_unref(request->body);
    client_expect(connection, true);
    server.requests--;
}

static size_t leave_escaped(void *unused G_GNUC_UNUSED,
                            struct MHD_Connection *connection G_GNUC_UNUSED, char *text)
{
    return strlen(text);
}

static bool listen_at(const struct addrinfo *address)
{
    server.socket = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return server.socket >= 0 &&
           setsockopt(server.socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           bind(server.socket, address->ai_addr, address->ai_addrlen) == 0 &&
           listen(server.socket, SOMAXCONN) == 0;
}

static bool bind_port(const char *place, GError **error)
{
    g_autofree char *uri = g_strconcat("//", place, NULL), *host = NULL;
    int port;
    if (!g_uri_split(uri, 0, NULL, NULL, &host, &port, NULL, NULL, NULL, NULL) || port < 0 ||
        !*host)
        return fail(error, "bad_flag",
                    "--listen must be HOST:PORT, such as 0.0.0.0:8470, not \"%s\"", place);
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *found;
    int result = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (result != 0)
        return fail(error, "bad_flag", "cannot listen at %s: %s", place, gai_strerror(result));
    bool listening = listen_at(found) ||
                     fail(error, "internal", "cannot listen at %s: %s", place, g_strerror(errno));
    freeaddrinfo(found);
    return listening;
}

bool daemon_bind(GError **error)
{
    const char *certificate = settings()->tls_certificate;
    const char *key = settings()->tls_key ? settings()->tls_key : certificate;
    if (certificate && !(g_file_get_contents(certificate, &server.certificate, NULL, error) &&
                         g_file_get_contents(key, &server.key, NULL, error)))
        return false;
    return bind_port(settings()->listen, error);
}

static void log_address(void)
{
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(server.socket, (struct sockaddr *)&address, &length);
    getnameinfo((struct sockaddr *)&address, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    bool bracket = address.ss_family == AF_INET6;
    log_info("listening on %s://%s%s%s:%s", server.key ? "https" : "http", bracket ? "[" : "", host,
             bracket ? "]" : "", port);
}

bool daemon_start(const struct router *router, GError **error)
{
    server.router = router;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, server.socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, settings()->max_connections + EXCESS_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BUFFER_BYTES, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, settings()->client_timeout + SEND_TIMEOUT_SECONDS, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)clients_track, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, NULL},
        {MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)leave_escaped, NULL},
        {server.key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, server.key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, server.certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD |
                     MHD_USE_POLL | MHD_USE_ITC | (server.key ? MHD_USE_TLS : 0);
    server.daemon = MHD_start_daemon(flags, 0, NULL, NULL, on_request, NULL, MHD_OPTION_ARRAY,
                                     options, MHD_OPTION_END);
    if (!server.daemon)
        return fail(error, "internal", "cannot start serving%s",
                    server.key ? ": the TLS certificate and key must be a matching pair in PEM"
                               : "");
    log_address();
    return true;
}

void daemon_stop(void)
{
    if (!server.daemon)
        return;
    int64_t deadline = g_get_monotonic_time() + STOP_SECONDS * G_TIME_SPAN_SECOND;
    while (server.requests > 0 && g_get_monotonic_time() < deadline)
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    g_clear_pointer(&server.daemon, MHD_stop_daemon);
}
