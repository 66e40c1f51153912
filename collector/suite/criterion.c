/*
 * Drives Criterion, through its mode --profile-time, which keeps no statistics and writes no files.
 *
 * In that mode, a case runs one iteration to warm up, and then as many as fit in the time that is
 * left. Criterion is told that each loop took LOOP_SECONDS, so the time that we allow sets that
 * number, and no field of its structures needs to be found. Before and after each case it calls a
 * Profiler with the case's name. LTO removes neither those calls, which are virtual, nor Bencher's
 * loops, which are never inlined.
 */
#include <string.h>

#include "collector/suite/criterion_loop.h"
#include "common/util/error.h"

enum {
    /* Linux allows 128 KiB for an argument, and each group of cases compiles the filter again. */
    MAX_FILTER_BYTES = 16 << 10,
    /* Criterion prints no more of a name than this, and then "...". */
    MAX_TITLE_BYTES = 100,
    MAX_PANIC_BYTES = 1000,
};

/* One start of the program. */
struct batch {
    struct criterion_loops loops; /* first, for its handlers */
    GPtrArray *titles;            /* the cases that it should run, as listed */
    guint begun;
    uint64_t name_address; /* of the open case */

    uint64_t write_address;
    bool panicking;
    GString *panic; /* what has gone to standard error since the case last panicked */
};

/* Criterion adds " #2", " #3" and so on to a name that it has printed before. */
static size_t length_without_number(const char *title)
{
    const char *mark = g_strrstr(title, " #");
    bool numbered = mark && mark[2] && !mark[2 + strspn(mark + 2, "0123456789")];
    return numbered ? (size_t)(mark - title) : strlen(title);
}

static gboolean are_namesakes(const void *a, const void *b)
{
    size_t length = length_without_number(a);
    return length == length_without_number(b) && memcmp(a, b, length) == 0;
}

/* The name as Criterion prints it, or NULL if `listed` is not the last line of that. */
static char *printed_name(const char *name, const char *listed)
{
    g_autoptr(GString) title = g_string_new(name);
    if (title->len > MAX_TITLE_BYTES) {
        g_string_truncate(title, g_utf8_find_prev_char(name, name + MAX_TITLE_BYTES + 1) - name);
        g_string_append(title, "...");
    }
    const char *line_break = strrchr(title->str, '\n');
    const char *line = line_break ? line_break + 1 : title->str;
    if (!g_str_equal(line, listed) &&
        (!g_str_has_prefix(listed, line) || length_without_number(listed) != strlen(line)))
        return NULL;
    return g_strconcat(title->str, listed + strlen(line), NULL);
}

static void fail_on_list(struct batch *batch)
{
    driver_fail(batch->loops.driver, "no_cases",
                "The program did not run the %u cases that it lists with --list. Their names and "
                "order must be the same each time it starts.",
                batch->titles->len);
}

static void begin_case(struct batch *batch, const struct stop *stop)
{
    struct driver *driver = batch->loops.driver;
    batch->name_address = stop_register(stop, GUEST_RSI);
    g_autofree char *name =
        stop_read_text(stop, batch->name_address, stop_register(stop, GUEST_RDX));
    g_autofree char *title = batch->begun < batch->titles->len
                                 ? printed_name(name, batch->titles->pdata[batch->begun++])
                                 : NULL;
    batch->loops = (struct criterion_loops){.driver = driver};
    if (title)
        case_list_open(&driver->cases, title);
    else
        fail_on_list(batch);
}

/*
 * Profiler::start_profiling(name, folder) or stop_profiling(), which are one function if both are
 * empty. A profiler of the user's would add its own work and write files, so it is not run.
 */
static void on_profiler(struct stop *stop, void *data)
{
    struct batch *batch = data;
    struct case_list *cases = &batch->loops.driver->cases;
    if (!cases->open) {
        begin_case(batch, stop);
    } else if (stop_register(stop, GUEST_RSI) == batch->name_address) {
        criterion_check_loops(&batch->loops);
        case_list_close(cases);
    }
    batch->panicking = false;
    stop_return(stop);
}

static void on_panic(struct stop *stop, void *data)
{
    struct batch *batch = data;
    if (!batch->panicking && batch->write_address)
        stop_add_breakpoint(stop, batch->write_address);
    batch->panicking = true;
    g_string_truncate(batch->panic, 0);
}

/* Stops are slow, so this breakpoint stays only during a panic. */
static void on_write(struct stop *stop, void *data)
{
    struct batch *batch = data;
    batch->write_address = stop->state.address;
    if (!batch->panicking) {
        stop_remove_breakpoint(stop, batch->write_address);
    } else if ((int)stop_register(stop, GUEST_RDI) == 2 && batch->panic->len < MAX_PANIC_BYTES) {
        g_autofree char *text = stop_read_text(
            stop, stop_register(stop, GUEST_RSI),
            MIN(stop_register(stop, GUEST_RDX), MAX_PANIC_BYTES - batch->panic->len));
        g_string_append(batch->panic, text);
    }
}

/* Globs for a method in both of Rust's manglings. Each name starts with its length. */
#define V0_CRATE "Cs+([0-9A-Za-z])_"
#define V0_IMPL "M?(s*([0-9A-Za-z])_)"
#define V0_BACK "B*([0-9A-Za-z])_"
#define BENCHER(type, method)                                                                      \
    "@(_ZN9criterion7bencher+([0-9])" type "$LT$*$GT$" method "17h*|"                              \
    "_RINv" V0_IMPL "Nt" V0_CRATE "9criterion7bencher?(I)Nt" V0_BACK "+([0-9])" type               \
    "?(*E)" method "*)"
#define OF_STD(module, type, method) "_[ZR]N*3std" module "*" type method "?(17h*|.*)"
#define OF_TRAIT(trait, method) "_[ZR]N*criterion*" trait "?($GT$)" method "?(17h*|.*|[BC]*)"
#define BATCHED "@(12iter_batched|16iter_batched_ref)"

static const struct hook hooks[] = {
    {BENCHER("Bencher", "4iter"), criterion_on_plain_loop},
    {BENCHER("Bencher", BATCHED), criterion_on_batched_loop},
    {BENCHER("Bencher", "11iter_custom"), criterion_on_custom_loop},
    {BENCHER("AsyncBencher", "4iter"), criterion_on_async_plain_loop},
    {BENCHER("AsyncBencher", BATCHED), criterion_on_async_batched_loop},
    {BENCHER("AsyncBencher", "11iter_custom"), criterion_on_async_custom_loop},
    {OF_STD("4time", "7Instant", "3now"), criterion_on_now},
    {OF_STD("3sys", "8Timespec", "3now"), criterion_on_now},
    {OF_STD("4time", "7Instant", "7elapsed"), criterion_on_elapsed},
    {OF_STD("3sys", "8Timespec", "12sub_timespec"), criterion_on_subtraction},
    {OF_TRAIT("Measurement", "5start"), criterion_on_start},
    {OF_TRAIT("Measurement", "3end"), criterion_on_end},
    {OF_TRAIT("Profiler", "@(15start|14stop)_profiling"), on_profiler},
    {OF_STD("9panicking", "", "panic_with_hook"), on_panic},
    {"write", on_write},
    {0},
};

/* With this set, Criterion does not run cargo to find its folder. Nothing is written there. */
static const char *const variables[] = {"CRITERION_HOME=target/criterion", NULL};

/* The user's command without the flags that choose a mode, none of which may be given twice. */
static GPtrArray *command_without_mode(char *const *argv)
{
    static const char *const modes[] = {"--bench", "--test", "--list", NULL};
    GPtrArray *words = g_ptr_array_new_null_terminated(0, NULL, true);
    g_ptr_array_add(words, argv[0]);
    for (size_t i = 1; argv[i]; i++) {
        if (g_str_equal(argv[i], "--profile-time") && argv[i + 1])
            i++;
        else if (!g_strv_contains(modes, argv[i]) &&
                 !g_str_has_prefix(argv[i], "--profile-time=") &&
                 (i > 1 || !g_str_equal(argv[i], "--")))
            g_ptr_array_add(words, argv[i]);
    }
    return words;
}

static bool takes_value(const char *flag)
{
    return g_regex_match_simple("^-[cbs]$|^--(colou?r|.*(baseline|format|-time|-level).*|"
                                "sample-size|nresamples|noise-threshold|plotting-backend)$",
                                flag, 0, 0) &&
           !strchr(flag, '=') && !g_str_equal(flag, "--discard-baseline");
}

/* Criterion takes one filter. If it refuses ours, the user's is the last word that could be one. */
static void remove_filter(struct driver *driver, GPtrArray *command)
{
    char **words = (char **)command->pdata;
    const char *arguments[] = {"--bench", "--list", "^$", NULL};
    guint place = command->len - 1;
    while (place > 0 && (words[place][0] == '-' || takes_value(words[place - 1])))
        place--;
    if (place > 0 && !driver_accepts(driver, &(struct launch){.command = words,
                                                              .arguments = arguments,
                                                              .variables = variables}))
        g_ptr_array_remove_index(command, place);
    if (g_ptr_array_find_with_equal_func(command, "--exact", g_str_equal, &place))
        g_ptr_array_remove_index(command, place);
}

/* Of a name with several lines, only the last can be told from the program's other output. */
static GPtrArray *list_cases(struct driver *driver, const GPtrArray *command)
{
    const char *arguments[] = {"--bench", "--list", NULL};
    g_auto(GStrv) lines = driver_ask(driver, &(struct launch){.command = (char **)command->pdata,
                                                              .arguments = arguments,
                                                              .variables = variables});
    if (!lines)
        return NULL;
    GPtrArray *titles = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line; line++)
        if (g_str_has_suffix(*line, ": bench") || g_str_has_suffix(*line, ": benchmark"))
            g_ptr_array_add(titles, g_strndup(*line, strrchr(*line, ':') - *line));
    return titles;
}

/* A pattern for the names of a case and its namesakes. */
static void append_pattern(GString *filter, const char *title)
{
    g_autofree char *name = g_strndup(title, length_without_number(title));
    bool cut = g_str_has_suffix(name, "...");
    for (size_t i = 0, length = strlen(name) - (cut ? strlen("...") : 0); i < length; i++) {
        if (strchr("\\.+*?()|[]{}^$", name[i]))
            g_string_append_c(filter, '\\');
        g_string_append_c(filter, name[i]);
    }
    g_string_append(filter, cut ? "" : g_str_equal(name, title) ? "$" : "( #[0-9]+)?$");
}

/* Moves some of the `waiting` cases to `titles`, and returns a filter that selects them. */
static char *choose_batch(GPtrArray *waiting, GPtrArray *titles)
{
    GString *filter = g_string_new("(^|\n)(");
    for (guint i = 0; i < waiting->len;) {
        const char *title = waiting->pdata[i];
        if (filter->len < MAX_FILTER_BYTES ||
            g_ptr_array_find_with_equal_func(titles, title, are_namesakes, NULL)) {
            g_string_append(filter, titles->len ? "|" : "");
            append_pattern(filter, title);
            g_ptr_array_add(titles, g_ptr_array_steal_index(waiting, i));
        } else {
            i++;
        }
    }
    return g_string_free(g_string_append(filter, ")"), false);
}

static void explain_panic(struct case_result *result, char *said)
{
    static const char *const endings[] = {"\nnote: run with", "\nstack backtrace:"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        char *ending = strstr(said, endings[i]);
        if (ending)
            *ending = '\0';
    }
    static const char marker[] = "panicked at ";
    char *place = strstr(said, marker);
    if (!place || !result->failure)
        return;
    g_clear_error(&result->failure);
    error_set(&result->failure, "case_error", "The case panicked at %s",
              g_strstrip(g_strdelimit(place + strlen(marker), "\n", ' ')));
}

/* After a case has failed: the later ones wait again, unless a filter would run an earlier one. */
static void put_back(const struct batch *batch, GPtrArray *waiting)
{
    g_autoptr(GPtrArray) begun = g_ptr_array_copy(batch->titles, NULL, NULL);
    g_ptr_array_set_size(begun, (int)batch->begun);
    for (guint i = batch->begun, kept = 0; i < batch->titles->len; i++) {
        char *title = batch->titles->pdata[i];
        if (!g_ptr_array_find_with_equal_func(begun, title, are_namesakes, NULL))
            g_ptr_array_insert(waiting, (int)kept++, title);
        else
            error_set(&case_list_add(&batch->loops.driver->cases, title)->failure, "case_error",
                      "The case was not run. The program had to be started again, and Criterion "
                      "cannot select it without an earlier case of the same name.");
    }
}

/* `filter` may be NULL. */
static bool run_batch(struct driver *driver, const GPtrArray *command, GPtrArray *titles,
                      const char *filter, GPtrArray *waiting)
{
    /* Half an iteration to spare. With less time than one takes, there is no second loop. */
    uint64_t iterations = driver->request->options->iterations;
    g_autofree char *seconds = g_strdup_printf(
        "%" G_GUINT64_FORMAT, (iterations > 1 ? iterations * LOOP_SECONDS : 0) + LOOP_SECONDS / 2);
    const char *arguments[] = {"--bench", "--profile-time", seconds, filter, NULL};

    g_autoptr(GString) panic = g_string_new(NULL);
    struct batch batch = {.loops.driver = driver, .titles = titles, .panic = panic};
    if (!driver_launch(driver, &(struct launch){.arguments = arguments,
                                                .variables = variables,
                                                .hooks = hooks,
                                                .data = &batch,
                                                .command = (char **)command->pdata}))
        return false;
    GPtrArray *cases = driver->cases.cases;
    struct case_result *last = batch.begun ? cases->pdata[cases->len - 1] : NULL;
    if (last && batch.panicking)
        explain_panic(last, panic->str);
    if (last && last->failure)
        put_back(&batch, waiting);
    else if (batch.begun < titles->len)
        fail_on_list(&batch);
    return !driver->error;
}

/* No filter can part a case from its namesakes. The titles still belong to `listed`. */
static GPtrArray *select_cases(const struct options *options, const GPtrArray *listed)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < listed->len; i++) {
        const char *title = listed->pdata[i];
        if (options_select_case(options, title))
            g_hash_table_add(names, g_strndup(title, length_without_number(title)));
    }
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < listed->len; i++) {
        char *title = listed->pdata[i];
        g_autofree char *name = g_strndup(title, length_without_number(title));
        if (g_hash_table_contains(names, name))
            g_ptr_array_add(selected, title);
    }
    return selected;
}

static void run(struct driver *driver)
{
    g_autoptr(GPtrArray) command = command_without_mode(driver->request->argv);
    g_autoptr(GPtrArray) listed = list_cases(driver, command);
    if (!listed)
        return;
    g_autoptr(GPtrArray) waiting = select_cases(driver->request->options, listed);
    bool going_on = driver_check_choice(driver, waiting->len, listed);
    if (going_on && waiting->len == listed->len) {
        g_autoptr(GPtrArray) all = g_steal_pointer(&waiting);
        waiting = g_ptr_array_new();
        going_on = run_batch(driver, command, all, NULL, waiting);
    }
    if (going_on && waiting->len)
        remove_filter(driver, command);
    while (going_on && waiting->len) {
        g_autoptr(GPtrArray) titles = g_ptr_array_new();
        g_autofree char *filter = choose_batch(waiting, titles);
        going_on = run_batch(driver, command, titles, filter, waiting);
    }
}

const struct harness criterion = {
    .name = "criterion",
    .signature = BENCHER("?(Async)Bencher", "+([0-9])iter*"),
    .run = run,
};
