/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/translator/rewritable.h"

#include "pub_tool_hashtable.h"

enum {
    MADV_DONTNEED = 4
};

/* It starts as a VgHashNode does. Files on two devices may share one, which costs only time. */
struct file {
    struct file *next;
    UWord inode;
    bool trusted; /* some of its code was translated with no check */
    bool mapped_shared;
    bool shared; /* such a mapping could be written or run */
};

static bool writes_own_memory; /* through /proc, which ignores protections */

static struct file *file_of(UWord inode)
{
    static VgHashTable *files;
    if (!files)
        files = VG_(HT_construct)("files");
    struct file *file = VG_(HT_lookup)(files, inode);
    if (!file) {
        file = VG_(calloc)("file", 1, sizeof *file);
        file->inode = inode;
        VG_(HT_add_node)(files, file);
    }
    return file;
}

bool rewritable_segment(const NSegment *segment)
{
    if (segment->kind != SkFileC || segment->hasW || writes_own_memory)
        return true;
    /* Another process may be a compiler that writes to such a file. */
    const HChar *path = VG_(am_get_filename)(segment);
    if (!path || VG_STREQN(9, path, "/dev/shm/") || VG_(strstr)(path, " (deleted)"))
        return true;
    struct file *file = file_of(segment->ino);
    file->trusted = !file->shared;
    return file->shared;
}

static void discard_all_translations(void)
{
    VG_(discard_translations)(0, 1ULL << 47, "rewritable");
}

static void check_sharing(const NSegment *segment)
{
    struct file *file = file_of(segment->ino);
    if (!file->mapped_shared || !(segment->hasW || segment->hasX))
        return;
    if (file->trusted)
        discard_all_translations();
    file->trusted = false;
    file->shared = true;
}

static void note_shared_mapping(const NSegment *segment)
{
    file_of(segment->ino)->mapped_shared = true;
    check_sharing(segment);
}

/* Pages that the program had patched go back to what the file holds. */
static void discard_dropped_code(const NSegment *segment)
{
    if (segment->hasX)
        VG_(discard_translations)(segment->start, segment->end + 1 - segment->start, "madvise");
}

static void for_mapped_files(Addr start, SizeT length, void (*visit)(const NSegment *))
{
    const NSegment *segment;
    for (Addr at = start; at - start < length && (segment = VG_(am_find_nsegment)(at));) {
        at = segment->end + 1;
        if (segment->kind == SkFileC)
            visit(segment);
    }
}

static void after_open(const HChar *path, UWord flags)
{
    if (writes_own_memory || (flags & VKI_O_ACCMODE) == VKI_O_RDONLY ||
        !VG_STREQN(6, path, "/proc/") || !VG_STREQ(VG_(strrchr)(path, '/'), "/mem"))
        return;
    writes_own_memory = true;
    discard_all_translations();
}

void rewritable_after_syscall(struct syscall *call)
{
    if (call->result < 0)
        return;
    if (call->number == __NR_mmap && call->arguments[3] & VKI_MAP_SHARED)
        for_mapped_files(call->result, call->arguments[1], note_shared_mapping);
    else if (call->number == __NR_mprotect)
        for_mapped_files(call->arguments[0], call->arguments[1], check_sharing);
    else if (call->number == __NR_madvise && call->arguments[2] == MADV_DONTNEED)
        for_mapped_files(call->arguments[0], call->arguments[1], discard_dropped_code);
    else if (call->number == __NR_open)
        after_open((const HChar *)call->arguments[0], call->arguments[1]);
    else if (call->number == __NR_openat)
        after_open((const HChar *)call->arguments[1], call->arguments[2]);
}
