#include "collector/root/tree.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/protocol/sandbox.h"

enum {
    MAX_LINKS = 40, /* in one path, as in Linux */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FTS, fts_close)

static bool is_reserved(const char *path)
{
    static const char *const folders[] = {"/proc",        "/dev",       "/sys",
                                          SANDBOX_PREFIX, TREE_STAGING, NULL};
    return g_strv_contains(folders, path);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *tree_names(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, by_text);
    return names;
}

/* The worker's own links are copied as they are, so that they lead to the files that replace its.
 */
static bool open_up(const char *link, const char *folder)
{
    if (unlink(link) < 0 || mkdir(link, 0755) < 0)
        return false;
    g_autoptr(GPtrArray) names = tree_names(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *theirs = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *ours = g_build_filename(link, names->pdata[i], NULL);
        g_autofree char *target = g_file_read_link(theirs, NULL);
        if (symlink(target ? target : theirs, ours) < 0)
            return false;
    }
    return true;
}

struct walk {
    GString *real; /* the part that is resolved */
    GString *rest;
    size_t root_length;
    enum tree_flags flags;
    int links;
};

static void step_back(struct walk *walk)
{
    if (walk->real->len > walk->root_length)
        g_string_truncate(walk->real, strrchr(walk->real->str, '/') - walk->real->str);
}

static bool refuse(int number)
{
    errno = number;
    return false;
}

static bool follow_link(struct walk *walk, bool last)
{
    g_autofree char *target = g_file_read_link(walk->real->str, NULL);
    if (!target || ++walk->links > MAX_LINKS)
        return refuse(ELOOP);
    if (walk->flags & TREE_MERGE && !last && g_str_has_prefix(target, SANDBOX_WORKER "/"))
        return g_file_test(target, G_FILE_TEST_IS_DIR) ? open_up(walk->real->str, target)
                                                       : refuse(ENOTDIR);
    step_back(walk);
    if (target[0] == '/')
        g_string_truncate(walk->real, walk->root_length);
    g_string_prepend(g_string_prepend_c(walk->rest, '/'), target);
    return true;
}

static bool step(struct walk *walk)
{
    size_t length = strcspn(walk->rest->str, "/");
    g_autofree char *name = g_strndup(walk->rest->str, length);
    g_string_erase(walk->rest, 0, (gssize)(length + strspn(walk->rest->str + length, "/")));
    if (g_str_equal(name, ".."))
        step_back(walk);
    if (!*name || g_str_equal(name, ".") || g_str_equal(name, ".."))
        return true;

    g_string_append(g_string_append_c(walk->real, '/'), name);
    if (is_reserved(walk->real->str))
        return refuse(EROFS);
    bool last = walk->rest->len == 0;
    struct stat status;
    if (lstat(walk->real->str, &status) < 0)
        return errno == ENOENT &&
               (last || (walk->flags & TREE_MAKE && mkdir(walk->real->str, 0755) == 0));
    if (S_ISLNK(status.st_mode) && (!last || walk->flags & TREE_FOLLOW))
        return follow_link(walk, last);
    return last || S_ISDIR(status.st_mode) || refuse(ENOTDIR);
}

char *tree_resolve(const char *root, const char *path, enum tree_flags flags)
{
    g_autoptr(GString) real = g_string_new(root), rest = g_string_new(path);
    struct walk walk = {real, rest, real->len, flags, 0};
    bool resolved = rest->len < PATH_MAX || refuse(ENAMETOOLONG);
    while (resolved && rest->len > 0)
        resolved = step(&walk);
    return resolved ? g_strdup(real->len ? real->str : "/") : NULL;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static FTS *open_tree(const char *path)
{
    char *roots[] = {(char *)path, NULL};
    return fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
}

void tree_remove(const char *path, GHashTable *kept)
{
    g_autoptr(FTS) files = open_tree(path);
    for (FTSENT *entry; (entry = fts_read(files));) {
        if (entry->fts_level > 0 && is_reserved(entry->fts_path))
            fts_set(files, entry, FTS_SKIP);
        else if (entry->fts_info != FTS_D &&
                 !(kept && g_hash_table_contains(kept, entry->fts_path)))
            remove(entry->fts_path);
    }
}

GPtrArray *tree_list(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(FTS) files = open_tree(folder);
    for (FTSENT *entry; (entry = fts_read(files));) {
        if (entry->fts_level > 0 && is_reserved(entry->fts_path))
            fts_set(files, entry, FTS_SKIP);
        else if (entry->fts_level > 0 && entry->fts_info != FTS_DP)
            g_ptr_array_add(paths, g_strdup(entry->fts_path));
    }
    return paths;
}

char *tree_real_path(const char *path)
{
    char real[PATH_MAX];
    return g_strdup(realpath(path, real));
}
