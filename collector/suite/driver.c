#include "collector/suite/driver.h"

#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "collector/model/cases.h"
#include "common/profile/report/cases.h"
#include "common/profile/suite.h"
#include "common/util/cleanup.h"

enum {
    QUOTED_OUTPUT_BYTES = 1000
};

void driver_fail(struct driver *driver, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!driver->error)
        error_set(&driver->error, code, "%s", message);
    driver->destination->abandoned = true;
}

bool driver_check_count(struct driver *driver, size_t chosen, size_t listed)
{
    if (chosen > SUITE_MAX_CASES)
        driver_fail(driver, "case_limit",
                    "The suite has more than %d cases. Split it over several jobs with the option "
                    "`cases`.",
                    SUITE_MAX_CASES);
    else if (!listed)
        driver_fail(driver, "no_cases",
                    "The program uses %s, but has no benchmarks, or its arguments leave none.",
                    suite_harness_title(driver->harness->name));
    else if (!chosen)
        driver_fail(driver, "no_cases",
                    "The option `cases` matches none of the suite's %zu cases. It is a shell "
                    "pattern for a case's whole name, such as `*Parse*`.",
                    listed);
    return !driver->error;
}

bool driver_check_choice(struct driver *driver, size_t chosen, const GPtrArray *listed)
{
    if (chosen > 0 || listed->len == 0)
        return driver_check_count(driver, chosen, listed->len);
    g_autofree char *suggestion = cases_suggest(driver->request->options->cases, listed);
    driver_fail(driver, "no_cases",
                "The option `cases` matches none of the suite's %u cases. It is a shell pattern "
                "for a case's whole name, such as `*Parse*`.%s",
                listed->len, suggestion);
    return false;
}

static GStrv command_of(const struct driver *driver, const struct launch *launch)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    char *const *given = launch->command ? launch->command : driver->request->argv;
    for (guint i = 0; *given && (!launch->place || i < launch->place); i++)
        g_strv_builder_add(words, *given++);
    if (launch->arguments)
        g_strv_builder_addv(words, (const char **)launch->arguments);
    g_strv_builder_addv(words, (const char **)given);
    return g_strv_builder_end(words);
}

static GStrv environment_of(const struct driver *driver, const struct launch *launch)
{
    GStrv environment = g_strdupv((char **)driver->request->envp);
    for (const char *const *variable = launch->variables; variable && *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], false);
    }
    /* Otherwise the first case to call a library's function would pay for looking it up. */
    return g_environ_setenv(environment, "LD_BIND_NOW", "1", false);
}

GStrv driver_ask(struct driver *driver, const struct launch *launch)
{
    g_auto(GStrv) command = command_of(driver, launch);
    g_auto(GStrv) environment = environment_of(driver, launch);
    g_autofree char *output = NULL, *errors = NULL;
    g_autoptr(GError) problem = NULL;
    int status;
    if (g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH_FROM_ENVP, NULL, NULL, &output,
                     &errors, &status, &problem) &&
        g_spawn_check_wait_status(status, &problem)) {
        if (g_str_has_suffix(output, "\n"))
            output[strlen(output) - 1] = '\0';
        return g_strsplit(output, "\n", -1);
    }
    const char *said = errors && *errors ? errors : output ? output : "";
    g_autofree char *tail =
        g_utf8_make_valid(said + strlen(said) - MIN(strlen(said), QUOTED_OUTPUT_BYTES), -1);
    g_autofree char *flags = g_strjoinv(" ", (char **)launch->arguments);
    driver_fail(driver, "no_cases",
                "The program uses %s, but failed to list its cases when it was given %s: %s.%s%s",
                suite_harness_title(driver->harness->name), flags, problem->message,
                *tail ? " It said: " : "", g_strstrip(tail));
    return NULL;
}

bool driver_accepts(const struct driver *driver, const struct launch *launch)
{
    g_auto(GStrv) command = command_of(driver, launch);
    g_auto(GStrv) environment = environment_of(driver, launch);
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    int status;
    return g_spawn_sync(NULL, command, environment, flags, NULL, NULL, NULL, NULL, &status, NULL) &&
           status == 0;
}

static void add_usage(struct rusage *sum, const struct rusage *part)
{
    timeradd(&sum->ru_utime, &part->ru_utime, &sum->ru_utime);
    timeradd(&sum->ru_stime, &part->ru_stime, &sum->ru_stime);
    sum->ru_maxrss = MAX(sum->ru_maxrss, part->ru_maxrss);
}

static void add_case_to_progress(const json_t *snapshot, void *data)
{
    const struct driver *driver = data;
    g_autoptr(json_t) progress = json_copy((json_t *)snapshot);
    if (driver->cases.open)
        json_object_set_new(progress, "case", json_string(driver->cases.open->name));
    driver->request->progress(progress, driver->request->data);
}

/* One start of the program. If its input is a file, each start reads the same part of it. */
static bool start(struct driver *driver, const struct launch *launch)
{
    g_auto(GStrv) command = command_of(driver, launch);
    g_auto(GStrv) environment = environment_of(driver, launch);
    struct run_request request = *driver->request;
    request.argv = command;
    request.envp = environment;
    request.progress = request.progress ? add_case_to_progress : NULL;
    request.data = driver;
    evidence_clear(&driver->destination->evidence);
    driver->destination->abandoned = false;

    struct ending ending = {0};
    g_autoptr(GError) error = NULL;
    off_t input = lseek(STDIN_FILENO, 0, SEEK_CUR);
    if (!follow(&request, driver->destination, &ending, &error))
        driver_fail(driver, error_code(error), "%s", error->message);
    lseek(STDIN_FILENO, input, SEEK_SET);
    add_usage(&ending.usage, &driver->ending->usage);
    g_free(driver->ending->place);
    *driver->ending = ending;
    return !driver->error && !ending.interrupted;
}

static void serve_hooks(struct stop *stop, void *data)
{
    struct driver *driver = data;
    guint cases = driver->cases.cases->len;
    hooks_serve(driver->hooks, stop);
    /* Or a case's schedule would depend on how long the earlier ones ran. */
    if (driver->cases.cases->len > cases)
        stop_restart_schedule(stop);
}

bool driver_launch(struct driver *driver, const struct launch *launch)
{
    driver->destination->on_stop = serve_hooks;
    driver->hooks = hooks_new(launch->hooks, launch->data);
    bool going_on = start(driver, launch);
    g_clear_pointer(&driver->hooks, hooks_free);

    struct ending *ending = driver->ending;
    if (driver->cases.open) {
        g_autoptr(GError) failure =
            failure_explain(&driver->destination->evidence, ending->wait_status, ending->place);
        case_list_fail(&driver->cases, failure ? error_code(failure) : "exit_status",
                       failure ? failure->message
                               : "The program exited in the middle of the case.");
        case_list_close(&driver->cases);
        if (going_on)
            ending->wait_status = 0;
    }
    return going_on && ending->wait_status == 0;
}

static void look_for_harness(struct stop *stop, void *data)
{
    struct driver *driver = data;
    driver->harness = harness_in_mapping(stop);
    driver->destination->abandoned = driver->harness != NULL;
}

static void drive_harness(struct driver *driver)
{
    struct destination *destination = driver->destination;
    analysis_renew(&destination->analysis);
    analysis_watch(destination->analysis, false);
    destination->variation = 0;
    destination->ignores_markers = true;
    case_list_clear(&driver->cases); /* of any marked program that ran first */
    case_list_init(&driver->cases);
    driver->cases.analysis = destination->analysis;
    driver->ending->wait_status = 0;
    driver->cases.variation = &destination->variation;
    driver->harness->run(driver);
    for (guint i = 0; i < driver->cases.cases->len; i++)
        destination->variation |= ((struct case_result *)driver->cases.cases->pdata[i])->variation;
}

bool driver_follow(struct driver *driver, const struct run_request *request,
                   struct destination *destination, struct ending *ending, GError **error)
{
    *driver = (struct driver){.request = request, .destination = destination, .ending = ending};
    case_list_init(&driver->cases);
    marked_init(&driver->marked);
    destination->case_of_dump = marked_case_of_dump;
    destination->on_stop = look_for_harness;
    destination->stop_data = driver;
    if (start(driver, &(struct launch){.variables = marked_variables}))
        (driver->harness ? drive_harness : marked_conclude)(driver);
    if (!driver->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&driver->error));
    return false;
}

void driver_clear(struct driver *driver)
{
    if (!driver->request)
        return;
    case_list_clear(&driver->cases);
    marked_clear(&driver->marked);
}
