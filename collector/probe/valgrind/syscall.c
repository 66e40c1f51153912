/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/valgrind/syscall.h"

static const Int argument_registers[] = {REGISTER(RDI), REGISTER(RSI), REGISTER(RDX),
                                         REGISTER(R10), REGISTER(R8),  REGISTER(R9)};

struct pending {
    struct syscall call;
    Int replaced_register; /* or 0 */
    UWord original;
};

static struct pending *threads;
static syscall_filter *const *before, *const *after, *done;
static const struct syscall *latest;

const struct syscall *syscall_latest(void)
{
    return latest;
}

void syscall_replace_argument(const struct syscall *call, Int index, UWord value)
{
    struct pending *pending = &threads[call->tid];
    pending->replaced_register = argument_registers[index];
    pending->original = call->arguments[index];
    state_set(call->tid, pending->replaced_register, value);
}

static void restore_argument(ThreadId tid)
{
    struct pending *pending = &threads[tid];
    if (pending->replaced_register)
        state_set(tid, pending->replaced_register, pending->original);
    pending->replaced_register = 0;
}

void syscall_interrupted(ThreadId tid)
{
    restore_argument(tid);
}

/* The tool interface shows a call beforehand, but can neither change it nor answer it. */
void REAL(VG_(client_syscall))(ThreadId tid, UInt cause);
void WRAP(VG_(client_syscall))(ThreadId tid, UInt cause)
{
    struct syscall *call = &threads[tid].call;
    *call = (struct syscall){.tid = tid, .number = state_get(tid, REGISTER(RAX))};
    latest = call;
    for (UInt i = 0; i < LENGTH(argument_registers); i++)
        call->arguments[i] = state_get(tid, argument_registers[i]);

    for (UInt i = 0; before[i] && !call->answered; i++)
        before[i](call);
    if (call->answered)
        state_set(tid, REGISTER(RAX), call->result);
    else
        REAL(VG_(client_syscall))(tid, cause);
    done(call);
}

static void pre_syscall(UNUSED ThreadId tid, UNUSED UInt number, UNUSED UWord *arguments,
                        UNUSED UInt count)
{
}

static void post_syscall(ThreadId tid, UNUSED UInt number, UNUSED UWord *arguments,
                         UNUSED UInt count, SysRes outcome)
{
    restore_argument(tid);
    struct syscall *call = &threads[tid].call;
    Word result = sr_isError(outcome) ? -(Word)sr_Err(outcome) : (Word)sr_Res(outcome);
    call->result = result;
    for (UInt i = 0; after[i]; i++)
        after[i](call);
    if (call->result != result)
        state_set(tid, REGISTER(RAX), call->result);
}

void syscall_init(syscall_filter *const filters_before[], syscall_filter *const filters_after[],
                  syscall_filter *when_done)
{
    done = when_done;
    before = filters_before;
    after = filters_after;
    threads = VG_(calloc)("syscalls", VG_N_THREADS, sizeof *threads);
    VG_(needs_syscall_wrapper)(pre_syscall, post_syscall);
}
