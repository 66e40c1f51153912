/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/locks.h"

#include "collector/probe/schedule/outside.h"
#include "collector/probe/schedule/turn.h"

enum {
    LOCK_NB = 4,
    IPC_NOWAIT = 04000,
    ENOMSG = 42,
};

/* The form of the call that does not wait, and how that says that it would have to. */
struct quick_call {
    UWord number;
    UWord arguments[6];
    Word refusal;
};

static bool attempt_quick_call(struct wait *wait)
{
    const struct quick_call *quick = wait->state;
    Word result = kernel_call(quick->number, quick->arguments);
    if (result == quick->refusal)
        return false;
    board->changes++;
    return wait_finish(wait, result);
}

/* Whoever holds the lock may be a stranger, unless the run has its sandbox to itself. */
static bool run_quick_call(struct wait *wait, UWord number, Int index, UWord value, Word refusal)
{
    struct quick_call quick = {.number = number, .refusal = refusal};
    VG_(memcpy)(quick.arguments, wait->call->arguments, sizeof quick.arguments);
    quick.arguments[index] = value;
    wait->state = &quick;
    wait->attempt = attempt_quick_call;
    wait->any_thread_attempts = true;
    wait->expired = refusal;
    wait->awaited = AWAITS_CHANGE | AWAITS_STRANGER;
    if (!wait->attempt(wait)) {
        if (!board->sealed)
            outside_note(OUTSIDE_WAIT);
        wait_run(wait);
    }
    wait->state = NULL;
    return true;
}

static bool run_with_flag(struct wait *wait, Int index, UWord no_wait, Word refusal)
{
    UWord flags = wait->call->arguments[index];
    return !(flags & no_wait) &&
           run_quick_call(wait, wait->call->number, index, flags | no_wait, refusal);
}

/* If only some of them have IPC_NOWAIT, a refusal would not tell which it was for. */
static bool may_semaphores_wait(Addr address, UInt count)
{
    const struct vki_sembuf *operations = (const struct vki_sembuf *)address;
    if (!guest_readable(address, count * sizeof *operations))
        return false;
    for (UInt i = 0; i < count; i++)
        if (operations[i].sem_flg & IPC_NOWAIT)
            return false;
    return true;
}

bool locks_handle(struct wait *wait)
{
    static const struct vki_timespec no_time;
    const UWord *arguments = wait->call->arguments;
    UWord number = wait->call->number;
    switch (number) {
    case __NR_flock:
        wait->restarts = true;
        return run_with_flag(wait, 1, LOCK_NB, -VKI_EAGAIN);
    case __NR_fcntl:
        wait->restarts = true;
        if ((UInt)arguments[1] == VKI_F_SETLKW)
            return run_quick_call(wait, number, 1, VKI_F_SETLK, -VKI_EAGAIN);
        return (UInt)arguments[1] == VKI_F_OFD_SETLKW &&
               run_quick_call(wait, number, 1, VKI_F_OFD_SETLK, -VKI_EAGAIN);
    case __NR_msgsnd:
        return run_with_flag(wait, 3, IPC_NOWAIT, -VKI_EAGAIN);
    case __NR_msgrcv:
        return run_with_flag(wait, 4, IPC_NOWAIT, -ENOMSG);
    case __NR_semop:
    case __NR_semtimedop:
        return may_semaphores_wait(arguments[1], arguments[2]) &&
               wait_limit_to(wait, number == __NR_semop ? 0 : arguments[3], 1) &&
               run_quick_call(wait, __NR_semtimedop, 3, (UWord)&no_time, -VKI_EAGAIN);
    case __NR_mq_timedsend:
    case __NR_mq_timedreceive:
        wait->restarts = true;
        return wait_limit_until(wait, arguments[4], VKI_CLOCK_REALTIME) &&
               run_quick_call(wait, number, 4, (UWord)&no_time, -ETIMEDOUT);
    default:
        return false;
    }
}
