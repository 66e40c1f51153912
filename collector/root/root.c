#include "collector/root/root.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <string.h>
#include <unistd.h>

#include "common/protocol/sandbox.h"
#include "common/util/error.h"

bool root_is_own(void)
{
    return access(SANDBOX_WORKER, F_OK) == 0;
}

/* The loader only warns if it cannot use an auditing module. */
bool root_check_seal(GError **error)
{
    g_unsetenv("LD_AUDIT");
    return !root_is_own() || !dlopen(LIBANL_SO, RTLD_LAZY) ||
           fail(error, "internal",
                "The collector could load a job's libraries, because " SANDBOX_SEAL
                " is not in force. Install Fetchline again.");
}

bool root_add_image(struct root *root, int archive, const struct job_spec *spec, GError **error)
{
    root->is_image = spec->root == JOB_ROOT_IMAGE;
    if (!root->is_image)
        return true;
    if (!oci_install(archive, spec, &root->image, error))
        return false;
    const char *folder = job_spec_is_lone_image(spec) ? root->image.folder : SANDBOX_WORK;
    return chdir(folder) == 0 ||
           fail(error, "bad_image", "The image's folder %.500s cannot be entered: %s.", folder,
                g_strerror(errno));
}

bool root_add_runtime(struct root *root, int archive, const struct job_spec *spec, GError **error)
{
    if (spec->root != JOB_ROOT_RUNTIME)
        return true;
    if (!runtime_open(&root->runtime, archive, spec, error))
        return false;
    root->needs_own = !runtime_plan_is_empty(&root->runtime.plan) && !root_is_own();
    if (root->needs_own)
        return fail(error, "internal", "The job's runtime needs a root of its own.");
    return runtime_install(&root->runtime, spec, error);
}

/* What a distribution installs, and a C library or a compiler's libraries under any prefix. */
static bool is_system_of_image(const char *path)
{
    return g_regex_match_simple(
        "^(/usr)?/(lib|lib64|libexec|bin|sbin)/|/gconv/|"
        "/(ld-[^/]*|libc)\\.so[0-9.]*$|"
        "/lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|gomp|gfortran)(-[0-9.]+\\.so|\\.so\\.[0-9.]+)$",
        path, G_REGEX_RAW, 0);
}

enum origin root_origin_of(const char *path, const void *data)
{
    const struct root *root = data;
    if (g_str_has_prefix(path, SANDBOX_PREFIX "/"))
        return ORIGIN_MACHINE;
    bool brought = !root->is_image
                       ? g_hash_table_contains(root->runtime.installed, path)
                       : g_strcmp0(path, root->program) != 0 && is_system_of_image(path);
    return brought ? ORIGIN_BROUGHT : ORIGIN_BUILD;
}
