/* What the dynamic loader reads in a program or a shared library. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct linkage {
    GPtrArray *needed;   /* the names of libraries */
    GPtrArray *folders;  /* of its RUNPATH or RPATH, with $ORIGIN filled in */
    bool passes_folders; /* they are an RPATH, which is searched for its libraries' needs too */
    char *loader;        /* NULL unless it is a program */
} linkage;

/* NULL unless it is an x86-64 ELF file. */
linkage *linkage_read(const char *path);
void linkage_free(linkage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(linkage, linkage_free)

bool linkage_needs(const linkage *self, const char *name);

/* The highest N among the versions GLIBC_2.N that a file defines, or 0. */
int linkage_glibc_release(const char *path);

/* These add the names of symbols and of versions to a set, which frees them with g_free(). */
void linkage_add_exports(GHashTable *names, const char *path);
void linkage_add_imports(GHashTable *names, const char *path);
