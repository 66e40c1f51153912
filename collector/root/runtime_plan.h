/* Decides which files of an unpacked runtime the job needs, and which the worker can supply. */
#pragma once

#include "collector/root/stand_ins.h"

/* Where the worker's programs find their loader. */
#define GLIBC_LOADER_NAME "ld-linux-x86-64.so.2"
#define GLIBC_LOADER "/lib64/" GLIBC_LOADER_NAME

enum runtime_kind {
    RUNTIME_FOLDER, /* an empty one, which a path with ".." goes through */
    RUNTIME_FILE,
    RUNTIME_LINK,    /* that leads to no file of the runtime */
    RUNTIME_LIBRARY, /* an ELF file that is neither of the next two */
    RUNTIME_SHARED,  /* a library for glibc in a folder that loaders search by default */
    RUNTIME_LOADER,  /* glibc's, when its libc is one of those */
};

struct runtime_entry {
    enum runtime_kind kind;
    char *path;   /* where it belongs */
    char *source; /* the unpacked file, or a link's target */
    bool wanted;
};

struct runtime_plan {
    GArray *entries; /* of struct runtime_entry, in order of path */
    /* The folder of the runtime's libc, if that replaces the worker's for every program. */
    char *libc_folder;
};

/* `upload` has the paths of the job's other files. */
void runtime_plan_make(struct runtime_plan *plan, const char *unpacked, const GPtrArray *upload);
void runtime_plan_clear(struct runtime_plan *plan);

/* Whether the worker can supply it all. */
bool runtime_plan_is_empty(const struct runtime_plan *plan);
