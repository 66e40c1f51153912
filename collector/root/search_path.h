/* Finds the folders that the loader must be told of, so that it finds a runtime's libraries. */
#pragma once

#include <glib.h>

enum {
    SEARCH_PATH_MAX_FOLDERS = 64,
};

/*
 * `libraries` has the paths of those that lie outside the loader's own folders, and `upload` those
 * of the job's other files. Where it was built, the program may have found a library through
 * LD_LIBRARY_PATH, the loader's cache or its own place, none of which the sandbox has.
 */
GStrv search_path_find(const GPtrArray *libraries, const GPtrArray *upload);
