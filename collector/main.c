/* fetchline-collect: profiles a program here, with no service. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "collector/arguments.h"
#include "collector/job/job.h"
#include "collector/layout/order_files.h"
#include "collector/measure/measure.h"
#include "common/profile/report/cases.h"
#include "common/profile/report/report.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "common/util/text.h"

/* As env and timeout have them, so that they stand apart from a program's own. */
enum {
    EXIT_CASE_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

enum {
    LOGGED_PROGRESS_SECONDS = 30
};

struct progress {
    bool terminal;
    bool on_screen;
    int64_t start;
    int lines_logged;
};

/* One line that is written over on a terminal, and a line now and then in a log. */
static void show_progress(const json_t *snapshot, void *data)
{
    struct progress *progress = data;
    int seconds = (g_get_monotonic_time() - progress->start) / G_USEC_PER_SEC;
    if (!progress->terminal && seconds / LOGGED_PROGRESS_SECONDS == progress->lines_logged)
        return;
    progress->lines_logged = seconds / LOGGED_PROGRESS_SECONDS;
    progress->on_screen = progress->terminal;

    struct stats stats;
    stats_read(&stats, json_object_get(snapshot, "stats"));
    fprintf(stderr, "fetchline-collect: %d s, %s instructions, %s L1i misses%s", seconds,
            text_count((uint64_t)stats.value[STAT_INSTRUCTIONS]).text,
            text_count((uint64_t)stats.value[STAT_L1I_MISSES]).text,
            progress->terminal ? "\033[K\r" : "\n");
}

static int complain(const GError *error, int status)
{
    fprintf(stderr, "fetchline-collect: %s\n", error->message);
    return status;
}

static bool cannot_write(const char *path, GError **error)
{
    return fail(error, "bad_output", "Cannot write %s: %s.", path, g_strerror(errno));
}

/* Finds out before the run, and not after it, but leaves an earlier profile as it is. */
static bool check_output(const char *path, GError **error)
{
    if (!path || g_str_equal(path, "-"))
        return true;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(error, "bad_output", "Cannot write %s: it is a folder.", path);
    g_autofree char *folder = g_path_get_dirname(path);
    return access(path, W_OK) == 0 || (errno == ENOENT && access(folder, W_OK) == 0) ||
           cannot_write(path, error);
}

static bool write_output(const struct arguments *arguments, const json_t *profile, GError **error)
{
    if (!arguments->output)
        return true;
    g_autoptr(GBytes) report = report_render_json(arguments->format, profile, error);
    if (!report)
        return false;
    FILE *file = g_str_equal(arguments->output, "-") ? stdout : fopen(arguments->output, "w");
    if (!file)
        return cannot_write(arguments->output, error);
    size_t size;
    const void *bytes = g_bytes_get_data(report, &size);
    bool written = fwrite(bytes, 1, size, file) == size;
    return (fclose(file) == 0 && written) || cannot_write(arguments->output, error);
}

static void print_summary(const json_t *json)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(profile_t) profile = profile_read(json, PROFILE_SUMMARY, &error);
    if (!profile) {
        complain(error, 0);
        return;
    }
    /* The failure that follows says all that there is to say. */
    if (!*profile->harness && profile->stats.value[STAT_INSTRUCTIONS] == 0)
        return;
    g_autofree char *summary = report_summary(profile);
    fputs(summary, stderr);
}

static int end_as_program_did(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}

static int status_without_profile(const GError *error)
{
    const char *code = error_code(error);
    if (g_str_equal(code, "program_not_found") || g_str_equal(code, "missing_library"))
        return EXIT_NOT_FOUND;
    return g_str_equal(code, "bad_program") ? EXIT_CANNOT_RUN : EXIT_OWN_FAILURE;
}

/* `profile` is `whole`, or one of its cases. Only the whole has the orders. */
static bool deliver(const struct arguments *arguments, const json_t *profile, const json_t *whole,
                    GError **error)
{
    bool written = write_output(arguments, profile, error) &&
                   (!arguments->layout || order_files_write(arguments->layout, whole, error));
    if (!arguments->quiet)
        print_summary(profile);
    return written;
}

/* With --case, only that case's profile is wanted, and only its failure counts. */
static bool deliver_suite(const struct arguments *arguments, const json_t *profile, GError **error)
{
    g_autoptr(suite_t) suite = suite_read(profile, error);
    if (!suite)
        return false;
    if (!arguments->case_name)
        return deliver(arguments, profile, profile, error) && cases_none_failed(suite, error);
    const struct suite_case *chosen = cases_choose(suite, arguments->case_name, error);
    g_autoptr(json_t) alone = chosen ? suite_case_profile(suite, chosen) : NULL;
    return alone && deliver(arguments, alone, profile, error);
}

static int collect(const struct arguments *arguments)
{
    struct progress progress = {.terminal = isatty(STDERR_FILENO), .start = g_get_monotonic_time()};
    struct run_request request = {.options = &arguments->options,
                                  .argv = arguments->command,
                                  .envp = environ,
                                  .layout_plan = arguments->layout_plan,
                                  .load = arguments->load,
                                  .warmup = arguments->warmup,
                                  .reference = arguments->reference,
                                  .inherit_descriptors = true,
                                  .progress = arguments->quiet ? NULL : show_progress,
                                  .data = &progress,
                                  .progress_seconds =
                                      progress.terminal ? 1 : LOGGED_PROGRESS_SECONDS};
    static struct run_outcome outcome;
    g_autoptr(GError) error = NULL;
    bool profiled = run_profile(&request, &outcome, &error);
    if (progress.on_screen)
        fputs("\033[K", stderr);
    if (!profiled)
        return complain(error, status_without_profile(error));

    /* Left for the exit to free: value by value, a large one takes a tenth of a second. */
    const json_t *profile = outcome.profile;
    g_autoptr(GError) failure = outcome.failure;
    bool delivered =
        profile_is_suite(profile) ? deliver_suite(arguments, profile, &error)
        : arguments->case_name
            ? fail(&error, "no_such_case", "The run gave no cases, so no profile was written.")
            : deliver(arguments, profile, profile, &error);
    if (failure)
        complain(failure, 0);
    if (delivered)
        return end_as_program_did(outcome.wait_status);
    return complain(error, g_str_equal(error_code(error), "case_failed") ? EXIT_CASE_FAILED
                                                                         : EXIT_OWN_FAILURE);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    if (argc == 2 && g_str_equal(argv[1], "--job"))
        return job_main();
    __attribute__((cleanup(arguments_clear))) struct arguments arguments = {0};
    g_autoptr(GError) error = NULL;
    if (!arguments_parse(&arguments, argc, argv, &error) ||
        !check_output(arguments.output, &error) ||
        (arguments.layout && !order_files_prepare_folder(arguments.layout, &error)))
        return complain(error, EXIT_USAGE);
    if (arguments.version) {
        puts("fetchline-collect " FETCHLINE_VERSION);
        return 0;
    }
    return collect(&arguments);
}
