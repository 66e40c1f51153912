#include "collector/run/failure.h"

#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>

#include "common/util/error.h"

void evidence_clear(struct evidence *evidence)
{
    g_clear_error(&evidence->cause);
    g_clear_pointer(&evidence->hint, g_free);
}

static GError **new_cause(struct evidence *evidence)
{
    g_clear_error(&evidence->cause);
    return &evidence->cause;
}

/* The first group of the pattern's first match, or NULL. */
static char *find(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

void evidence_add_instruction(struct evidence *evidence, const char *explanation)
{
    error_set(new_cause(evidence), "unsupported_instruction", "%s", explanation);
}

void evidence_add_loader_message(struct evidence *evidence, const char *text)
{
    g_autofree char *library = find("(?:error while loading shared libraries:|Error loading shared "
                                    "library) (.*?): (?:cannot open|No such file)",
                                    text);
    g_autofree char *glibc = find("version `(GLIBC_[^']*)' not found", text);
    g_autofree char *other = find("((?:\\S+: version `.*' not found|symbol lookup error: |"
                                  "error while loading shared libraries: |Error relocating ).*)",
                                  text);
    if (strstr(text, "CPU ISA level is lower than required"))
        error_set(new_cause(evidence), "unsupported_instruction",
                  "The program is marked as needing a newer processor than it was shown. If that "
                  "is x86-64-v4, with AVX-512, set isa=x86-64-v4, or build it with "
                  "-march=x86-64-v3.");
    else if (library)
        error_set(new_cause(evidence), "missing_library",
                  "The program needs the library %s, which was not found. " LIBRARY_ADVICE,
                  library);
    else if (glibc)
        error_set(new_cause(evidence), "missing_library",
                  "The program needs %s, which is newer than the glibc here. " LIBRARY_ADVICE,
                  glibc);
    else if (other)
        error_set(
            new_cause(evidence), "missing_library",
            "A library differs from the one that the program was linked with: %s. " LIBRARY_ADVICE,
            other);
}

void evidence_add_deadlock(struct evidence *evidence, const struct deadlock *deadlock)
{
    deadlock_explain(deadlock, new_cause(evidence));
}

void evidence_add_warning(struct evidence *evidence, const char *sentence)
{
    if (!evidence->hint)
        evidence->hint = g_strdup(sentence);
}

void evidence_add_file(struct evidence *evidence, const char *path)
{
    if (!strstr(path, "/libasan.so") && !strstr(path, "/libtsan.so"))
        return;
    g_free(evidence->hint);
    evidence->hint = g_strdup("A sanitizer cannot run under Valgrind: build without -fsanitize.");
}

void evidence_add_engine_log(struct evidence *evidence, const char *log, gboolean orderly)
{
    g_autofree char *panic = find(
        "((?:valgrind:|vex:|vex amd64->IR:|the probe cannot|VALGRIND INTERNAL|Unsupported clone|"
        "EXEC FAILED|Emulation fatal).*(?:\n +\\S.*)?)",
        log);
    if (!orderly && (strstr(log, "out of memory") || strstr(log, "find room for its ring"))) {
        error_set(new_cause(evidence), "memory_limit",
                  "Valgrind ran out of memory. Raise the memory limit, or use a smaller workload.");
    } else if (!orderly && panic) {
        error_set(new_cause(evidence), "engine_failure",
                  "Valgrind could not go on running the program: %s",
                  g_strdelimit(panic, "\n", ' '));
    } else if (strstr(log, "Stack overflow in thread")) {
        g_free(evidence->hint);
        evidence->hint = g_strdup("Its stack overflowed.");
    }
}

static char *describe_signal(int number, const char *place)
{
    const char *name = sigabbrev_np(number);
    g_autofree char *signal =
        name ? g_strconcat("SIG", name, NULL) : g_strdup_printf("signal %d", number);
    return g_strdup_printf("The program was killed by %s (%s)%s%s.", signal, g_strsignal(number),
                           place ? " in " : "", place ? place : "");
}

GError *failure_explain(const struct evidence *evidence, int wait_status, const char *place)
{
    if (wait_status == 0)
        return NULL;
    if (evidence->cause)
        return g_error_copy(evidence->cause);

    bool signalled = WIFSIGNALED(wait_status);
    g_autofree char *what =
        signalled ? describe_signal(WTERMSIG(wait_status), place)
                  : g_strdup_printf("The program exited with status %d.", WEXITSTATUS(wait_status));
    const char *advice = evidence->hint ? evidence->hint : "Its output may say why.";
    if (signalled && WTERMSIG(wait_status) == SIGKILL && !place)
        advice = "Another process sent it, or the host ran out of memory.";
    GError *failure = NULL;
    error_set(&failure, signalled ? "signal" : "exit_status", "%s %s", what, advice);
    return failure;
}

GError *failure_nothing_counted(const struct options *options, bool has_load,
                                const struct codemap *codemap, const struct results *results)
{
    g_autoptr(GString) why = g_string_new(NULL);
    if (has_load)
        g_string_append(why, " A server is counted only while `load` runs. Check that `load` sends "
                             "it requests, and waits for the answers.");
    if (*options->process)
        g_string_append(why, " Check that the option `process` matches the name of a program that "
                             "ran.");
    if (options->instr_at_start == SWITCH_OFF)
        g_string_append(why, " With `instr_at_start=0`, nothing is counted before the program runs "
                             "CALLGRIND_START_INSTRUMENTATION.");
    if (!options->collect_at_start && options->instr_at_start != SWITCH_NOT_GIVEN)
        g_string_append(why,
                        " With `collect_at_start=0` and `instr_at_start`, a thread counts only "
                        "after CALLGRIND_TOGGLE_COLLECT, and needs another after each start.");
    else if (!options->collect_at_start)
        g_string_append(why, " With `collect_at_start=0`, counting begins only when the program "
                             "runs CALLGRIND_START_INSTRUMENTATION or CALLGRIND_TOGGLE_COLLECT. "
                             "Check that it does, and that it was not built with -DNVALGRIND.");
    g_autofree char *unmatched =
        *options->collect ? codemap_explain_unmatched(codemap, results, !*options->process) : NULL;
    if (unmatched)
        g_string_append_printf(why, " %s", unmatched);
    GError *failure = NULL;
    error_set(&failure, "nothing_counted", "Nothing was counted.%s",
              why->len ? why->str : " The program's CALLGRIND_* markers kept counting off.");
    return failure;
}
