/*
 * Drives the benchmarks of a program made by `go test -c`.
 *
 * B.Run() asks for a benchmark's full name and whether it is wanted, and we can answer no. It then
 * calls the benchmark's function with b.N = 1, which is the cold pass. A function that calls Run()
 * itself is a parent. Any other is called once more, and we make that the warm pass. So a case is
 * kept open for the innermost benchmark, and dropped if that turns out to be none.
 *
 * A Go function whose stack must grow is entered twice, so each handler may run twice for one call.
 */
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

#include "collector/model/cases.h"
#include "collector/suite/go_filter.h"
#include "collector/suite/go_runtime.h"
#include "collector/suite/go_timer.h"

enum {
    MAX_MESSAGE_CHARACTERS = 1000
};

struct benchmark {
    char *name;
    uint64_t function;
    uint64_t caller;    /* the goroutine that called Run() */
    uint64_t goroutine; /* the one that is in its function, or 0 */
    unsigned calls;
    bool measured; /* `cases` selects it, and it has not shown itself a parent */
    bool wanted;   /* if it fails or skips, that is reported */
    bool parent;
    bool reported; /* it has a case already */
};

struct suite {
    struct driver *driver;
    GArray *hooks;        /* struct hook: this file's, and the timer's */
    GHashTable *finished; /* the names that a later start must not run */
    bool any_listed;
};

/* One start of the program. */
struct start {
    struct go_timer timer; /* first, so that its handlers can be given the same pointer */
    struct suite *suite;
    struct driver *driver;
    struct go_runtime runtime;
    uint64_t benchtime;     /* that flag's variable, once it has been given our value */
    uint64_t next_function; /* of the latest Run() */
    GPtrArray *running;     /* struct benchmark, the innermost last */
    bool any_failed;
    char *logged;   /* the innermost one's last message, or NULL */
    GString *crash; /* what the runtime has printed of its reason to give up */
};

static void benchmark_free(void *data)
{
    struct benchmark *benchmark = data;
    g_free(benchmark->name);
    g_free(benchmark);
}

static struct benchmark *innermost(const struct start *start)
{
    return start->running->len ? start->running->pdata[start->running->len - 1] : NULL;
}

/* Whether the innermost benchmark's case belongs in the profile. */
static bool is_case(const struct benchmark *benchmark, const struct case_result *result)
{
    if (benchmark->reported || !benchmark->wanted)
        return false;
    return result->failure || (result->skipped ? !benchmark->parent : benchmark->measured);
}

static void close_case(struct start *start)
{
    struct benchmark *benchmark = innermost(start);
    struct case_list *cases = &start->driver->cases;
    go_timer_abandon(&start->timer);
    g_clear_pointer(&start->logged, g_free);
    g_string_truncate(start->crash, 0);
    if (!is_case(benchmark, cases->open)) {
        case_list_drop_last(cases);
        return;
    }
    benchmark->reported = true;
    case_list_close(cases);
    driver_check_count(start->driver, cases->cases->len, cases->cases->len);
}

/* The results are the name in two registers, whether to run it, and whether only for its children.
 */
static void on_named(struct stop *stop, void *data)
{
    struct start *start = data;
    struct benchmark *parent = innermost(start);
    if (parent) {
        parent->parent = true;
        parent->measured = false;
        go_timer_abandon(&start->timer);
    }
    if (!(stop_register(stop, GUEST_RCX) & 1))
        return;

    const struct options *options = start->driver->request->options;
    g_autofree char *name = go_runtime_read_string(stop, GUEST_RAX, GUEST_RBX);
    bool partial = stop_register(stop, GUEST_RDI) & 1;
    bool selected = options_select_case(options, name);
    start->suite->any_listed |= !partial;
    if (g_hash_table_contains(start->suite->finished, name) ||
        (!selected && !go_filter_may_match_under(options->cases, name))) {
        stop_set_register(stop, GUEST_RCX, false);
        return;
    }

    if (parent) {
        parent->wanted |= selected;
        close_case(start);
    }
    bool reported = g_hash_table_contains(start->driver->cases.names, name);
    case_list_open(&start->driver->cases, name);
    go_runtime_hold_monitor(&start->runtime);
    struct benchmark *benchmark = g_new(struct benchmark, 1);
    *benchmark =
        (struct benchmark){.name = g_strdup(name),
                           .function = start->next_function,
                           .caller = stop_register(stop, GO_GOROUTINE),
                           .reported = reported,
                           .measured = selected && !partial,
                           .wanted = selected || go_filter_names_parent(options->cases, name)};
    g_ptr_array_add(start->running, benchmark);
}

static void on_run_done(struct stop *stop, void *data)
{
    struct start *start = data;
    const struct benchmark *benchmark = innermost(start);
    if (!benchmark || benchmark->caller != stop_register(stop, GO_GOROUTINE))
        return;
    close_case(start);
    g_hash_table_add(start->suite->finished, g_strdup(benchmark->name));
    g_ptr_array_remove_index(start->running, start->running->len - 1);
    if (innermost(start))
        case_list_open(&start->driver->cases, innermost(start)->name);
}

/* B.Run(b, name, function) */
static void on_run(struct stop *stop, void *data)
{
    struct start *start = data;
    start->next_function = stop_read_word(stop, stop_register(stop, GUEST_RDI));
    if (!hooks_awaits(start->driver->hooks, stop, on_run_done))
        hooks_await_return(start->driver->hooks, stop, on_run_done);
}

/* Tests are named by this function too. */
static void on_naming(struct stop *stop, void *data)
{
    const struct start *start = data;
    struct hooks *hooks = start->driver->hooks;
    if (hooks_awaits(hooks, stop, on_run_done) && !hooks_awaits(hooks, stop, on_named))
        hooks_await_return(hooks, stop, on_named);
}

static void on_function_done(struct stop *stop, void *data)
{
    struct start *start = data;
    innermost(start)->goroutine = 0;
    go_timer_end(&start->timer, stop);
}

static void on_function(struct stop *stop, void *data)
{
    struct start *start = data;
    const struct options *options = start->driver->request->options;
    const struct benchmark *benchmark = innermost(start);
    hooks_await_return(start->driver->hooks, stop, on_function_done);
    go_runtime_seed(&start->runtime, stop,
                    (uint32_t)(options->seed ^ options->seed >> 32) * 0x9e3779b1 +
                        g_str_hash(benchmark->name) * 2 + benchmark->calls);
    /* The runtime's naps have left the time a little uncertain, and cases seed themselves by it. */
    stop_round_calendar(stop);
    if (benchmark->measured)
        go_timer_begin(&start->timer, stop, benchmark->calls == 1 ? 1 : options->iterations - 1);
}

/* B.runN(b, n) sets b.N, and calls the function. */
static void on_call(struct stop *stop, void *data)
{
    struct start *start = data;
    struct benchmark *benchmark = innermost(start);
    if (!benchmark || benchmark->goroutine)
        return;
    uint64_t iterations = start->driver->request->options->iterations;
    if (benchmark->calls > 0) {
        /* Further calls come from -test.count and -test.cpu. */
        if (!benchmark->measured || start->driver->cases.open->iterations != 1 ||
            benchmark->calls > 1 || iterations == 1) {
            stop_return(stop);
            return;
        }
        stop_set_register(stop, GUEST_RBX, iterations - 1);
    }
    benchmark->calls++;
    benchmark->goroutine = stop_register(stop, GO_GOROUTINE);
    start->timer.expected = benchmark->measured;
    hooks_await(start->driver->hooks, stop, benchmark->function, on_function);
}

static void on_log(struct stop *stop, void *data)
{
    struct start *start = data;
    g_autofree char *whole = go_runtime_read_string(stop, GUEST_RBX, GUEST_RCX);
    g_free(start->logged);
    start->logged = g_strstrip(
        g_utf8_substring(whole, 0, MIN(g_utf8_strlen(whole, -1), MAX_MESSAGE_CHARACTERS)));
}

static void on_fail(G_GNUC_UNUSED struct stop *stop, void *data)
{
    struct start *start = data;
    g_autofree char *detail = start->logged
                                  ? g_strconcat("The case reported an error: ", start->logged, NULL)
                                  : g_strdup("The case called Fail().");
    start->any_failed |= innermost(start) != NULL;
    case_list_fail(&start->driver->cases, "case_error", detail);
    go_timer_abandon(&start->timer);
}

static void on_skip(G_GNUC_UNUSED struct stop *stop, void *data)
{
    struct start *start = data;
    case_list_skip(&start->driver->cases,
                   start->logged && *start->logged ? start->logged : "It gave no reason.");
    go_timer_abandon(&start->timer);
}

/* The goroutine will return from nothing, and another will be given its place. */
static void on_goroutine_exit(struct stop *stop, void *data)
{
    struct start *start = data;
    struct benchmark *benchmark = innermost(start);
    hooks_cancel(start->driver->hooks, stop);
    if (!benchmark || benchmark->goroutine != stop_register(stop, GO_GOROUTINE))
        return;
    benchmark->goroutine = 0;
    case_list_fail(&start->driver->cases, "case_error", "The case called runtime.Goexit().");
    go_timer_abandon(&start->timer);
}

/* The runtime prints in small pieces. */
static void on_print(struct stop *stop, void *data)
{
    const struct start *start = data;
    GString *crash = start->crash;
    if (strchr(crash->str, '\n') || crash->len > MAX_MESSAGE_CHARACTERS)
        return;
    g_autofree char *piece = go_runtime_read_string(stop, GUEST_RAX, GUEST_RBX);
    if (crash->len || g_str_has_prefix(piece, "panic: ") ||
        g_str_has_prefix(piece, "fatal error: "))
        g_string_append(crash, piece);
}

static void on_our_benchtime(G_GNUC_UNUSED struct stop *stop, G_GNUC_UNUSED void *data)
{
}

/* The first -test.benchtime is ours, and any other is ignored. */
static void on_benchtime(struct stop *stop, void *data)
{
    struct start *start = data;
    struct hooks *hooks = start->driver->hooks;
    if (!start->benchtime) {
        start->benchtime = stop_register(stop, GUEST_RAX);
        hooks_narrow(hooks, stop, GO_GOROUTINE);
        hooks_await_return(hooks, stop, on_our_benchtime);
        go_runtime_note_thread(&start->runtime, stop);
        if (stop->image)
            image_watch_alone(stop->image);
    } else if (stop_register(stop, GUEST_RAX) == start->benchtime &&
               !hooks_awaits(hooks, stop, on_our_benchtime)) {
        stop_set_register(stop, GUEST_RAX, 0); /* a nil error */
        stop_set_register(stop, GUEST_RBX, 0);
        stop_return(stop);
    }
}

static void on_tests(G_GNUC_UNUSED struct stop *stop, void *data)
{
    const struct start *start = data;
    if (!start->benchtime)
        driver_fail(start->driver, "no_cases",
                    "The Go test program did not read the flags that run its benchmarks. Make "
                    "-test.bench=. its first argument. It must be built with Go 1.18 or later.");
}

/* Packages seed themselves by the time too, while the runtime's threads race to start. */
static void on_main(struct stop *stop, G_GNUC_UNUSED void *data)
{
    stop_round_calendar(stop);
}

static void on_monitor(struct stop *stop, void *data)
{
    struct start *start = data;
    start->runtime.monitor = stop->state.thread;
}

static void on_sleep(struct stop *stop, void *data)
{
    struct start *start = data;
    go_runtime_sleep(&start->runtime, stop);
}

/* It returns memory to the system by the clock, which an allocation must later undo. */
static void on_scavenger_wake(struct stop *stop, G_GNUC_UNUSED void *data)
{
    stop_return(stop);
}

/* It draws how many bytes the heap profiler lets pass, a count that runs on from case to case. */
static void on_heap_sampling(struct stop *stop, G_GNUC_UNUSED void *data)
{
    stop_set_register(stop, GUEST_RAX, INT32_MAX);
    stop_return(stop);
}

static const struct hook own_hooks[] = {
    {"testing.(\\*durationOrCountFlag).Set", on_benchtime},
    {"testing.runTests", on_tests},
    {"testing.(\\*B).Run", on_run},
    {"testing.(\\*matcher).fullName", on_naming},
    {"testing.(\\*B).runN", on_call},
    {"testing.(\\*common).log", on_log},
    {"testing.(\\*common).logDepth", on_log},
    {"testing.(\\*common).Fail", on_fail},
    {"testing.(\\*common).SkipNow", on_skip},
    {"runtime.Goexit", on_goroutine_exit},
    {"runtime.gwrite", on_print},
    {"runtime.main", on_main},
    {"runtime.sysmon", on_monitor},
    {"runtime.usleep", on_sleep},
    {"runtime.usleep.abi0", on_sleep},
    {"runtime.(\\*scavengerState).wake", on_scavenger_wake},
    {"runtime.fastexprand", on_heap_sampling},
};

/* Of two flags the later stands, and none is read after a word that is no flag. */
static guint place_for_flags(char *const *command)
{
    guint place = 1;
    while (command[place] && !g_regex_match_simple("^--?test\\.", command[place], G_REGEX_RAW, 0))
        place++;
    return place;
}

/* The driver has failed and closed the case that the program ended in. */
static void note_crash(const struct start *start)
{
    struct case_list *cases = &start->driver->cases;
    const struct benchmark *benchmark = innermost(start);
    struct case_result *result = cases->cases->pdata[cases->cases->len - 1];
    g_hash_table_add(start->suite->finished, g_strdup(benchmark->name));
    if (!is_case(benchmark, result))
        case_list_drop_last(cases);
    else if (start->crash->len && result->failure)
        g_prefix_error(&result->failure, "The case crashed (%.*s). ",
                       (int)strcspn(start->crash->str, "\n"), start->crash->str);
}

/* Returns whether the program ended in a benchmark, so that others may be left. */
static bool run_once(struct suite *suite)
{
    struct driver *driver = suite->driver;
    g_autoptr(GPtrArray) running = g_ptr_array_new_with_free_func(benchmark_free);
    g_autoptr(GString) crash = g_string_new(NULL);
    struct start start = {.timer.driver = driver,
                          .suite = suite,
                          .driver = driver,
                          .running = running,
                          .crash = crash};
    g_autofree char *benchtime = g_strdup_printf("-test.benchtime=%" PRIu64 "x",
                                                 (uint64_t)driver->request->options->iterations);
    const char *flags[] = {benchtime, "-test.run=^$", "-test.bench=.", NULL};
    bool going_on =
        driver_launch(driver, &(struct launch){.arguments = flags,
                                               .place = place_for_flags(driver->request->argv),
                                               .variables = go_runtime_variables,
                                               .hooks = (const struct hook *)suite->hooks->data,
                                               .data = &start});
    g_free(start.logged);
    if (running->len)
        note_crash(&start);
    else if (start.any_failed && driver->ending->wait_status == W_EXITCODE(1, 0))
        driver->ending->wait_status = 0;
    return going_on && running->len;
}

static void run(struct driver *driver)
{
    g_autoptr(GHashTable) finished = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) hooks = g_array_new(true, true, sizeof(struct hook));
    g_array_append_vals(hooks, own_hooks, G_N_ELEMENTS(own_hooks));
    for (const struct hook *hook = go_timer_hooks; hook->symbol; hook++)
        g_array_append_vals(hooks, hook, 1);
    struct suite suite = {.driver = driver, .hooks = hooks, .finished = finished};
    while (run_once(&suite))
        continue;
    if (driver->cases.cases->len || driver->ending->wait_status || driver->ending->interrupted)
        return;
    if (suite.any_listed && *driver->request->options->cases)
        driver_fail(driver, "no_cases",
                    "The option `cases` matches none of the suite's cases. It is a shell pattern "
                    "for a case's whole name, such as `BenchmarkParse/*`.");
    else
        driver_check_count(driver, 0, 0);
}

const struct harness go_testing = {
    .name = "go",
    /* The function that runs each benchmark, if there is a -test.bench. */
    .signature = "testing.runBenchmarks.func1",
    .run = run,
};
