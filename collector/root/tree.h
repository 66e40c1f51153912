/*
 * Paths in a tree of uploaded files. Links are followed as if the tree's folder were the root, so
 * no path leads out of it. Nothing else runs while a tree is built, so a resolved path stays good.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The sandbox's own root, as a tree. */
#define TREE_ROOT ""

/* Where an image's archive is unpacked, out of the reach of its layers. */
#define TREE_STAGING "/fetchline-staging"

enum tree_flags {
    TREE_FOLLOW = 1 << 0, /* follow a link at the end of the path too */
    TREE_MAKE = 1 << 1,   /* make the missing folders on the way */
    /* On the way, turn each link to a folder of the worker's into a folder of links to its files.
     */
    TREE_MERGE = 1 << 2,
};

/*
 * The real path of `path` in the tree at `root`, whose last part need not exist. NULL with errno
 * set if there is none. EROFS means a folder of TREE_ROOT that is the sandbox's, such as /proc.
 */
char *tree_resolve(const char *root, const char *path, enum tree_flags flags);

/* Removes a real path and all below it, but for the sandbox's folders and the set `kept`. */
void tree_remove(const char *path, GHashTable *kept);

/* The real paths of all below a folder, in order of name. No link is followed. */
GPtrArray *tree_list(const char *folder);

/* The names in a folder, in order. */
GPtrArray *tree_names(const char *folder);

/* As realpath(), in the sandbox's root. */
char *tree_real_path(const char *path);
