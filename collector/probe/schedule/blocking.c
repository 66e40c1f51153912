/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Valgrind makes every system call that may wait through one function, without its lock and with
 * the program's signals unblocked. Under the schedule, this file takes that function's place.
 */
#include "collector/probe/schedule/choice.h"
#include "collector/probe/schedule/closing.h"
#include "collector/probe/schedule/futex.h"
#include "collector/probe/schedule/locks.h"
#include "collector/probe/schedule/polls.h"
#include "collector/probe/schedule/sleeps.h"
#include "collector/probe/schedule/transfer.h"
#include "collector/probe/schedule/turn.h"

#define make_call vgModuleLocal_do_syscall_for_client_WRK

static wait_handler *const handlers[] = {futex_handle, transfer_handle, polls_handle, sleeps_handle,
                                         locks_handle};

/* If a signal comes, it does not return: Valgrind fails or restarts the call, and goes on. */
UWord REAL(make_call)(Word number, VexGuestAMD64State *state, const vki_sigset_t *mask,
                      vki_sigset_t *old_mask, Word mask_bytes);

/* The signal is pending, and comes as soon as the kernel is given a mask that lets it. */
static void take_signal(const struct wait *wait)
{
    vki_sigset_t all = {{~0UL}}, open = {{wait->mask}}, old;
    VexGuestAMD64State arguments = {.guest_RDI = (UWord)&open, .guest_RSI = sizeof open};
    if (wait->interruption == WAIT_TO_RESTART)
        REAL(make_call)(__NR_getpid, &arguments, &open, &old, sizeof old);
    else
        REAL(make_call)(__NR_rt_sigsuspend, &arguments, &all, &old, sizeof old);
}

static bool handle(struct wait *wait)
{
    if (wait->call->number == __NR_sched_yield) {
        choice_pass_turn(wait->call->tid, THREAD_READY);
        return wait_finish(wait, 0);
    }
    for (UInt i = 0; i < LENGTH(handlers); i++)
        if (handlers[i](wait))
            return true;
    return false;
}

/* These wait for work that the kernel does in its own time. */
static bool surely_waits(const struct syscall *call)
{
    return (call->number == __NR_io_uring_enter && (UInt)call->arguments[2] > 0) ||
           (call->number == __NR_io_getevents && (Word)call->arguments[1] > 0);
}

UWord WRAP(make_call)(Word number, VexGuestAMD64State *state, const vki_sigset_t *mask,
                      vki_sigset_t *old_mask, Word mask_bytes)
{
    const struct syscall *call = board ? syscall_latest() : NULL;
    if (!call || transfer_needs_no_other_thread(call))
        return REAL(make_call)(number, state, mask, old_mask, mask_bytes);

    struct wait wait = {.call = call, .deadline = NEVER, .mask = mask->sig[0]};
    if (handle(&wait)) {
        closing_end_wait(&wait);
        if (wait.interruption)
            take_signal(&wait);
        state->guest_RAX = wait.interruption ? -VKI_EINTR : wait.result;
        return 0;
    }
    /* The collector takes the turn away if the call does wait. */
    if (surely_waits(call))
        turn_abandon();
    else
        turn_enter_call();
    return REAL(make_call)(number, state, mask, old_mask, mask_bytes);
}
