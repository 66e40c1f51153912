#include "collector/root/oci.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "collector/root/layer.h"
#include "collector/root/manifest.h"
#include "collector/root/tree.h"
#include "common/protocol/job_error.h"
#include "common/protocol/sandbox.h"

/* The sandbox's lines are added to the image's, so that its user and its host have names. */
static const char *const merged_files[] = {"/etc/passwd", "/etc/group", "/etc/hosts"};

static bool is_used_again(const GPtrArray *layers, guint index)
{
    for (guint i = index + 1; i < layers->len; i++)
        if (g_str_equal(layers->pdata[i], layers->pdata[index]))
            return true;
    return false;
}

static bool unpack_layers(const GPtrArray *paths, const struct job_spec *spec, GError **error)
{
    static const char hashed[] = TREE_STAGING "/blobs/sha256/";
    struct layers layers = {
        .spec = spec, .root = TREE_ROOT, .code = "bad_image", .whiteouts = true};
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *subject = g_strdup_printf("The image, at its layer %u,", i + 1);
        layers.subject = subject;
        auto_fd int fd = open(path, O_RDWR | O_CLOEXEC);
        struct stat status;
        if (fd < 0 || fstat(fd, &status) < 0)
            return fail(error, "internal", "cannot open %s: %s", path, g_strerror(errno));
        if (!layer_unpack(&layers, fd, status.st_nlink == 1 && !is_used_again(paths, i),
                          g_str_has_prefix(path, hashed) ? path + strlen(hashed) : NULL, error))
            return false;
    }
    return true;
}

static bool unusable(const char *path, const struct job_spec *spec, GError **error)
{
    if (errno == ENOSPC)
        return job_error_disk_limit(spec, "The unpacked image", error);
    return fail(error, "bad_image", "The sandbox cannot make %.500s in the image: %s.", path,
                g_strerror(errno));
}

static bool append_lines(const char *path, const char *lines)
{
    g_autofree char *real = tree_resolve(TREE_ROOT, path, TREE_MAKE | TREE_FOLLOW);
    g_autoptr(FILE) file = real ? fopen(real, "a+e") : NULL;
    if (!file)
        return false;
    bool unfinished = fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n';
    return fseek(file, 0, SEEK_END) == 0 &&
           fprintf(file, "%s%s", unfinished ? "\n" : "", lines) >= 0 && fflush(file) == 0;
}

static bool make_folder(const char *path)
{
    g_autofree char *inside = g_build_filename(path, ".", NULL);
    g_autofree char *real = tree_resolve(TREE_ROOT, inside, TREE_MAKE);
    return real != NULL;
}

/* A bundle's files are found by their real paths, so its folder must not be a link. */
static bool make_job_folders(const struct job_spec *spec, GError **error)
{
    unlink(SANDBOX_WORK);
    if (!make_folder(SANDBOX_WORK))
        return unusable(SANDBOX_WORK, spec, error);
    return make_folder("/tmp") || unusable("/tmp", spec, error);
}

static bool replace_root(const GPtrArray *layers, const struct job_spec *spec, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(merged_files); i++) {
        g_ptr_array_add(lines, NULL);
        if (!g_file_get_contents(merged_files[i], (char **)&lines->pdata[i], NULL, NULL))
            return fail(error, "internal", "the sandbox has no %s", merged_files[i]);
    }
    tree_remove("/", NULL);
    if (!unpack_layers(layers, spec, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(merged_files); i++)
        if (!append_lines(merged_files[i], lines->pdata[i]))
            return unusable(merged_files[i], spec, error);
    return make_job_folders(spec, error);
}

static GStrv words_of(const json_t *settings, const char *name)
{
    const json_t *array = json_object_get(settings, name);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_strv_builder_add(words, json_string_value(json_array_get(array, i)));
    return g_strv_builder_end(words);
}

bool oci_install(int archive, const struct job_spec *spec, struct oci_config *config,
                 GError **error)
{
    struct layers outer = {
        .spec = spec, .root = TREE_STAGING, .subject = "The image's archive", .code = "bad_image"};
    __attribute__((cleanup(manifest_clear))) struct manifest manifest = {0};
    if (mkdir(TREE_STAGING, 0700) < 0)
        return fail(error, "internal", "cannot make " TREE_STAGING ": %s", g_strerror(errno));
    if (!layer_unpack(&outer, archive, false, NULL, error) ||
        !manifest_read(&manifest, TREE_STAGING, error) ||
        !replace_root(manifest.layers, spec, error))
        return false;
    tree_remove(TREE_STAGING, NULL);

    const json_t *settings = json_object_get(manifest.config, "config");
    *config = (struct oci_config){
        .env = words_of(settings, "Env"),
        .entrypoint = words_of(settings, "Entrypoint"),
        .cmd = words_of(settings, "Cmd"),
        .folder =
            g_build_filename("/", json_string_value(json_object_get(settings, "WorkingDir")), NULL),
    };
    return make_folder(config->folder) || unusable(config->folder, spec, error);
}

void oci_config_clear(struct oci_config *config)
{
    g_strfreev(config->env);
    g_strfreev(config->entrypoint);
    g_strfreev(config->cmd);
    g_free(config->folder);
    *config = (struct oci_config){0};
}
