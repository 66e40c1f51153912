/*
 * The levels of x86-64 that a program can be shown, and the instruction sets that this host has.
 * Both are as the C library finds them, so GLIBC_TUNABLES can hide a set.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum isa {
    ISA_V3,
    ISA_V4,
    ISAS,
};

extern const char *const isa_names[ISAS];

/* Reads x86-64-v4, x86_64_v4, amd64/v4, v4 and the like. */
bool isa_read(const char *text, enum isa *isa);

/* The sets of this level that the host lacks, joined by commas. It is empty if there are none. */
char *isa_missing_sets(enum isa isa);

/*
 * The names of the host's levels, and then those of its sets that belong to no level. With a
 * `limit` below ISAS, only the levels up to that one.
 */
GStrv isa_host_sets(enum isa limit);
