/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/signal_mask.h"

/* Valgrind ends an interrupted call and then starts the handler, with no other thread between. */
static ThreadId interrupted_thread;
static vki_sigset_t mask_of_wait;

/* The address of the mask that a call waits with, or 0. */
static Addr find_mask(const struct syscall *call)
{
    const UWord *arguments = call->arguments;
    switch (call->number) {
    case __NR_rt_sigsuspend:
        return arguments[0];
    case __NR_ppoll:
        return arguments[3];
    case __NR_epoll_pwait:
    case NR_EPOLL_PWAIT2:
        return arguments[4];
    case __NR_pselect6:
        return guest_readable(arguments[5], sizeof(Addr)) ? *(const Addr *)arguments[5] : 0;
    default:
        return 0;
    }
}

void signal_mask_after_syscall(struct syscall *call)
{
    Addr mask = call->result == -VKI_EINTR ? find_mask(call) : 0;
    interrupted_thread = VG_INVALID_THREADID;
    if (!guest_readable(mask, sizeof mask_of_wait))
        return;
    interrupted_thread = call->tid;
    mask_of_wait = *(const vki_sigset_t *)mask;
}

void signal_mask_enter_handler(ThreadId tid, Int signal, UInt flags)
{
    if (interrupted_thread == tid)
        VG_(do_sys_sigprocmask)(tid, VKI_SIG_SETMASK, &mask_of_wait, NULL);
    interrupted_thread = VG_INVALID_THREADID;

    /* Valgrind would leave out the handler's whole mask, and not just its own signal. */
    if (flags & VKI_SA_NODEFER) {
        vki_sigaction_fromK_t action;
        VG_(do_sys_sigaction)(signal, NULL, &action);
        VG_(do_sys_sigprocmask)(tid, VKI_SIG_BLOCK, &action.sa_mask, NULL);
    }
}
