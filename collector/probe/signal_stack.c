/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/signal_stack.h"

#define SS_AUTODISARM (1U << 31)

static const vki_stack_t no_stack = {.ss_flags = VKI_SS_DISABLE};
static vki_stack_t *stacks;

void signal_stack_make_thread(ThreadId tid)
{
    if (!stacks)
        stacks = VG_(calloc)("signal stacks", VG_N_THREADS, sizeof *stacks);
    stacks[tid] = no_stack;
}

bool signal_stack_is_in_use(ThreadId tid)
{
    const vki_stack_t *stack = &stacks[tid];
    return !(stack->ss_flags & SS_AUTODISARM) &&
           VG_(get_SP)(tid) - 1 - (Addr)stack->ss_sp < stack->ss_size;
}

static Word set_stack(ThreadId tid, const vki_stack_t *stack)
{
    UInt mode = stack->ss_flags & ~SS_AUTODISARM;
    if (signal_stack_is_in_use(tid))
        return -VKI_EPERM;
    if (mode > VKI_SS_DISABLE)
        return -VKI_EINVAL;
    if (mode != VKI_SS_DISABLE && stack->ss_size < VKI_MINSIGSTKSZ)
        return -VKI_ENOMEM;
    stacks[tid] = mode == VKI_SS_DISABLE ? (vki_stack_t){.ss_flags = stack->ss_flags} : *stack;
    return 0;
}

vki_stack_t signal_stack_enter_handler(ThreadId tid)
{
    vki_stack_t saved = stacks[tid];
    if (saved.ss_flags & SS_AUTODISARM)
        stacks[tid] = no_stack;
    return saved;
}

void signal_stack_leave_handler(ThreadId tid, const vki_stack_t *saved)
{
    set_stack(tid, saved);
}

static Word exchange_stack(ThreadId tid, Addr wanted, Addr previous)
{
    vki_stack_t old = stacks[tid];
    old.ss_flags &= ~VKI_SS_ONSTACK;
    old.ss_flags |= signal_stack_is_in_use(tid) ? VKI_SS_ONSTACK : 0;
    if (wanted && !guest_readable(wanted, sizeof old))
        return -VKI_EFAULT;
    Word result = wanted ? set_stack(tid, (const vki_stack_t *)wanted) : 0;
    if (result < 0 || !previous)
        return result;
    if (!guest_writable(previous, sizeof old))
        return -VKI_EFAULT;
    *(vki_stack_t *)previous = old;
    return 0;
}

void signal_stack_before_syscall(struct syscall *call)
{
    if (call->number == __NR_sigaltstack)
        syscall_answer(call, exchange_stack(call->tid, call->arguments[0], call->arguments[1]));
}
