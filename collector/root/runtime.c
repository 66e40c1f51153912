#include "collector/root/runtime.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collector/root/layer.h"
#include "collector/root/search_path.h"
#include "collector/root/tree.h"
#include "common/protocol/job_error.h"
#include "common/protocol/sandbox.h"
#include "common/util/error.h"

#define UNPACKED "/tmp/.fetchline-runtime"

bool runtime_open(struct runtime *runtime, int archive, const struct job_spec *spec, GError **error)
{
    struct layers layers = {
        .spec = spec, .root = UNPACKED, .subject = "The runtime", .code = "bad_runtime"};
    runtime->installed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (mkdir(UNPACKED, 0700) < 0)
        return fail(error, "internal", "cannot make " UNPACKED ": %s", g_strerror(errno));
    if (!layer_unpack(&layers, archive, false, NULL, error))
        return false;
    if (access(UNPACKED "/oci-layout", F_OK) == 0 || access(UNPACKED "/manifest.json", F_OK) == 0)
        return fail(error, "bad_runtime", "The runtime is an image's archive. Send it as `image`.");
    runtime->upload = tree_list(SANDBOX_WORK);
    runtime_plan_make(&runtime->plan, UNPACKED, runtime->upload);
    return true;
}

/* The real path for a new file, with whatever was there removed. */
static char *clear_place(const char *path)
{
    g_autofree char *real = tree_resolve(TREE_ROOT, path, TREE_MAKE | TREE_MERGE);
    return real && (unlink(real) == 0 || errno == ENOENT) ? g_steal_pointer(&real) : NULL;
}

static bool place_link(const char *target, const char *path)
{
    g_autofree char *real = clear_place(path);
    return real && symlink(target, real) == 0;
}

static bool is_same_place(const char *real, const char *path)
{
    g_autofree char *other = tree_resolve(TREE_ROOT, path, TREE_MAKE | TREE_MERGE);
    return g_strcmp0(real, other) == 0;
}

/* Makes a file known under a second path, at which every program's loader looks. */
static bool place_alias(const char *real, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return is_same_place(real, path) || place_link(real, path);
}

static bool place_file(struct runtime *runtime, const struct runtime_entry *entry)
{
    const char *libc_folder = runtime->plan.libc_folder;
    if (entry->kind == RUNTIME_LOADER && !libc_folder)
        return place_link(GLIBC_LOADER, entry->path);
    char *real = clear_place(entry->path);
    if (!real)
        return false;
    g_hash_table_add(runtime->installed, real);
    if (link(entry->source, real) < 0 || (entry->kind != RUNTIME_FILE && chmod(real, 0555) < 0))
        return false;
    if (entry->kind == RUNTIME_LOADER)
        return place_alias(real, "/lib64", GLIBC_LOADER_NAME);
    const char *name = strrchr(entry->path, '/') + 1;
    return entry->kind != RUNTIME_SHARED ||
           (place_alias(real, WORKER_LIBRARIES, name) &&
            (!libc_folder || place_alias(real, libc_folder, name)));
}

/*
 * A link to a file of the upload says where that file was. It moves there and leaves a link behind,
 * since $ORIGIN is the folder of a program's real path.
 */
static bool place_upload(const struct runtime_entry *entry)
{
    g_autofree char *file = tree_real_path(entry->source);
    if (!file || !g_str_has_prefix(file, SANDBOX_WORK "/") ||
        !g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *real = clear_place(entry->path);
    return real && rename(file, real) == 0 && symlink(real, file) == 0;
}

static bool place(struct runtime *runtime, const struct runtime_entry *entry)
{
    if (g_str_has_prefix(entry->path, SANDBOX_WORK "/") && access(entry->path, F_OK) == 0)
        return true; /* the upload's own file stays */
    if (entry->kind == RUNTIME_LINK)
        return g_str_has_prefix(entry->source, SANDBOX_WORK "/")
                   ? place_upload(entry)
                   : place_link(entry->source, entry->path);
    if (entry->kind != RUNTIME_FOLDER)
        return place_file(runtime, entry);
    g_autofree char *inside = g_build_filename(entry->path, ".", NULL);
    g_autofree char *real = tree_resolve(TREE_ROOT, inside, TREE_MAKE | TREE_MERGE);
    return real != NULL;
}

/* Another system's loader, such as Fedora's, would not look in the worker's folder. */
static bool offer_workers_libraries(const char *folder)
{
    g_autoptr(GPtrArray) names = tree_names(WORKER_LIBRARIES);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *target = g_build_filename(WORKER_LIBRARIES, names->pdata[i], NULL);
        struct stat status;
        if (lstat(path, &status) < 0 && !place_link(target, path))
            return false;
    }
    return true;
}

static bool is_below(const char *path, const char *folder)
{
    return g_str_has_prefix(path, folder) && (!path[strlen(folder)] || path[strlen(folder)] == '/');
}

/* So that a program finds the same folders closed to it as it does with no runtime. */
static void close_system_folders(void)
{
    g_autoptr(GPtrArray) paths = tree_list("/");
    g_ptr_array_add(paths, g_strdup("/"));
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        struct stat status;
        if (!is_below(path, SANDBOX_WORK) && !is_below(path, "/tmp") && lstat(path, &status) == 0 &&
            S_ISDIR(status.st_mode))
            chmod(path, 0555);
    }
}

static bool unplaceable(const char *path, const struct job_spec *spec, GError **error)
{
    if (errno == ENOSPC)
        return job_error_disk_limit(spec, "The upload and its runtime", error);
    return fail(error, "bad_runtime", "The runtime's %.500s cannot be put in its place: %s.", path,
                errno == EROFS ? "the sandbox keeps /proc, /dev, /sys and " SANDBOX_PREFIX
                                 " to itself"
                               : g_strerror(errno));
}

bool runtime_install(struct runtime *runtime, const struct job_spec *spec, GError **error)
{
    const struct runtime_plan *plan = &runtime->plan;
    g_autoptr(GPtrArray) libraries = g_ptr_array_new();
    for (guint i = 0; i < plan->entries->len; i++) {
        const struct runtime_entry *entry = &g_array_index(plan->entries, struct runtime_entry, i);
        if (entry->wanted && !place(runtime, entry))
            return unplaceable(entry->path, spec, error);
        if (entry->kind == RUNTIME_LIBRARY && !strstr(entry->path, "/gconv/"))
            g_ptr_array_add(libraries, entry->path);
    }
    if (plan->libc_folder && !offer_workers_libraries(plan->libc_folder))
        return unplaceable(plan->libc_folder, spec, error);
    tree_remove(UNPACKED, NULL);
    if (!runtime_plan_is_empty(plan))
        close_system_folders();
    runtime->search_path = search_path_find(libraries, runtime->upload);
    return true;
}
