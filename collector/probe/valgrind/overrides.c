/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Replaces functions of Valgrind's core that deal with debug information, files and memory. */
#include "collector/probe/valgrind/core.h"
#include "collector/probe/valgrind/preload.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    MADV_HUGEPAGE = 14
};

/* The collector reads symbols. Valgrind's reader is slow, and aborts on Clang's DWARF 5. */
ULong WRAP(VG_(di_notify_mmap))(UNUSED Addr address, UNUSED Bool engine_files, UNUSED Int fd)
{
    return 0;
}

/* There is no launcher: to follow an exec, the probe runs itself. The main thread may be gone. */
HChar *REAL(VG_(getenv))(const HChar *name);
HChar *WRAP(VG_(getenv))(const HChar *name)
{
    static HChar self[] = "/proc/thread-self/exe";
    static HChar folder[] = PRELOAD_FOLDER;
    if (VG_STREQ(name, "VALGRIND_LIB"))
        return folder;
    return VG_STREQ(name, "VALGRIND_LAUNCHER") ? self : REAL(VG_(getenv))(name);
}

/* Valgrind's stand-ins for files of /proc are made in memory, whatever TMPDIR says. */
Int WRAP(VG_(mkstemp))(const HChar *name, HChar *path)
{
    path[0] = '\0';
    Word fd = kernel(memfd_create, (UWord)name);
    return fd < 0 ? -1 : VG_(safe_fd)(fd);
}

Int REAL(VG_(unlink))(const HChar *path);
Int WRAP(VG_(unlink))(const HChar *path)
{
    return path[0] == '\0' ? 0 : REAL(VG_(unlink))(path);
}

/* Its large mappings are the translations and their tables, which are reached at random. */
SysRes REAL(VG_(am_mmap_anon_float_valgrind))(SizeT length);
SysRes WRAP(VG_(am_mmap_anon_float_valgrind))(SizeT length)
{
    SysRes place = REAL(VG_(am_mmap_anon_float_valgrind))(length);
    if (!sr_isError(place) && length >= 2 * HUGE_PAGE_BYTES)
        kernel(madvise, sr_Res(place), length, MADV_HUGEPAGE);
    return place;
}
