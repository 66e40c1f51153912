#include "server/store/s3.h"

#include <curl/curl.h>

#include "server/runtime/settings.h"
#include "server/runtime/shutdown.h"

enum {
    TRIES = 3,
    PAUSE_MILLISECONDS = 200,
    STALL_SECONDS = 4, /* so that all the tries fit into a job's lease */
    REQUEST_SECONDS = 120,
    MAX_REPLY_BYTES = 8 << 20,
};

static struct {
    char *bucket; /* its URL */
    char *prefix; /* empty, or ends with a slash */
    char *signing;
} store;

static void free_multi(void *multi)
{
    curl_multi_cleanup(multi);
}

/* Each thread keeps its connections. */
static GPrivate thread_multi = G_PRIVATE_INIT(free_multi);

struct exchange {
    CURL *curl;
    struct curl_slist *headers;
    GByteArray *reply;
    CURLcode result;
    long status;
};

bool s3_start(GError **error)
{
    const char *url = settings()->object_store;
    const char *bucket = strchr(strstr(url, "://") + strlen("://"), '/') + 1;
    const char *folder = strchrnul(bucket, '/');
    store.bucket = g_strndup(url, folder - url);
    store.prefix = *folder ? g_strconcat(folder + 1, "/", NULL) : g_strdup("");
    store.signing = g_strdup_printf("aws:amz:%s:s3", settings()->object_region);
    return curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ||
           fail(error, "internal", "libcurl cannot start");
}

static void clear_request(void *data)
{
    struct s3_request *request = data;
    g_free(request->key);
    g_bytes_unref(request->body);
    g_bytes_unref(request->reply);
}

GArray *s3_requests_new(void)
{
    GArray *requests = g_array_new(FALSE, FALSE, sizeof(struct s3_request));
    g_array_set_clear_func(requests, clear_request);
    return requests;
}

void s3_requests_add(GArray *requests, const char *method, char *key, GBytes *body)
{
    struct s3_request request = {.method = method, .body = body};
    request.key = key;
    g_array_append_val(requests, request);
}

static size_t take_reply(const char *bytes, size_t one G_GNUC_UNUSED, size_t size, void *data)
{
    GByteArray *reply = data;
    if (reply->len + size > MAX_REPLY_BYTES)
        return 0;
    g_byte_array_append(reply, (const uint8_t *)bytes, size);
    return size;
}

static void add_header(struct exchange *exchange, const char *name, const char *value)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    exchange->headers = curl_slist_append(exchange->headers, line);
}

/* S3 demands the hash of the body in a header, which libcurl 7.88 does not add. */
static void set_body(struct exchange *exchange, GBytes *body)
{
    g_autofree char *hash = body ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, body)
                                 : g_compute_checksum_for_string(G_CHECKSUM_SHA256, "", 0);
    add_header(exchange, "x-amz-content-sha256", hash);
    if (!body)
        return;
    add_header(exchange, "Content-Type", "application/octet-stream");
    curl_easy_setopt(exchange->curl, CURLOPT_POSTFIELDSIZE, (long)g_bytes_get_size(body));
    curl_easy_setopt(exchange->curl, CURLOPT_POSTFIELDS, g_bytes_get_data(body, NULL));
}

static void exchange_open(struct exchange *exchange, const char *method, const char *url,
                          GBytes *body)
{
    CURL *curl = curl_easy_init();
    *exchange = (struct exchange){.curl = curl, .reply = g_byte_array_new()};
    set_body(exchange, body);
    if (settings()->object_token)
        add_header(exchange, "x-amz-security-token", settings()->object_token);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, exchange->headers);
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, store.signing);
    curl_easy_setopt(curl, CURLOPT_USERNAME, settings()->object_key);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, settings()->object_secret);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_reply);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange->reply);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)REQUEST_SECONDS);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, exchange);
}

static void exchange_close(struct exchange *exchange)
{
    curl_easy_cleanup(exchange->curl);
    curl_slist_free_all(exchange->headers);
    g_byte_array_unref(exchange->reply);
}

static bool is_worth_a_try(const struct exchange *exchange)
{
    return exchange->result != CURLE_OK || exchange->status == 0 || exchange->status == 429 ||
           exchange->status >= 500;
}

static CURLM *get_multi(void)
{
    if (!g_private_get(&thread_multi)) {
        g_private_set(&thread_multi, curl_multi_init());
        curl_multi_setopt(g_private_get(&thread_multi), CURLMOPT_MAXCONNECTS, (long)S3_AT_ONCE);
    }
    return g_private_get(&thread_multi);
}

void s3_disconnect(void)
{
    g_private_replace(&thread_multi, NULL);
}

static void run_once(struct exchange *exchanges, size_t count)
{
    CURLM *multi = get_multi();
    for (struct exchange *each = exchanges; each < exchanges + count; each++)
        if (is_worth_a_try(each)) {
            g_byte_array_set_size(each->reply, 0);
            each->result = CURLE_ABORTED_BY_CALLBACK;
            curl_multi_add_handle(multi, each->curl);
        }
    int running;
    while (curl_multi_perform(multi, &running) == CURLM_OK && running &&
           !shutdown_reached(SHUTDOWN_CLOSING))
        curl_multi_poll(multi, NULL, 0, PAUSE_MILLISECONDS, NULL);
    for (const CURLMsg *done; (done = curl_multi_info_read(multi, &running));) {
        struct exchange *exchange;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &exchange);
        curl_easy_getinfo(done->easy_handle, CURLINFO_RESPONSE_CODE, &exchange->status);
        exchange->result = done->data.result;
    }
    for (size_t i = 0; i < count; i++)
        curl_multi_remove_handle(multi, exchanges[i].curl);
}

static void run(struct exchange *exchanges, size_t count)
{
    bool again = true;
    for (int try = 0; again && try < TRIES; try++) {
        if (try)
            shutdown_sleep(SHUTDOWN_CLOSING, try * PAUSE_MILLISECONDS);
        run_once(exchanges, count);
        again = false;
        for (size_t i = 0; i < count; i++)
            again |= is_worth_a_try(&exchanges[i]);
    }
}

/* What the pattern's group matches in the reply, each time. */
static GPtrArray *find_all(const struct exchange *exchange, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *text = exchange->reply->len ? (const char *)exchange->reply->data : "";
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    for (g_regex_match_full(regex, text, exchange->reply->len, 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, 1));
    return found;
}

/* A key that is not there is no failure. Only the code is quoted: the rest may repeat our token. */
static bool check(const struct exchange *exchange, GError **error)
{
    if (exchange->result != CURLE_OK)
        return fail(error, "object_store_failed", "the object store cannot be reached: %s",
                    curl_easy_strerror(exchange->result));
    if (exchange->status / 100 == 2)
        return true;
    g_autoptr(GPtrArray) codes = find_all(exchange, "<Code>(\\w{1,60})</Code>");
    const char *code = codes->len ? codes->pdata[0] : "with no S3 error code";
    return g_str_equal(code, "NoSuchKey") ||
           fail(error, "object_store_failed", "the object store answered %ld %s", exchange->status,
                code);
}

bool s3_fail_not_s3(GError **error)
{
    return fail(error, "object_store_failed",
                "the object store does not answer as S3 does: check that --object-store names its "
                "API, and not a web page such as its console or a proxy's");
}

/* A web server may say 200 to anything, but S3's answer to a PUT is empty. */
static bool take_answer(struct s3_request *request, const struct exchange *exchange, GError **error)
{
    bool is_done = exchange->status / 100 == 2;
    if (request->body)
        return (is_done && exchange->reply->len == 0) || s3_fail_not_s3(error);
    if (is_done)
        request->reply = g_bytes_new(exchange->reply->data, exchange->reply->len);
    return true;
}

static bool send_some(struct s3_request *requests, size_t count, GError **error)
{
    struct exchange exchanges[S3_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        g_autofree char *url = g_strconcat(store.bucket, "/", store.prefix, requests[i].key, NULL);
        exchange_open(&exchanges[i], requests[i].method, url, requests[i].body);
    }
    run(exchanges, count);
    bool sent = true;
    for (size_t i = 0; i < count; i++) {
        sent =
            sent && check(&exchanges[i], error) && take_answer(&requests[i], &exchanges[i], error);
        exchange_close(&exchanges[i]);
    }
    return sent;
}

bool s3_send(GArray *requests, GError **error)
{
    for (size_t done = 0; done < requests->len; done += S3_AT_ONCE)
        if (!send_some(&g_array_index(requests, struct s3_request, done),
                       MIN(requests->len - done, S3_AT_ONCE), error))
            return false;
    return true;
}

/* libcurl 7.88 signs a query as it is, so it must already be sorted and escaped. */
GPtrArray *s3_list(const char *folder, const char *after, GError **error)
{
    g_autofree char *path = g_strconcat(store.prefix, folder, "/", NULL);
    g_autofree char *escaped = g_uri_escape_string(path, NULL, false);
    g_autofree char *start = after ? g_strconcat("&start-after=", escaped, after, NULL) : NULL;
    g_autofree char *url = g_strconcat(store.bucket, "?list-type=2&prefix=", escaped, start, NULL);
    g_autofree char *literal = g_regex_escape_string(path, -1);
    g_autofree char *pattern = g_strconcat("<Key>", literal, "([\\w.-]+)</Key>", NULL);
    struct exchange exchange;
    exchange_open(&exchange, "GET", url, NULL);
    run(&exchange, 1);
    GPtrArray *names = check(&exchange, error) ? find_all(&exchange, pattern) : NULL;
    exchange_close(&exchange);
    return names;
}
