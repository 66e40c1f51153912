/*
 * The worker's programs inherit the search path, so it names as little as it can: no folder that an
 * RPATH leads to anyway, and if it can help it none with a C library, which only its own loader can
 * use.
 */
#include "collector/root/search_path.h"

#include <string.h>

#include "collector/root/linkage.h"
#include "collector/root/tree.h"

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool leads_to(const linkage *object, const char *name)
{
    for (guint i = 0; i < object->folders->len; i++)
        if (has_file(object->folders->pdata[i], name))
            return true;
    return false;
}

/* By the object's own folders, or for a library by those of a program that may have loaded it. */
static bool is_found(const linkage *object, const char *name, const GPtrArray *objects)
{
    for (guint i = 0; !object->loader && i < objects->len; i++) {
        const linkage *program = objects->pdata[i];
        if (program->loader && (program->passes_folders || linkage_needs(program, name)) &&
            leads_to(program, name))
            return true;
    }
    return leads_to(object, name);
}

static bool is_missed(const char *name, const GPtrArray *objects)
{
    for (guint i = 0; i < objects->len; i++)
        if (linkage_needs(objects->pdata[i], name) && !is_found(objects->pdata[i], name, objects))
            return true;
    return false;
}

/* A loader that was built for its prefix has that folder's path in it. */
static bool searches_by_default(const char *loader, const char *folder)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(loader, FALSE, NULL);
    return file && g_mapped_file_get_length(file) > 0 &&
           memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), folder,
                  strlen(folder));
}

/* Whether a program has the loader in `folder`, and nothing leads it to the libc beside that. */
static bool is_libc_missed(const char *folder, const GPtrArray *objects)
{
    g_autofree char *real = tree_real_path(folder);
    for (guint i = 0; i < objects->len; i++) {
        const linkage *program = objects->pdata[i];
        g_autofree char *loader = program->loader ? tree_real_path(program->loader) : NULL;
        g_autofree char *beside = loader ? g_path_get_dirname(loader) : NULL;
        if (beside && g_strcmp0(beside, real) == 0 && linkage_needs(program, "libc.so.6") &&
            !leads_to(program, "libc.so.6") && !searches_by_default(loader, folder))
            return true;
    }
    return false;
}

static void read_objects(GPtrArray *objects, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++) {
        linkage *object = linkage_read(paths->pdata[i]);
        if (object)
            g_ptr_array_add(objects, object);
    }
}

GStrv search_path_find(const GPtrArray *libraries, const GPtrArray *upload)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func((GDestroyNotify)linkage_free);
    if (libraries->len > 0)
        read_objects(objects, upload);
    read_objects(objects, libraries);

    GPtrArray *folders = g_ptr_array_new();
    for (guint i = 0; i < libraries->len && folders->len < SEARCH_PATH_MAX_FOLDERS; i++) {
        g_autofree char *folder = g_path_get_dirname(libraries->pdata[i]);
        g_autofree char *name = g_path_get_basename(libraries->pdata[i]);
        if (!strpbrk(folder, ":;$") && /* the loader would split or expand it */
            !g_ptr_array_find_with_equal_func(folders, folder, g_str_equal, NULL) &&
            (has_file(folder, "libc.so.6") ? is_libc_missed(folder, objects)
                                           : is_missed(name, objects)))
            g_ptr_array_add(folders, g_steal_pointer(&folder));
    }
    g_ptr_array_add(folders, NULL);
    return (GStrv)g_ptr_array_free(folders, FALSE);
}
