#include "server/runtime/settings.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/core/parse.h"

static struct settings chosen = {
    .listen = "127.0.0.1:8470",
    .user = "nobody",
    .worker_cache_mib = 1024,
    .max_upload = 2LL << 30,
    .max_reply_memory = 512LL << 20,
    .max_memory = 16LL << 30,
    .max_disk = 16LL << 30,
    .max_timeout = 4 * 3600,
    .max_queued = 1000,
    .max_connections = 512,
    .max_waiters = 256,
    .database_connections = 18,
    .database_timeout = 60,
    .client_timeout = 30,
    .lease = 15,
    .worker_wait = 120,
    .drain = 20,
    .keep_uploads = 30,
    .keep_profiles = KEEP_FOREVER,
    .keep_branch_profiles = KEEP_FOREVER,
    .reply_wait = 120,
    .keep_objects = 24,
};

const struct settings *settings(void)
{
    return &chosen;
}

static gboolean take_size(const char *flag, const char *text, void *data G_GNUC_UNUSED,
                          GError **error)
{
    int64_t *size = g_str_equal(flag, "--max-upload")         ? &chosen.max_upload
                    : g_str_equal(flag, "--max-unsent")       ? &chosen.max_unsent
                    : g_str_equal(flag, "--max-reply-memory") ? &chosen.max_reply_memory
                    : g_str_equal(flag, "--max-memory")       ? &chosen.max_memory
                                                              : &chosen.max_disk;
    return parse_size(flag, text, 1, 1LL << 50, size, error);
}

static gboolean take_budget(const char *flag, const char *text, void *data G_GNUC_UNUSED,
                            GError **error)
{
    return parse_size(flag, text, 16 << 20, 1LL << 50, &chosen.max_database, error);
}

static gboolean print_version(const char *flag G_GNUC_UNUSED, const char *text G_GNUC_UNUSED,
                              void *data G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    puts("fetchline-server " FETCHLINE_VERSION);
    exit(0);
}

#define TEXT(flag, member, value, help)                                                            \
    {flag, 0, 0, G_OPTION_ARG_FILENAME, &chosen.member, help, value}
#define NUMBER(flag, member, value, help)                                                          \
    {flag, 0, 0, G_OPTION_ARG_INT, &chosen.member, help, value}
#define SIZE(flag, help) {flag, 0, 0, G_OPTION_ARG_CALLBACK, (gpointer)take_size, help, "SIZE"}

static const GOptionEntry flags[] = {
    TEXT("data", data, "DIR", "Keep the admin token and any private database here"),
    TEXT("listen", listen, "HOST:PORT", "Serve here (127.0.0.1:8470); port 0 picks a free one"),
    TEXT("url", url, "URL", "The public address of the service, for links"),
    TEXT("database", database, "URL",
         "Use this PostgreSQL database ($FETCHLINE_DATABASE, or a private one)"),
    NUMBER("database-connections", database_connections, "N",
           "The most connections to open to the database (18)"),
    NUMBER("database-timeout", database_timeout, "SECONDS",
           "Give up on a statement after this long (60)"),
    TEXT("restore", restore, "FILE", "First load this backup into the empty database"),
    NUMBER("workers", workers, "N", "Start this many workers (half the cores)"),
    NUMBER("worker-cache-mib", worker_cache_mib, "N",
           "The size of the cache of each of them (1024)"),
    TEXT("worker-socket", worker_socket, "PATH", "Other workers connect here (DIR/worker.sock)"),
    TEXT("user", user, "NAME", "When root, run PostgreSQL and jobs as this user (nobody)"),
    {"public-read", 0, 0, G_OPTION_ARG_NONE, &chosen.public_read, "Let anyone read every project",
     NULL},
    TEXT("tls-certificate", tls_certificate, "FILE", "Serve HTTPS with this PEM certificate chain"),
    TEXT("tls-key", tls_key, "FILE", "The certificate's private key, if it is in another file"),
    SIZE("max-upload", "The largest request body (2G)"),
    SIZE("max-reply-memory", "Memory for exports, comparisons and large replies together (512M)"),
    SIZE("max-unsent", "The part of that for large replies that are still being read (a quarter)"),
    NUMBER("reply-wait", reply_wait, "SECONDS",
           "Refuse a request that waits this long for it (120)"),
    SIZE("max-memory", "The most memory that a job may ask for (16G)"),
    SIZE("max-disk", "The most disk that a job may ask for (16G)"),
    NUMBER("max-timeout", max_timeout, "SECONDS", "The most time that a job may ask for (14400)"),
    NUMBER("max-queued", max_queued, "N", "The most queued jobs for each project (1000)"),
    NUMBER("max-connections", max_connections, "N", "The most open connections (512)"),
    NUMBER("max-waiters", max_waiters, "N",
           "The most requests that may wait or stream events at once (256)"),
    NUMBER("client-timeout", client_timeout, "SECONDS", "Drop a client that stalls this long (30)"),
    NUMBER("lease", lease, "SECONDS", "Queue a job again if its worker is silent this long (15)"),
    NUMBER("worker-wait", worker_wait, "SECONDS",
           "Wait this long for the only workers that can run a job to come back (120)"),
    NUMBER("drain", drain, "SECONDS", "On SIGTERM, give running jobs this long to end (20)"),
    NUMBER("keep-uploads", keep_uploads, "DAYS", "Keep unused uploads this long (30)"),
    NUMBER("keep-profiles", keep_profiles, "DAYS",
           "Keep a job's profile and log this long (forever)"),
    NUMBER("keep-branch-profiles", keep_branch_profiles, "DAYS",
           "Keep those of a merged or abandoned branch this long after its last job (forever)"),
    {"max-database", 0, 0, G_OPTION_ARG_CALLBACK, (gpointer)take_budget,
     "Refuse uploads that would make the database larger (no limit)", "SIZE"},
    TEXT("object-store", object_store, "URL",
         "Keep uploads in this S3 bucket, with the key in $AWS_ACCESS_KEY_ID and "
         "$AWS_SECRET_ACCESS_KEY"),
    {"leave-object-store", 0, 0, G_OPTION_ARG_NONE, &chosen.leave_object_store,
     "Move the uploads from --object-store back into the database", NULL},
    NUMBER("keep-objects", keep_objects, "HOURS",
           "Keep unused objects this long, for backups (24)"),
    {"version", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, (gpointer)print_version,
     "Print the version", NULL},
    G_OPTION_ENTRY_NULL,
};

static bool check_range(const char *flag, int value, int min, int max, GError **error)
{
    if (value < min || value > max)
        return fail(error, "bad_flag", "%s must be from %d to %d", flag, min, max);
    return true;
}

static bool check_days(const char *flag, int days, GError **error)
{
    return days == KEEP_FOREVER || check_range(flag, days, 0, 36500, error);
}

static bool check_choices(GError **error)
{
    if (!chosen.data || !*chosen.data)
        return fail(error, "bad_flag",
                    "--data DIR is required: it is the folder for the server's files");
    if (chosen.tls_key && !chosen.tls_certificate)
        return fail(error, "bad_flag", "--tls-key needs --tls-certificate");
    if (chosen.url && !g_str_has_prefix(chosen.url, "http://") &&
        !g_str_has_prefix(chosen.url, "https://"))
        return fail(error, "bad_flag", "--url must start with http:// or https://");
    return check_range("--workers", chosen.workers, 0, 1024, error) &&
           check_range("--worker-cache-mib", chosen.worker_cache_mib, 0, 1 << 20, error) &&
           check_range("--max-timeout", chosen.max_timeout, 1, 7 * 86400, error) &&
           check_range("--max-queued", chosen.max_queued, 1, 1000000, error) &&
           check_range("--max-connections", chosen.max_connections, 1, 10000, error) &&
           check_range("--max-waiters", chosen.max_waiters, 1, 10000, error) &&
           check_range("--database-connections", chosen.database_connections, 5, 1000, error) &&
           check_range("--database-timeout", chosen.database_timeout, 2, 86400, error) &&
           check_range("--reply-wait", chosen.reply_wait, 0, 86400, error) &&
           check_days("--keep-profiles", chosen.keep_profiles, error) &&
           check_days("--keep-branch-profiles", chosen.keep_branch_profiles, error) &&
           check_range("--client-timeout", chosen.client_timeout, 1, 3600, error) &&
           check_range("--lease", chosen.lease, 3, 3600, error) &&
           check_range("--worker-wait", chosen.worker_wait, 30, 7 * 86400, error) &&
           check_range("--drain", chosen.drain, 0, 7 * 86400, error) &&
           check_range("--keep-uploads", chosen.keep_uploads, 0, 36500, error);
}

/* Trimmed, since a secret from a file often ends with a line end. No child process inherits it. */
static char *take_variable(const char *name)
{
    g_autofree char *value = g_strdup(g_getenv(name));
    g_unsetenv(name);
    return value && *g_strstrip(value) ? g_steal_pointer(&value) : NULL;
}

static bool choose_object_store(GError **error)
{
    if (!chosen.object_store)
        return !chosen.leave_object_store ||
               fail(error, "bad_flag",
                    "--leave-object-store needs --object-store, to read the uploads from");
    if (g_str_has_suffix(chosen.object_store, "/"))
        *strrchr(chosen.object_store, '/') = '\0';
    /* The message leaves the URL out, since a wrong one may hold a secret. */
    if (!g_regex_match_simple("^(?i:https?)://[][\\w.:-]+(/\\w[\\w.-]*)+$", chosen.object_store,
                              G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return fail(
            error, "bad_flag",
            "--object-store must be like https://HOST/BUCKET or https://HOST/BUCKET/FOLDER, "
            "with names of letters, digits, dots, dashes and underscores. The key "
            "goes in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
    chosen.object_key = take_variable("AWS_ACCESS_KEY_ID");
    chosen.object_secret = take_variable("AWS_SECRET_ACCESS_KEY");
    chosen.object_token = take_variable("AWS_SESSION_TOKEN");
    if (!(chosen.object_region = take_variable("AWS_REGION")))
        chosen.object_region = g_strdup("us-east-1");
    if (!chosen.object_key || !chosen.object_secret)
        return fail(
            error, "bad_flag",
            "--object-store needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment");
    if (!g_regex_match_simple("^[\\w-]{1,60}$", chosen.object_region, G_REGEX_RAW, 0))
        return fail(error, "bad_flag", "AWS_REGION must be a name such as eu-west-1");
    return check_range("--keep-objects", chosen.keep_objects, 1, 24 * 36500, error);
}

static bool derive_the_rest(GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return false;
    chosen.programs = g_path_get_dirname(self);

    g_autofree char *given = chosen.data;
    chosen.data = g_canonicalize_filename(given, NULL);
    g_autofree char *origin = g_strconcat(g_get_host_name(), ":", chosen.data, NULL);
    chosen.origin = g_utf8_make_valid(origin, -1);

    if (!chosen.max_unsent)
        chosen.max_unsent = chosen.max_reply_memory / 4;
    if (!chosen.worker_socket)
        chosen.worker_socket = g_build_filename(chosen.data, "worker.sock", NULL);
    const char *database = g_getenv("FETCHLINE_DATABASE");
    if (!chosen.database && database && *database)
        chosen.database = g_strdup(database);
    if (chosen.url && g_str_has_suffix(chosen.url, "/"))
        *strrchr(chosen.url, '/') = '\0';
    return true;
}

bool settings_parse(char **argv, GError **error)
{
    chosen.workers = MAX(1, (int)g_get_num_processors() / 2);

    g_autoptr(GOptionContext) context = g_option_context_new("--data DIR");
    g_option_context_set_summary(
        context, "Instruction-cache profiling as a service. Defaults are in parentheses.");
    g_option_context_add_main_entries(context, flags, NULL);
    g_auto(GStrv) words = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &words, error))
        return false;
    if (words[1])
        return fail(error, "bad_flag", "unexpected argument \"%s\"", words[1]);
    return check_choices(error) && choose_object_store(error) && derive_the_rest(error);
}
