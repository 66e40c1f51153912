/*
 * The worker's programs, such as the /bin/sh that system() starts, share the default folders with
 * the job's. So a library there gives way to an earlier release only if it must: a program runs
 * with a later library than it was linked with, but not with an earlier one. The parts of glibc
 * know each other's insides, so they are replaced together or not at all.
 */
#include "collector/root/runtime_plan.h"

#include <string.h>

#include "collector/root/linkage.h"
#include "collector/root/tree.h"
#include "common/protocol/sandbox.h"

static const char *const default_folders[] = {
    "/lib", "/lib64", "/lib/x86_64-linux-gnu", "/usr/lib", "/usr/lib64", WORKER_LIBRARIES, NULL,
};

static const char *const glibc_libraries[] = {
    "libBrokenLocale.so.1",   "libanl.so.1",       "libc.so.6",
    "libc_malloc_debug.so.0", "libdl.so.2",        "libm.so.6",
    "libmvec.so.1",           "libnsl.so.1",       "libnss_compat.so.2",
    "libnss_dns.so.2",        "libnss_files.so.2", "libnss_hesiod.so.2",
    "libpthread.so.0",        "libresolv.so.2",    "librt.so.1",
    "libthread_db.so.1",      "libutil.so.1",      NULL,
};

static const char *name_of(const struct runtime_entry *entry)
{
    return strrchr(entry->path, '/') + 1;
}

static struct runtime_entry *entry_at(const struct runtime_plan *plan, guint index)
{
    return &g_array_index(plan->entries, struct runtime_entry, index);
}

static bool is_for_musl(const struct runtime_entry *entry, const linkage *library)
{
    return g_str_has_prefix(name_of(entry), "ld-musl") || linkage_needs(library, "libc.so") ||
           linkage_needs(library, "libc.musl-x86_64.so.1");
}

static enum runtime_kind kind_of_file(const struct runtime_entry *entry)
{
    g_autoptr(linkage) library = linkage_read(entry->source);
    g_autofree char *folder = g_path_get_dirname(entry->path);
    if (!library)
        return RUNTIME_FILE;
    return g_strv_contains(default_folders, folder) && !is_for_musl(entry, library)
               ? RUNTIME_SHARED
               : RUNTIME_LIBRARY;
}

/* A link to a file of the runtime counts as that file, since the worker may have another there. */
static void add_entry(struct runtime_plan *plan, const char *unpacked, const char *real)
{
    struct runtime_entry entry = {.path = g_strdup(real + strlen(unpacked))};
    g_autofree char *file = tree_resolve(unpacked, entry.path, TREE_FOLLOW);
    if (file && g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        entry.source = g_steal_pointer(&file);
        entry.kind = kind_of_file(&entry);
    } else if ((entry.source = g_file_read_link(real, NULL))) {
        entry.kind = RUNTIME_LINK;
    }
    g_array_append_val(plan->entries, entry);
}

static const struct runtime_entry *find_libc(const struct runtime_plan *plan,
                                             enum runtime_kind kind)
{
    for (guint i = 0; i < plan->entries->len; i++)
        if (entry_at(plan, i)->kind == kind && g_str_equal(name_of(entry_at(plan, i)), "libc.so.6"))
            return entry_at(plan, i);
    return NULL;
}

static char *workers_copy(const struct runtime_entry *entry)
{
    return entry->kind == RUNTIME_SHARED ? g_build_filename(WORKER_LIBRARIES, name_of(entry), NULL)
                                         : g_strdup(entry->path);
}

static bool is_part_of_glibc(const struct runtime_entry *entry)
{
    if (entry->kind == RUNTIME_SHARED)
        return g_strv_contains(glibc_libraries, name_of(entry));
    const char *modules = strstr(entry->path, "/gconv/");
    g_autofree char *above = modules ? g_strndup(entry->path, modules - entry->path) : NULL;
    return entry->kind == RUNTIME_LOADER || (above && g_strv_contains(default_folders, above));
}

static bool has_later_glibc(const struct runtime_plan *plan)
{
    int ours = 0, workers = linkage_glibc_release(WORKER_LIBRARIES "/libc.so.6");
    bool has_loader = false;
    for (guint i = 0; i < plan->entries->len; i++) {
        const struct runtime_entry *entry = entry_at(plan, i);
        has_loader |= entry->kind == RUNTIME_LOADER;
        if (entry->kind != RUNTIME_SHARED || !is_part_of_glibc(entry))
            continue;
        g_autofree char *copy = workers_copy(entry);
        ours = MAX(ours, linkage_glibc_release(entry->source));
        workers = MAX(workers, linkage_glibc_release(copy));
    }
    return has_loader && ours > workers;
}

static bool same_contents(const char *path, const char *other_path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GMappedFile) other = g_mapped_file_new(other_path, FALSE, NULL);
    if (!file || !other)
        return false;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    g_autoptr(GBytes) others = g_mapped_file_get_bytes(other);
    return g_bytes_equal(bytes, others);
}

static bool is_wanted(const struct runtime_entry *entry, bool replaces_glibc)
{
    if (entry->kind == RUNTIME_FOLDER || entry->kind == RUNTIME_LINK)
        return !g_file_test(entry->path, G_FILE_TEST_EXISTS) ||
               (entry->kind == RUNTIME_LINK && g_str_has_prefix(entry->source, SANDBOX_WORK "/"));
    if (entry->kind == RUNTIME_LOADER && !replaces_glibc)
        return !g_file_test(entry->path, G_FILE_TEST_EXISTS);
    if (is_part_of_glibc(entry) || (entry->kind == RUNTIME_SHARED && replaces_glibc))
        return replaces_glibc;
    g_autofree char *copy = workers_copy(entry);
    return !g_file_test(copy, G_FILE_TEST_IS_REGULAR) || !same_contents(copy, entry->source);
}

static void clear_pair(void *pair)
{
    g_free(((struct library_pair *)pair)->workers);
}

static void keep_later_libraries(struct runtime_plan *plan, const GPtrArray *upload)
{
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct library_pair));
    g_array_set_clear_func(pairs, clear_pair);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (guint i = 0; i < plan->entries->len; i++) {
        struct runtime_entry *entry = entry_at(plan, i);
        if (!entry->wanted || (entry->kind != RUNTIME_SHARED && entry->kind != RUNTIME_LIBRARY))
            continue;
        struct library_pair pair = {entry->source, workers_copy(entry), false};
        if (!g_file_test(pair.workers, G_FILE_TEST_IS_REGULAR))
            g_clear_pointer(&pair.workers, g_free);
        g_array_append_val(pairs, pair);
        g_ptr_array_add(entries, entry);
    }
    stand_ins_find(pairs, upload);
    for (guint i = 0; i < entries->len; i++)
        ((struct runtime_entry *)entries->pdata[i])->wanted =
            !g_array_index(pairs, struct library_pair, i).stands_in;
}

static void clear_entry(void *data)
{
    struct runtime_entry *entry = data;
    g_free(entry->path);
    g_free(entry->source);
}

void runtime_plan_make(struct runtime_plan *plan, const char *unpacked, const GPtrArray *upload)
{
    *plan =
        (struct runtime_plan){.entries = g_array_new(FALSE, FALSE, sizeof(struct runtime_entry))};
    g_array_set_clear_func(plan->entries, clear_entry);
    g_autoptr(GPtrArray) paths = tree_list(unpacked);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *inside = g_strconcat(paths->pdata[i], "/", NULL);
        if (i + 1 == paths->len || !g_str_has_prefix(paths->pdata[i + 1], inside))
            add_entry(plan, unpacked, paths->pdata[i]);
    }

    /* `ldd` lists the system's loader even for a program that has another. */
    const struct runtime_entry *libc = find_libc(plan, RUNTIME_SHARED);
    bool has_own_libc = find_libc(plan, RUNTIME_LIBRARY) != NULL;
    for (guint i = 0; i < plan->entries->len; i++) {
        struct runtime_entry *entry = entry_at(plan, i);
        if (g_str_equal(name_of(entry), GLIBC_LOADER_NAME) &&
            (entry->kind == RUNTIME_SHARED ||
             (entry->kind == RUNTIME_LIBRARY && libc && !has_own_libc)))
            entry->kind = RUNTIME_LOADER;
    }
    if (libc && has_later_glibc(plan))
        plan->libc_folder = g_path_get_dirname(libc->path);
    for (guint i = 0; i < plan->entries->len; i++)
        entry_at(plan, i)->wanted = is_wanted(entry_at(plan, i), plan->libc_folder);
    /* The worker's libraries may need more than a libc under the program's own prefix has. */
    if (!plan->libc_folder && !has_own_libc)
        keep_later_libraries(plan, upload);
}

bool runtime_plan_is_empty(const struct runtime_plan *plan)
{
    for (guint i = 0; i < plan->entries->len; i++)
        if (entry_at(plan, i)->wanted)
            return false;
    return true;
}

void runtime_plan_clear(struct runtime_plan *plan)
{
    g_clear_pointer(&plan->entries, g_array_unref);
    g_clear_pointer(&plan->libc_folder, g_free);
}
