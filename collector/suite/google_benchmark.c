/*
 * Drives Google Benchmark, through the functions of its class State. A shared library exports
 * those, though it is stripped.
 *
 * The library runs a case's function again and again, each time with a new State for each thread,
 * whose constructor is told how many iterations to make. We ask for two such passes, and change
 * that number: to 1 in the first, and to the rest in the second. A State does not know its case's
 * name before version 1.8, so names come from the program's own list, which is in the order of
 * running.
 */
#include <string.h>

#include "collector/model/cases.h"
#include "collector/suite/driver.h"
#include "common/profile/variation.h"

enum {
    /* Linux allows 128 KiB for an argument, and std::regex needs stack for each alternative. */
    MAX_FILTER_BYTES = 16 << 10,
    /* Far beyond the time that any case asks to run for. */
    LONG_SECONDS = 24 * 60 * 60,
};

/* The arguments of State's constructor. */
struct new_state {
    enum guest_register iterations;
    uint64_t arguments; /* their address, which with `threads` tells the cases apart */
    uint32_t threads;
    bool timed; /* not so for a case's Setup() and Teardown() */
};

struct current_case {
    uint64_t arguments;
    uint32_t threads;
    uint64_t first_asked; /* the iterations that the library wanted for the first pass */
    uint64_t states;      /* the timed ones so far */

    /* Of the latest pass. */
    uint64_t iterations; /* 0 if it is not counted */
    bool looped;         /* it has reached the timed loop */
};

/* One start of the program. */
struct batch {
    struct driver *driver;
    GPtrArray *names; /* the cases that it should run */
    guint begun;
    bool finished; /* the library has run them all */
    struct current_case current;
    GHashTable *timing; /* the threads whose timers run */
};

static uint64_t total_iterations(const struct batch *batch)
{
    /* A case that sets its own number may have data for no more. */
    uint64_t wanted = batch->driver->request->options->iterations;
    return batch->current.first_asked > 1 ? MIN(batch->current.first_asked, wanted) : wanted;
}

/* A thread with a State follows its own timer. Others count while any timer runs. */
static void set_timer(struct batch *batch, const struct stop *stop, bool running)
{
    if (running)
        g_hash_table_add(batch->timing, GSIZE_TO_POINTER(stop->state.thread));
    else
        g_hash_table_remove(batch->timing, GSIZE_TO_POINTER(stop->state.thread));
    if (stop->image)
        image_watch_thread(stop->image, running);
    analysis_watch(batch->driver->cases.analysis, g_hash_table_size(batch->timing) > 0);
}

static void end_pass(struct batch *batch)
{
    struct case_list *cases = &batch->driver->cases;
    if (g_hash_table_size(batch->timing))
        case_list_fail(cases, "case_error",
                       "The case left its timed loop early, without calling SkipWithError().");
    else if (batch->current.looped)
        case_list_end_pass(cases, batch->current.iterations);
    g_hash_table_remove_all(batch->timing);
    batch->current.looped = false;
}

static void fail_on_list(struct batch *batch)
{
    driver_fail(batch->driver, "no_cases",
                "The program did not run the %u cases that it lists with --benchmark_list_tests, "
                "so they cannot be named. It must pass its arguments to benchmark::Initialize().",
                batch->names->len);
}

static void begin_case(struct batch *batch, const struct new_state *state)
{
    end_pass(batch);
    batch->current = (struct current_case){state->arguments, state->threads, .states = 0};
    if (batch->begun < batch->names->len)
        case_list_open(&batch->driver->cases, batch->names->pdata[batch->begun++]);
    else
        fail_on_list(batch);
    if (state->threads > 1)
        *batch->driver->cases.variation |=
            batch->driver->request->options->virtual_clock ? VARIATION_SEED : VARIATION_THREADS;
}

static void begin_pass(struct batch *batch, uint64_t asked)
{
    struct current_case *current = &batch->current;
    end_pass(batch);
    uint64_t pass = current->states / current->threads;
    if (pass == 0)
        current->first_asked = asked;
    current->iterations = pass == 0 ? 1 : pass == 1 ? total_iterations(batch) - 1 : 0;
}

static void make_state(struct batch *batch, struct stop *stop, struct new_state state)
{
    struct current_case *current = &batch->current;
    state.threads = MAX(state.threads, 1);
    if (!batch->driver->cases.open || state.arguments != current->arguments ||
        state.threads != current->threads)
        begin_case(batch, &state);
    if (!state.timed)
        return;

    uint64_t asked = stop_register(stop, state.iterations);
    if (current->states % current->threads == 0)
        begin_pass(batch, asked);
    current->states++;
    /* A further repetition is kept short. A pass that seeks the case's MinTime() must grow. */
    if (current->iterations || asked == current->first_asked)
        stop_set_register(stop, state.iterations, MAX(current->iterations, 1));
    set_timer(batch, stop, false);
}

/* State(iterations, arguments, thread, threads, timer, ...), up to version 1.7. */
static void on_unnamed_state(struct stop *stop, void *batch)
{
    make_state(batch, stop,
               (struct new_state){GUEST_RSI, stop_register(stop, GUEST_RDX),
                                  stop_register(stop, GUEST_R8), stop_register(stop, GUEST_R9)});
}

/* State(name, iterations, arguments, thread, threads, timer, ...). */
static void on_named_state(struct stop *stop, void *batch)
{
    uint64_t timer = stop_read_word(stop, stop_register(stop, GUEST_RSP) + sizeof(uint64_t));
    make_state(batch, stop,
               (struct new_state){GUEST_RDX, stop_register(stop, GUEST_RCX),
                                  stop_register(stop, GUEST_R9), timer});
}

static void on_timer_started(struct stop *stop, void *data)
{
    struct batch *batch = data;
    const struct case_result *open = batch->driver->cases.open;
    if (!batch->current.iterations) {
        stop_advance_clock(stop, LONG_SECONDS); /* so that the library needs no more passes */
    } else if (open && !open->failure && !open->skipped) {
        batch->current.looped = true;
        set_timer(batch, stop, true);
    }
}

/* StartKeepRunning() calls ResumeTiming(), unless that was inlined. */
static void on_start(struct stop *stop, void *data)
{
    struct batch *batch = data;
    if (!hooks_awaits(batch->driver->hooks, stop, on_timer_started))
        hooks_await_return(batch->driver->hooks, stop, on_timer_started);
}

static void on_pause(struct stop *stop, void *batch)
{
    set_timer(batch, stop, false);
}

/* The second argument is a std::string, in the layout of either libstdc++ or libc++. */
static char *read_message(const struct stop *stop, bool of_libcxx)
{
    uint64_t string = stop_register(stop, GUEST_RSI), first = stop_read_word(stop, string);
    if (of_libcxx)
        first = first % 2 ? stop_read_word(stop, string + 2 * sizeof first) : string + 1;
    return stop_read_text(stop, first, STOP_MAX_READ);
}

/* Takes `message`. */
static void end_early(struct batch *batch, const struct stop *stop, bool failed, char *message)
{
    g_autofree char *said = message;
    g_autofree char *detail = g_strconcat("The case reported an error: ", said, NULL);
    if (failed)
        case_list_fail(&batch->driver->cases, "case_error", detail);
    else
        case_list_skip(&batch->driver->cases, said);
    set_timer(batch, stop, false);
}

static void on_error_text(struct stop *stop, void *batch)
{
    end_early(batch, stop, true,
              stop_read_text(stop, stop_register(stop, GUEST_RSI), STOP_MAX_READ));
}

static void on_error(struct stop *stop, void *batch)
{
    end_early(batch, stop, true, read_message(stop, false));
}

static void on_libcxx_error(struct stop *stop, void *batch)
{
    end_early(batch, stop, true, read_message(stop, true));
}

static void on_skip(struct stop *stop, void *batch)
{
    end_early(batch, stop, false, read_message(stop, false));
}

static void on_libcxx_skip(struct stop *stop, void *batch)
{
    end_early(batch, stop, false, read_message(stop, true));
}

/* A debug build aborts here if the repetitions differ in length. This returns an empty vector. */
static void on_statistics(struct stop *stop, G_GNUC_UNUSED void *batch)
{
    uint64_t vector = stop_register(stop, GUEST_RDI);
    for (uint64_t pointer = 0; pointer < 3; pointer++)
        stop_write_word(stop, vector + pointer * sizeof(uint64_t), 0);
    stop_set_register(stop, GUEST_RAX, vector);
    stop_return(stop);
}

static void on_all_run(G_GNUC_UNUSED struct stop *stop, void *data)
{
    struct batch *batch = data;
    end_pass(batch);
    case_list_close(&batch->driver->cases);
    batch->finished = true;
}

static void on_run(struct stop *stop, void *data)
{
    struct batch *batch = data;
    batch->finished = false;
    hooks_await_return(batch->driver->hooks, stop, on_all_run);
}

/* Of two rows that match a name, the later stands. */
static const struct hook hooks[] = {
    {"_ZN9benchmark22RunSpecifiedBenchmarksE*", on_run},
    {"_ZN9benchmark12ComputeStatsE*", on_statistics},
    {"_ZN9benchmark5StateC[12]E[lmxy]*", on_unnamed_state},
    {"_ZN9benchmark5StateC[12]E[NS]*", on_named_state},
    {"_ZN9benchmark5State16StartKeepRunningEv*", on_start},
    {"_ZN9benchmark5State12ResumeTimingEv*", on_start},
    {"_ZN9benchmark5State11PauseTimingEv*", on_pause},
    {"_ZN9benchmark5State17FinishKeepRunningEv*", on_pause},
    {"_ZN9benchmark5State13SkipWithErrorEPKc*", on_error_text},
    {"_ZN9benchmark5State13SkipWithErrorERK*", on_error},
    {"_ZN9benchmark5State13SkipWithErrorERKNSt3__1*", on_libcxx_error},
    {"_ZN9benchmark5State15SkipWithMessageERK*", on_skip},
    {"_ZN9benchmark5State15SkipWithMessageERKNSt3__1*", on_libcxx_skip},
    {0},
};

/* What the program prints besides the names is what it prints when there are none. */
static GPtrArray *list_cases(struct driver *driver)
{
    const char *arguments[] = {"--benchmark_list_tests=true", NULL, NULL};
    g_auto(GStrv) lines = driver_ask(driver, &(struct launch){.arguments = arguments});
    arguments[1] = "--benchmark_filter=^$";
    g_auto(GStrv) noise =
        lines ? driver_ask(driver, &(struct launch){.arguments = arguments}) : NULL;
    if (!noise)
        return NULL;
    guint end = g_strv_length(lines), first = g_strv_length(noise);
    while (end > 0 && first > 0 && g_str_equal(lines[end - 1], noise[first - 1])) {
        end--;
        first--;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = first; i < end; i++)
        g_ptr_array_add(names, g_strdup(lines[i]));
    return names;
}

/* As an extended regular expression, in which libstdc++ refuses needless backslashes. */
static void append_literal(GString *pattern, const char *text)
{
    for (; *text; text++) {
        if (strchr(".[\\()*+?{|^$", *text))
            g_string_append_c(pattern, '\\');
        g_string_append_c(pattern, *text);
    }
}

/*
 * Returns a flag that selects some of the `waiting` names, which are then no longer waiting. The
 * cases that it runs go to `names`.
 */
static char *choose_batch(const GPtrArray *listed, GHashTable *waiting, GPtrArray *names)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *flag = g_string_new("--benchmark_filter=^(");
    for (guint i = 0; i < listed->len; i++) {
        char *name = listed->pdata[i];
        if (flag->len < MAX_FILTER_BYTES && g_hash_table_remove(waiting, name)) {
            g_string_append(flag, names->len ? "|" : "");
            append_literal(flag, name);
            g_hash_table_add(chosen, name);
        }
        if (g_hash_table_contains(chosen, name))
            g_ptr_array_add(names, name);
    }
    return g_string_free(g_string_append(flag, ")$"), false);
}

/* `filter` may be NULL. After a crash, the cases that were not begun are waiting again. */
static bool run_batch(struct driver *driver, GPtrArray *names, const char *filter,
                      GHashTable *waiting)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_strv_builder_add(flags, driver->harness == &google_benchmark ? "--benchmark_min_time=0s"
                                                                   : "--benchmark_min_time=0");
    g_strv_builder_add(flags, driver->request->options->iterations > 1
                                  ? "--benchmark_repetitions=2"
                                  : "--benchmark_repetitions=1");
    /* Old versions refuse this flag. */
    for (char *const *argument = driver->request->argv; *argument; argument++)
        if (g_str_has_prefix(*argument, "--benchmark_enable_random_interleaving"))
            g_strv_builder_add(flags, "--benchmark_enable_random_interleaving=false");
    if (filter)
        g_strv_builder_add(flags, filter);
    g_auto(GStrv) arguments = g_strv_builder_end(flags);

    g_autoptr(GHashTable) timing = g_hash_table_new(NULL, NULL);
    struct batch batch = {.driver = driver, .names = names, .timing = timing};
    if (!driver_launch(driver, &(struct launch){.arguments = (const char *const *)arguments,
                                                .hooks = hooks,
                                                .data = &batch}))
        return false;
    if (batch.begun < names->len && (batch.finished || !batch.begun))
        fail_on_list(&batch);
    for (guint i = batch.begun; i < names->len; i++)
        g_hash_table_add(waiting, names->pdata[i]);
    /* Its namesakes cannot be run without it. */
    if (batch.begun)
        g_hash_table_remove(waiting, names->pdata[batch.begun - 1]);
    return !driver->error;
}

static void run(struct driver *driver)
{
    g_autoptr(GPtrArray) listed = list_cases(driver);
    if (!listed)
        return;
    g_autoptr(GHashTable) waiting = g_hash_table_new(g_str_hash, g_str_equal);
    guint chosen = 0;
    for (guint i = 0; i < listed->len; i++) {
        if (options_select_case(driver->request->options, listed->pdata[i])) {
            g_hash_table_add(waiting, listed->pdata[i]);
            chosen++;
        }
    }
    bool going_on = driver_check_choice(driver, chosen, listed);
    if (going_on && chosen == listed->len) {
        g_hash_table_remove_all(waiting);
        going_on = run_batch(driver, listed, NULL, waiting);
    }
    while (going_on && g_hash_table_size(waiting)) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        g_autofree char *filter = choose_batch(listed, waiting, names);
        going_on = run_batch(driver, names, filter, waiting);
    }
}

const struct harness google_benchmark = {
    .name = "google-benchmark",
    .signature = "_ZN9benchmark5StateC[12]E[NS]*",
    .run = run,
};

/* Before version 1.8, which wants a unit after a time that the older ones refuse. */
const struct harness old_google_benchmark = {
    .name = "google-benchmark",
    .signature = "_ZN9benchmark5StateC[12]E[lmxy]*",
    .run = run,
};
