#include "collector/job/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "collector/job/bundle.h"
#include "collector/run/launch.h"
#include "common/protocol/job_error.h"
#include "common/protocol/sandbox.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"

/* The length of a program's path changes its counts, so the uploaded name is not used. */
#define LONE_BINARY SANDBOX_WORK "/program"

/* Where the client puts a program's own libraries, whose names need not start with "lib". */
#define CLIENTS_LIBRARIES "fetchline-libs"

/* What container engines give an image that sets none. */
#define IMAGE_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

enum {
    MAX_LIBRARY_FOLDERS = 64
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FTS, fts_close)

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Walks in order of name, and follows no link but `root` itself. */
static FTS *walk(const char *root)
{
    char *roots[] = {(char *)root, NULL};
    return fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
}

static bool copy_binary(int upload, const struct job_spec *spec, GError **error)
{
    auto_fd int binary = open(LONE_BINARY, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0755);
    ssize_t count = -1;
    while (binary >= 0 && (count = sendfile(binary, upload, NULL, 1 << 30)) > 0)
        continue;
    if (count < 0 && errno == ENOSPC)
        return job_error_disk_limit(spec, "The upload", error);
    if (count < 0)
        return fail(error, "internal", "cannot write " LONE_BINARY ": %s", g_strerror(errno));
    return true;
}

bool workspace_fill(int upload, const struct job_spec *spec, GError **error)
{
    if (job_spec_is_lone_image(spec))
        return true;
    return spec->command ? bundle_unpack(upload, spec, error) : copy_binary(upload, spec, error);
}

/* An archive often has one folder more, or less, than its maker remembers. */
static char *suggest_path(const char *missing, bool is_command)
{
    g_autofree char *name = g_path_get_basename(missing);
    g_autoptr(FTS) files = walk(".");
    for (FTSENT *entry; (entry = fts_read(files));) {
        if (entry->fts_level > 0 && g_str_equal(entry->fts_name, name) &&
            !g_str_equal(entry->fts_path + strlen("./"), missing))
            return g_strdup_printf("Did you mean \"%s\"?", entry->fts_path + strlen("./"));
    }
    if (access("oci-layout", F_OK) == 0 || access("repositories", F_OK) == 0)
        return g_strdup("It looks like an image's archive: send it as `image`, not as `bundle`.");
    g_autofree char *installed = g_find_program_in_path(name);
    return g_strconcat(
        "Give its path from the archive's root, as `tar -tf` lists it.",
        is_command && installed
            ? " To run a program installed on the worker, bundle a #! script that starts it."
            : NULL,
        NULL);
}

/* The plain form of a path that the job names in `field`, if the bundle has it. */
static char *find_path(const char *field, const char *given, GError **error)
{
    g_autofree char *path = bundle_path(given);
    if (path && g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    g_autofree char *advice = suggest_path(path ? path : given, g_str_equal(field, "command"));
    error_set(error, "bad_bundle", "The bundle has no \"%s\", which `%s` names. %s", given, field,
              advice);
    return NULL;
}

static char *find_in_upload(const struct job_spec *spec, GError **error)
{
    if (!spec->command)
        return g_strdup(LONE_BINARY);
    g_autofree char *path = find_path("command", spec->command, error);
    if (!path)
        return NULL;
    if (!is_runnable(path)) {
        error_set(error, "bad_bundle",
                  "The bundle's \"%s\" is not a program. `command` names an x86-64 ELF program, or "
                  "a script that starts with #!; its arguments go in `args`.",
                  spec->command);
        return NULL;
    }
    return g_build_filename(SANDBOX_WORK, path, NULL);
}

/* As a shell in the image would find it, and failing that in the working directory. */
static char *find_in_image(const char *name, GStrv environment, GError **error)
{
    const char *search = strchr(name, '/') ? "" : g_environ_getenv(environment, "PATH");
    g_autofree char *with_here = g_strconcat(search, *search ? ":." : ".", NULL);
    g_auto(GStrv) folders = g_strsplit(with_here, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *base = g_canonicalize_filename(*folder, NULL);
        g_autofree char *path = g_canonicalize_filename(name, base);
        if (is_runnable(path))
            return g_steal_pointer(&path);
    }
    g_autofree char *here = g_get_current_dir();
    if (name[0] == '/')
        error_set(error, "bad_image", "The image has no executable file %s.", name);
    else
        error_set(
            error, "bad_image",
            "The image has no program \"%s\" in its working directory, %s%s%s. Give `command` "
            "as an absolute path.",
            name, here, *search ? ", or on its PATH, " : "", search);
    return NULL;
}

/* Beside a bundle, a name is the bundle's if that has it, and a relative path always is. */
static bool is_in_image(const struct job_spec *spec)
{
    if (spec->root != JOB_ROOT_IMAGE || job_spec_is_lone_image(spec))
        return spec->root == JOB_ROOT_IMAGE;
    return spec->command && (spec->command[0] == '/' ||
                             (!strchr(spec->command, '/') && access(spec->command, F_OK) < 0));
}

GStrv workspace_find_command(const struct job_spec *spec, const struct root *root,
                             GStrv environment, GError **error)
{
    bool images_own = job_spec_is_lone_image(spec) && !spec->command;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (images_own)
        g_strv_builder_addv(words, (const char **)root->image.entrypoint);
    else
        g_strv_builder_add(words, spec->command ? spec->command : LONE_BINARY);
    g_strv_builder_addv(
        words, (const char **)(images_own && !spec->args[0] ? root->image.cmd : spec->args));
    g_auto(GStrv) argv = g_strv_builder_end(words);
    if (!argv[0]) {
        error_set(error, "bad_image",
                  "The image has no ENTRYPOINT or CMD. Name the program to run in `command`.");
        return NULL;
    }
    char *program = is_in_image(spec) ? find_in_image(argv[0], environment, error)
                                      : find_in_upload(spec, error);
    if (!program)
        return NULL;
    g_free(argv[0]);
    argv[0] = program;
    return g_steal_pointer(&argv);
}

static char *hash_file(const char *path, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "re");
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    guchar block[64 << 10];
    while (file && !feof(file) && !ferror(file))
        g_checksum_update(sum, block, fread(block, 1, sizeof block, file));
    if (file && !ferror(file))
        return g_strdup(g_checksum_get_string(sum));
    error_set(error, "bad_bundle", "The bundle's input \"%s\" cannot be read: %s.", path,
              g_strerror(errno));
    return NULL;
}

/* What macOS and Windows leave in a folder that someone has looked at or packed. */
static bool is_litter(const FTSENT *entry, GStrv inputs)
{
    static const char *const names[] = {".DS_Store", "._.DS_Store", "Thumbs.db", "desktop.ini",
                                        NULL};
    g_autofree char *path = bundle_path(entry->fts_path);
    if (entry->fts_info != FTS_F || entry->fts_level == 0 ||
        g_strv_contains((const char *const *)inputs, path))
        return false;
    if (!g_str_has_prefix(entry->fts_name, "._") || g_strv_contains(names, entry->fts_name))
        return g_strv_contains(names, entry->fts_name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *described = g_build_filename(folder, entry->fts_name + strlen("._"), NULL);
    return access(described, F_OK) == 0;
}

/* What stands for an entry: a file's hash, through a link too, or where any other link points. */
static bool describe_inputs(const char *root, GStrv inputs, GTree *entries, GError **error)
{
    g_autoptr(FTS) files = walk(root);
    for (FTSENT *entry; (entry = fts_read(files));) {
        char *content = NULL;
        if (is_litter(entry, inputs)) {
            unlink(entry->fts_path); /* or a program that reads the whole folder would do more */
        } else if (g_file_test(entry->fts_path, G_FILE_TEST_IS_REGULAR)) {
            if (!(content = hash_file(entry->fts_path, error)))
                return false;
        } else if (entry->fts_info == FTS_SL) {
            content = g_file_read_link(entry->fts_path, NULL);
        }
        if (content)
            g_tree_replace(entries, bundle_path(entry->fts_path), content);
    }
    return true;
}

static int compare_paths(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

static gboolean hash_entry(void *path, void *content, void *sum)
{
    g_checksum_update(sum, path, strlen(path) + 1);
    g_checksum_update(sum, content, strlen(content) + 1);
    return FALSE;
}

char *workspace_hash_inputs(const struct job_spec *spec, GError **error)
{
    g_autoptr(GTree) entries = g_tree_new_full(compare_paths, NULL, g_free, g_free);
    for (char **input = spec->inputs; *input; input++) {
        g_autofree char *path = find_path("inputs", *input, error);
        if (!path || !describe_inputs(path, spec->inputs, entries, error))
            return NULL;
    }
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_tree_foreach(entries, hash_entry, sum);
    return g_strdup(g_checksum_get_string(sum));
}

static bool is_library(const FTSENT *entry)
{
    return (entry->fts_info == FTS_F || entry->fts_info == FTS_SL) &&
           (g_str_equal(entry->fts_parent->fts_name, CLIENTS_LIBRARIES) ||
            fnmatch("lib*.so", entry->fts_name, 0) == 0 ||
            fnmatch("lib*.so.[0-9]*", entry->fts_name, 0) == 0) &&
           !g_str_has_suffix(entry->fts_name, ".debug");
}

/* Adds each folder that holds a shared library of the bundle's, in order of path. */
static void add_library_folders(GPtrArray *folders, const struct runtime *runtime)
{
    g_autoptr(FTS) files = walk(SANDBOX_WORK);
    for (FTSENT *entry; folders->len < MAX_LIBRARY_FOLDERS && (entry = fts_read(files));) {
        if (!is_library(entry) || entry->fts_parent->fts_number ||
            (runtime->installed && g_hash_table_contains(runtime->installed, entry->fts_path)))
            continue;
        entry->fts_parent->fts_number = 1; /* marks the folder as added */
        g_autofree char *folder = g_path_get_dirname(entry->fts_path);
        if (!strpbrk(folder, ":;$")) /* the loader would split or expand it */
            g_ptr_array_add(folders, g_steal_pointer(&folder));
    }
}

static GStrv set_variables(GStrv environment, GStrv settings)
{
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        if (parts[0] && parts[1])
            environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

GStrv workspace_environment(const struct job_spec *spec, const struct root *root)
{
    GStrv environment = g_get_environ();
    if (root->is_image) {
        g_autofree char *here = g_get_current_dir();
        environment = g_environ_setenv(environment, "PWD", here, TRUE);
        environment = g_environ_setenv(environment, "PATH", IMAGE_PATH, TRUE);
        environment = set_variables(environment, root->image.env);
    }
    environment = set_variables(environment, spec->env);

    g_autoptr(GPtrArray) folders = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    const char *given = g_environ_getenv(environment, "LD_LIBRARY_PATH");
    if (given && *given)
        g_ptr_array_add(folders, g_strdup(given));
    if (!job_spec_is_lone_image(spec))
        add_library_folders(folders, &root->runtime);
    for (char **folder = root->runtime.search_path; folder && *folder; folder++)
        g_ptr_array_add(folders, g_strdup(*folder));
    if (folders->len == 0)
        return environment;
    g_autofree char *search_path = g_strjoinv(":", (char **)folders->pdata);
    return g_environ_setenv(environment, "LD_LIBRARY_PATH", search_path, TRUE);
}
