/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A child that cannot exec has two ways to say so. Shells, Python, Go and musl write to a
 * descriptor, which works as it is. glibc's posix_spawn leaves the error in its caller's frame, so
 * the child's changes to that frame are carried back. Any other exit gets a warning.
 */
#include "collector/probe/kernel/vfork.h"

#include "collector/probe/kernel/differences.h"

enum {
    FRAME_BYTES = 2048,
    SPAWN_FAILED = 127,
    CLONE_PIDFD = 0x1000,
};

/* The top of the parent's stack, in memory that both processes share. */
struct frame {
    UChar *place;
    UChar before[FRAME_BYTES], after[FRAME_BYTES];
};

static struct frame *frame; /* during a clone whose child has its own stack, and in that child */
static struct {
    bool exists; /* this process is one */
    bool only_tries_pidfd, exec_failed, has_written;
} child;

static bool shares_memory_until_exec(const struct syscall *call)
{
    UWord both = VKI_CLONE_VM | VKI_CLONE_VFORK;
    return call->number == __NR_vfork ||
           (call->number == __NR_clone && (call->arguments[0] & both) == both);
}

static void drop_frame(void)
{
    if (frame)
        kernel(munmap, (UWord)frame, sizeof *frame);
    frame = NULL;
}

static void share_frame(Addr stack_pointer)
{
    drop_frame();
    if (!guest_writable(stack_pointer, FRAME_BYTES))
        return;
    Word shared = kernel(mmap, 0, sizeof *frame, VKI_PROT_READ | VKI_PROT_WRITE,
                         VKI_MAP_SHARED | VKI_MAP_ANONYMOUS, -1);
    if (shared < 0)
        return;
    frame = (struct frame *)shared;
    frame->place = (UChar *)stack_pointer;
    VG_(memcpy)(frame->before, frame->place, FRAME_BYTES);
    VG_(memcpy)(frame->after, frame->place, FRAME_BYTES);
}

/* Whether the child had changed it. */
static bool send_frame(void)
{
    if (!frame || !guest_readable((Addr)frame->place, FRAME_BYTES))
        return false;
    VG_(memcpy)(frame->after, frame->place, FRAME_BYTES);
    return VG_(memcmp)(frame->before, frame->after, FRAME_BYTES) != 0;
}

static void receive_frame(void)
{
    for (UInt i = 0; frame && i < FRAME_BYTES; i++)
        if (frame->after[i] != frame->before[i])
            frame->place[i] = frame->after[i];
    drop_frame();
}

static void before_exit(Int status)
{
    bool told_by_frame = send_frame() && status == SPAWN_FAILED;
    bool told_by_descriptor = child.exec_failed && child.has_written;
    if (!told_by_frame && !told_by_descriptor && !child.only_tries_pidfd)
        differences_report(DIFFERENCE_VFORK, 0);
}

void vfork_before_syscall(struct syscall *call)
{
    if (call->number == __NR_clone && shares_memory_until_exec(call) && call->arguments[1])
        share_frame(VG_(get_SP)(call->tid));
    if (!child.exists)
        return;
    if (call->number == __NR_exit || call->number == __NR_exit_group)
        before_exit(call->arguments[0]);
    child.only_tries_pidfd = false;
    child.has_written |= call->number == __NR_write || call->number == __NR_writev;
    child.exec_failed |= call->number == __NR_execve || call->number == __NR_execveat;
}

void vfork_after_syscall(struct syscall *call)
{
    if (!shares_memory_until_exec(call))
        return;
    if (call->result != 0) {
        receive_frame();
        return;
    }
    /* Go tests the kernel with a child that exits at once. */
    child.exists = true;
    child.only_tries_pidfd = call->number == __NR_clone && call->arguments[0] & CLONE_PIDFD;
}
