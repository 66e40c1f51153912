#include "worker/check.h"

#include <pwd.h>
#include <string.h>

#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "worker/job.h"
#include "worker/sandbox.h"
#include "worker/spool.h"

#define TRIAL_PROGRAM "/bin/true"

/* Kernel settings that forbid the user namespaces which bubblewrap needs. */
static const struct {
    const char *path;
    char forbidding;
    const char *fix;
} obstacles[] = {
    {"/proc/sys/user/max_user_namespaces", '0', "Raise the sysctl user.max_user_namespaces."},
    {"/proc/sys/kernel/unprivileged_userns_clone", '0',
     "Set the sysctl kernel.unprivileged_userns_clone to 1."},
};

static bool setting_is(const char *path, char expected)
{
    g_autofree char *value = NULL;
    return g_file_get_contents(path, &value, NULL, NULL) && value[0] == expected;
}

static char *apparmor_fix(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *script =
        g_canonicalize_filename("../../share/fetchline/apparmor/install-profile", self);
    g_autofree char *command = g_shell_quote(script), *argument = g_shell_quote(self);
    return g_strdup_printf(
        "AppArmor restricts user namespaces on this host (the sysctl "
        "kernel.apparmor_restrict_unprivileged_userns is 1). To install the worker's profile, run: "
        "sudo %s %s\nA container needs that profile loaded on its host and named in its security "
        "options, an unmasked /proc, and a seccomp profile that allows namespaces.",
        command, argument);
}

static char *likely_fix(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++)
        if (setting_is(obstacles[i].path, obstacles[i].forbidding))
            return g_strdup(obstacles[i].fix);
    if (setting_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", '1'))
        return apparmor_fix();
    return g_strdup("The sandbox needs bubblewrap 0.8 or later and unprivileged user namespaces. "
                    "In a container, it also needs an unmasked /proc and a seccomp profile that "
                    "allows namespaces.");
}

static void ignore_packet(G_GNUC_UNUSED const struct packet *packet, G_GNUC_UNUSED void *data)
{
}

static void ignore_progress(G_GNUC_UNUSED json_t *progress, G_GNUC_UNUSED void *data)
{
}

static void ignore_output(G_GNUC_UNUSED const char *bytes, G_GNUC_UNUSED size_t length,
                          G_GNUC_UNUSED void *data)
{
}

static void on_sandbox_ended(const GError *failure, void *error)
{
    if (!failure)
        return;
    g_autofree char *fix = likely_fix();
    error_set(error, "internal", "%s. %s", failure->message, fix);
}

bool check_sandbox(const struct host *host, GError **error)
{
    static const struct sandbox_events events = {ignore_packet, ignore_output, on_sandbox_ended};
    auto_fd int empty = spool_create(error);
    if (empty < 0)
        return false;
    struct job_spec spec = {.memory = 1 << 30, .disk = 1 << 20, .processes = host->max_processes};
    struct sandbox_request request = {&spec, "--version", empty, empty, empty, empty, false};
    sandbox_start(uv_default_loop(), host, &request, &events, error);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    return !*error;
}

static void on_job_finished(json_t *result, G_GNUC_UNUSED GBytes *profile, void *error)
{
    const char *detail;
    if (json_unpack(result, "{s:{s:s}}", "error", "detail", &detail) == 0)
        error_set(error, "internal", "%s", detail);
}

static bool check_profiling(const struct host *host, GError **error)
{
    static const struct job_events events = {ignore_progress, ignore_output, on_job_finished};
    g_autofree char *program = NULL;
    size_t size;
    if (!g_file_get_contents(TRIAL_PROGRAM, &program, &size, error))
        return false;
    g_autoptr(json_t) description =
        json_pack("{s:I, s:i}", "upload_bytes", (json_int_t)size, "timeout", 60);
    struct job *job = job_new(uv_default_loop(), host, description, &events, error, error);
    if (!job || !job_receive(job, &(struct packet){PACKET_UPLOAD, (uint8_t *)program, size}, error))
        return false;
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    return !*error;
}

static void print_line(const char *state, const char *need, const char *text)
{
    g_print("%-7s %-10s %s\n", state, need, text);
}

static bool report(const char *need, const GError *failure, const char *success)
{
    print_line(failure ? "FAILED" : "ok", need, failure ? failure->message : success);
    return !failure;
}

static void report_cgroup(const struct host *host)
{
    if (host->cgroup && host->cgroup->memory && host->cgroup->pids) {
        print_line("ok", "cgroup", "the kernel caps each job's memory and processes");
        return;
    }
    g_autofree char *text =
        g_strdup_printf("%s, so the worker checks each job's memory but the kernel does not cap "
                        "it. To get the cap, run the worker as a systemd service with "
                        "Delegate=yes, on a host that uses only cgroup v2.",
                        host->cgroup ? "the memory and pids controllers are not both delegated"
                                     : host->no_cgroup->message);
    print_line("absent", "cgroup", text);
}

static void report_processor(const struct host *host)
{
    g_autofree char *missing = isa_missing_sets(ISA_V3);
    g_auto(GStrv) sets = isa_host_sets(host->max_isa);
    g_autofree char *names = g_strjoinv(" ", sets);
    g_autofree char *text =
        *missing ? g_strdup_printf("it lacks %s, so programs see an older processor, and it gets "
                                   "jobs only while no worker has %s",
                                   missing, isa_names[ISA_V3])
                 : g_strconcat("it offers ", names, NULL);
    print_line(*missing ? "absent" : "ok", "processor", text);
}

bool check_report(const struct host *host, const GError *unprepared)
{
    const struct passwd *account = getpwuid(getuid());
    g_autofree char *ready =
        g_strdup_printf("jobs run as %s under %s", account ? account->pw_name : "this user",
                        host->bubblewrap ? host->bubblewrap : "bwrap");
    if (!report("host", unprepared, ready))
        return false;

    g_autoptr(GError) error = NULL;
    check_sandbox(host, &error);
    if (!report("sandbox", error, "namespaces, mounts and the seccomp filter work"))
        return false;
    check_profiling(host, &error);
    if (!report("profiling", error, TRIAL_PROGRAM " was profiled in the sandbox"))
        return false;

    report_processor(host);
    report_cgroup(host);
    g_auto(GStrv) limits = host_limits(host);
    g_autofree char *names = g_strjoinv(" ", limits);
    g_print("Limits in force: %s\n", names);
    return true;
}
