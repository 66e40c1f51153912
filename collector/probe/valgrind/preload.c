/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/valgrind/preload.h"

static HChar copy[VKI_PATH_MAX + sizeof PRELOAD_NAME];

void preload_init(void)
{
    kernel(readlink, (UWord) "/proc/thread-self/exe", (UWord)copy, VKI_PATH_MAX);
    HChar *slash = VG_(strrchr)(copy, '/');
    tl_assert(slash);
    VG_(strcpy)(slash + 1, PRELOAD_NAME);
}

void preload_before_syscall(struct syscall *call)
{
    if (call->number != __NR_open && call->number != __NR_openat)
        return;
    const UWord *arguments = call->arguments + (call->number == __NR_openat);
    if (!guest_string_is(arguments[0], PRELOAD_PATH) || arguments[1] & VKI_O_ACCMODE)
        return;
    /* A program that has changed its user or its root may be unable to reach the copy. */
    Word fd = kernel(open, (UWord)copy, arguments[1] & ~VKI_O_TRUNC);
    if (fd >= 0)
        syscall_answer(call, fd);
}

bool preload_is_at(const HChar *path)
{
    return VG_STREQ(path, copy);
}
