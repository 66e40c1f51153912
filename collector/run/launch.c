#include "collector/run/launch.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "collector/ring/protocol.h"
#include "collector/run/failure.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"

enum {
    SCRIPT_LINE_BYTES = 256
};

/* The descriptors that the probe is started with. */
struct passed {
    int socket, board;
};

static const char *const engine_options[] = {
    "--tool=fetchline",
    "--quiet",
    "--command-line-only=yes", /* no .valgrindrc or VALGRIND_OPTS */
    "--trace-children=yes",
    "--fair-sched=yes",            /* or a spinning thread can starve the one that it waits for */
    "--valgrind-stacksize=262144", /* each thread's is filled as it starts */
    "--vgdb=no",
    "--sigill-diagnostics=no",
    "--num-transtab-sectors=48", /* the most: two million blocks before any is translated again */
};

bool is_runnable(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0;
}

/* As a shell finds it, by the program's own PATH. */
static char *find_program(const char *name, char *const *envp, GError **error)
{
    if (strchr(name, '/')) {
        if (is_runnable(name))
            return g_strdup(name);
        if (!g_file_test(name, G_FILE_TEST_EXISTS))
            error_set(error, "program_not_found", "There is no file %s.", name);
        else if (g_file_test(name, G_FILE_TEST_IS_DIR))
            error_set(error, "bad_program", "%s is a folder, not a program.", name);
        else
            error_set(error, "bad_program", "%s is not executable: run chmod +x on it.", name);
        return NULL;
    }

    const char *search = g_environ_getenv((char **)envp, "PATH");
    g_auto(GStrv) folders = g_strsplit(search ? search : "/usr/bin:/bin", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(**folder ? *folder : ".", name, NULL);
        if (is_runnable(path))
            return g_steal_pointer(&path);
    }
    error_set(error, "program_not_found",
              "There is no program %s on PATH. For one in this folder, write ./%s.", name, name);
    return NULL;
}

static bool check_loader(int fd, const Elf64_Ehdr *header, GError **error)
{
    for (int i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        char loader[PATH_MAX] = "";
        if (pread(fd, &segment, sizeof segment, header->e_phoff + i * sizeof segment) ==
                sizeof segment &&
            segment.p_type == PT_INTERP &&
            pread(fd, loader, MIN(segment.p_filesz, sizeof loader - 1), segment.p_offset) > 0 &&
            access(loader, R_OK) != 0)
            return fail(
                error, "missing_library",
                "The program needs the dynamic loader %s, which was not found. " LIBRARY_ADVICE,
                loader);
    }
    return true;
}

/* As Linux reads the first line, in which a carriage return is part of a word. */
static bool check_script(int fd, const char *path, GError **error)
{
    char line[SCRIPT_LINE_BYTES] = "";
    if (pread(fd, line, sizeof line - 1, strlen("#!")) < 0)
        return fail(error, "bad_program", "%s cannot be read: %s.", path, g_strerror(errno));
    char *interpreter = line + strspn(line, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    if (g_str_has_suffix(interpreter, "\r"))
        return fail(error, "bad_program", "%s has Windows line endings: run dos2unix on it.", path);
    return is_runnable(interpreter) ||
           fail(error, "bad_program",
                "%s needs the interpreter \"%s\", which was not found. Change its #! line.", path,
                interpreter);
}

/* Valgrind would refuse these too, but with unclear messages. */
static bool check_program(const char *path, GError **error)
{
    auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
    Elf64_Ehdr header = {0};
    ssize_t length = fd < 0 ? -1 : read(fd, &header, sizeof header);
    if (length < 0)
        return fail(error, "bad_program", "%s cannot be read: %s.", path, g_strerror(errno));
    if (memcmp(header.e_ident, "#!", 2) == 0)
        return check_script(fd, path, error);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return fail(error, "bad_program",
                    "%s is neither an ELF program nor a script that starts with #!.", path);
    if (length < (ssize_t)sizeof header)
        return fail(error, "bad_program", "%s is truncated: its ELF header is incomplete.", path);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return fail(error, "bad_program", "%s is not built for x86-64.", path);
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return fail(error, "bad_program", "%s is an ELF file but not a linked program.", path);
    if (header.e_entry == 0)
        return fail(error, "bad_program",
                    "%s is a shared library. Profile a program that calls it.", path);
    return check_loader(fd, &header, error);
}

/* Without the option, a host that is older than the default shows the processor that it can. */
static bool check_isa(enum isa isa, GError **error)
{
    g_autofree char *missing = isa_missing_sets(isa);
    return isa == ISA_V3 || !*missing ||
           fail(error, "unsupported_isa",
                "This machine cannot run isa=%s: its processor lacks %s. Leave the option out, or "
                "use a machine with AVX-512.",
                isa_names[isa], missing);
}

static char *find_probe(GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = self ? g_path_get_dirname(self) : g_strdup("/");
    g_autofree char *probe = g_canonicalize_filename("../" HELPER_DIR "/probe", folder);
    if (is_runnable(probe))
        return g_steal_pointer(&probe);
    error_set(error, "internal", "The probe is not at %s: run meson install, with /proc mounted.",
              probe);
    return NULL;
}

/* Valgrind would otherwise give the main thread 16 MiB at most. */
static uint64_t main_stack_bytes(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    return CLAMP(limit.rlim_cur, MAIN_STACK_LEAST_BYTES, MAIN_STACK_MOST_BYTES);
}

static GPtrArray *probe_command(const struct run_request *request, const char *probe,
                                const char *program, const struct passed *passed)
{
    GPtrArray *words = g_ptr_array_new_null_terminated(0, g_free, true);
    g_ptr_array_add(words, g_strdup(probe));
    for (size_t i = 0; i < G_N_ELEMENTS(engine_options); i++)
        g_ptr_array_add(words, g_strdup(engine_options[i]));
    g_ptr_array_add(words, g_strdup_printf("--max-threads=%d", LAUNCH_MAX_THREADS + 1));
    g_ptr_array_add(words, g_strdup_printf("--main-stacksize=%" PRIu64, main_stack_bytes()));
    g_ptr_array_add(words, g_strdup_printf("--socket=%d", passed->socket));
    g_ptr_array_add(words, g_strdup_printf("--seed=%" PRIu64, run_seed(request)));
    g_ptr_array_add(words, g_strconcat("--name=", request->argv[0], NULL));
    if (request->load)
        g_ptr_array_add(words, g_strdup("--server"));
    if (request->options->suite)
        g_ptr_array_add(words, g_strdup("--stops"));
    if (request->options->isa == ISA_V4)
        g_ptr_array_add(words, g_strdup("--isa=v4"));
    if (passed->board >= 0)
        g_ptr_array_add(words, g_strdup_printf("--board=%d", passed->board));
    g_ptr_array_add(words, g_strconcat(program[0] == '-' ? "./" : "", program, NULL));
    for (char *const *argument = request->argv + 1; *argument; argument++)
        g_ptr_array_add(words, g_strdup(*argument));
    return words;
}

static void prepare_child(void *data)
{
    const struct passed *passed = data;
    fcntl(passed->socket, F_SETFD, 0);
    if (passed->board >= 0)
        fcntl(passed->board, F_SETFD, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Valgrind would leave a vgcore file after each crash. */
    struct rlimit core = {0};
    getrlimit(RLIMIT_CORE, &core);
    core.rlim_cur = 0;
    setrlimit(RLIMIT_CORE, &core);
}

bool launch(const struct run_request *request, int board, pid_t *pid, int *socket, GError **error)
{
    if (!check_isa(request->options->isa, error))
        return false;
    g_autofree char *program = find_program(request->argv[0], request->envp, error);
    if (!program || !check_program(program, error))
        return false;
    g_autofree char *probe = find_probe(error);
    if (!probe)
        return false;

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "internal", "Cannot make the probe's socket: %s.", g_strerror(errno));
    auto_fd int ours = ends[0];
    auto_fd int theirs = ends[1];
    setsockopt(ours, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));

    struct passed passed = {theirs, board};
    g_autoptr(GPtrArray) command = probe_command(request, probe, program, &passed);
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN |
                        (request->inherit_descriptors ? G_SPAWN_LEAVE_DESCRIPTORS_OPEN : 0);
    g_autoptr(GError) cause = NULL;
    g_spawn_async(NULL, (char **)command->pdata, (char **)request->envp, flags, prepare_child,
                  &passed, pid, &cause);
    if (g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_TOO_BIG))
        return fail(error, "bad_program",
                    "The arguments or the environment are too long: Linux allows 128 KiB for each "
                    "argument or variable.");
    if (cause)
        return fail(error, "internal", "Cannot start the probe: %s.", cause->message);
    *socket = g_steal_fd(&ours);
    return true;
}
