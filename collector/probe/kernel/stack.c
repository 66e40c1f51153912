/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/kernel/stack.h"

#include "collector/probe/kernel/differences.h"
#include "collector/probe/kernel/mappings.h"

extern struct vki_rlimit VG_(client_rlimit_stack);

static Addr top, bottom;

/* The lowest page is a guard. */
static Addr bottom_for(SizeT bytes)
{
    return top - bytes + VKI_PAGE_SIZE;
}

void stack_start(ThreadId tid)
{
    top = VG_(thread_get_stack_max)(tid) + 1;
    bottom = bottom_for(VG_(thread_get_stack_size)(tid));
}

SizeT stack_allowed_bytes(void)
{
    SizeT limit = VG_(client_rlimit_stack).rlim_cur;
    return VG_PGROUNDUP(VG_MAX(VG_MIN(limit, MAIN_STACK_MOST_BYTES), MAIN_STACK_LEAST_BYTES));
}

static bool grow_to(Addr wanted)
{
    if (wanted >= bottom)
        return true;
    if (!mappings_are_vacant(wanted, bottom - wanted) ||
        sr_isError(VG_(am_mmap_anon_fixed_client)(wanted, bottom - wanted,
                                                  VKI_PROT_READ | VKI_PROT_WRITE)))
        return false;
    bottom = wanted;
    return true;
}

void stack_after_syscall(struct syscall *call)
{
    const UWord *arguments = call->arguments;
    bool sets_limit =
        (call->number == __NR_setrlimit && arguments[0] == VKI_RLIMIT_STACK) ||
        (call->number == __NR_prlimit64 && arguments[1] == VKI_RLIMIT_STACK && arguments[2]);
    if (!sets_limit || call->result != 0)
        return;
    /* The next image reads it from the kernel. */
    kernel(setrlimit, VKI_RLIMIT_STACK, (UWord)&VG_(client_rlimit_stack));
    if (!grow_to(bottom_for(stack_allowed_bytes())))
        differences_report(DIFFERENCE_ARGUMENTS, call->number);
}
