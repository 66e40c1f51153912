#include "collector/measure/measure.h"

#include <malloc.h>
#include <sys/wait.h>

#include "collector/profile/profile.h"
#include "collector/run/follow.h"
#include "collector/suite/report.h"
#include "common/profile/variation.h"
#include "common/util/error.h"
#include "common/util/text.h"

static const char *const cpu_names[CPU_MODELS] = {
    [CPU_K8] = "k8",
    [CPU_WESTMERE] = "westmere",
    [CPU_SANDY_BRIDGE] = "sandybridge",
    [CPU_HASWELL] = "haswell",
    [CPU_SKYLAKE_AVX512] = "skylake-avx512",
};

static json_t *program_to_json(char *const *argv)
{
    json_t *arguments = json_array();
    for (char *const *argument = argv + 1; *argument; argument++)
        json_array_append_new(arguments, text_to_json(*argument));
    g_autofree char *name = g_path_get_basename(argv[0]);
    return json_pack("{s:o, s:o}", "name", text_to_json(name), "args", arguments);
}

static double seconds(struct timeval time)
{
    return time.tv_sec + time.tv_usec / 1e6;
}

/* The program under the probe, and this process since `before`. */
static json_t *usage_to_json(const struct rusage *program, const struct rusage *before)
{
    struct rusage own;
    getrusage(RUSAGE_SELF, &own);
    return json_pack("{s:f, s:f, s:I}", "user_seconds",
                     seconds(program->ru_utime) + seconds(own.ru_utime) - seconds(before->ru_utime),
                     "system_seconds",
                     seconds(program->ru_stime) + seconds(own.ru_stime) - seconds(before->ru_stime),
                     "peak_rss_bytes", (json_int_t)(program->ru_maxrss + own.ru_maxrss) * 1024);
}

/* A program can end well although the profiler stopped one of its processes. */
static json_t *warnings_to_json(struct destination *destination, int wait_status)
{
    const GError *cause = destination->evidence.cause;
    if (cause && wait_status == 0 && !g_str_equal(error_code(cause), "missing_library"))
        warnings_add(&destination->warnings, cause->message);
    return warnings_take(&destination->warnings);
}

static bool run(const struct run_request *request, struct destination *destination,
                struct run_outcome *outcome, GError **error)
{
    struct rusage before;
    getrusage(RUSAGE_SELF, &before);
    struct ending ending = {0};
    __attribute__((cleanup(driver_clear))) struct driver driver = {0};
    bool followed = request->options->suite
                        ? driver_follow(&driver, request, destination, &ending, error)
                        : follow(request, destination, &ending, error);
    g_autofree char *place = ending.place;
    g_autoptr(GError) failure = ending.failure;
    if (!followed)
        return false;
    if (!destination->started && destination->evidence.cause) {
        g_propagate_error(error, g_steal_pointer(&destination->evidence.cause));
        return false;
    }
    if (!destination->started && !WIFSIGNALED(ending.wait_status))
        return fail(error, "bad_program", "Valgrind could not load %s. See its message above.",
                    request->argv[0]);
    if (ending.wait_status == 0 && !failure && !layout_check_orders(destination->layout, error))
        return false;

    int64_t start = g_get_monotonic_time();
    json_t *profile = profile_build(destination->analysis, destination->codemap, request->options);
    if (request->options->suite)
        suite_report(&driver, profile);
    else
        suite_report_likeness(destination, profile);
    layout_report(destination->layout, destination->analysis, destination->codemap, profile);
    variation_add_to_profile(profile, destination->variation);
    json_object_set_new(profile, "warnings", warnings_to_json(destination, ending.wait_status));
    json_object_set_new(profile, "program", program_to_json(request->argv));
    json_object_set_new(profile, "engine",
                        json_pack("{s:s, s:s, s:s}", "name", "valgrind", "version",
                                  VALGRIND_VERSION, "cpu", cpu_names[destination->cpu]));
    json_t *usage = usage_to_json(&ending.usage, &before);
    json_object_set_new(usage, "translated_blocks",
                        json_pack("{s:I, s:I}", "direct",
                                  (json_int_t)destination->translated_blocks, "valgrind",
                                  (json_int_t)0));
    json_object_set_new(profile, "usage", usage);
    *outcome = (struct run_outcome){
        .profile = profile,
        .wait_status = ending.wait_status,
        .symbolize_seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC,
        .failure = failure ? g_steal_pointer(&failure)
                           : failure_explain(&destination->evidence, ending.wait_status, place),
    };
    /* In a suite, each case says so for itself. */
    if (!outcome->failure && !request->options->suite &&
        json_array_size(json_object_get(profile, "functions")) == 0)
        outcome->failure =
            failure_nothing_counted(request->options, request->load != NULL, destination->codemap,
                                    analysis_results(destination->analysis));
    return true;
}

bool run_profile(const struct run_request *request, struct run_outcome *outcome, GError **error)
{
    /* Left to itself, malloc raises this as tables are outgrown, and then keeps their memory. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    struct analysis_limits limits = analysis_default_limits;
    if (request->reference)
        limits.path_bytes = 0;
    struct destination destination = {.options = request->options,
                                      .analysis = analysis_new(request->options, &limits),
                                      .codemap = codemap_new(request->options),
                                      .layout = layout_new(request->options, request->layout_plan)};
    codemap_set_origins(destination.codemap, request->origins);
    struct server server = {.codemap = destination.codemap};
    if (request->load) {
        destination.server = &server;
        destination.variation = VARIATION_LOAD;
    }
    bool profiled = run(request, &destination, outcome, error);
    server_clear(&server);
    evidence_clear(&destination.evidence);
    json_decref(warnings_take(&destination.warnings));
    analysis_free(destination.analysis);
    codemap_free(destination.codemap);
    layout_free(destination.layout);
    return profiled;
}
