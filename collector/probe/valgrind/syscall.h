/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The program's system calls pass through a list of filters, before and after Valgrind makes
 * them. Each filter looks at the call's number, and ignores the calls that are not its own.
 */
#pragma once

#include "collector/probe/valgrind/core.h"

/* Calls that are newer than Valgrind 3.19's headers. */
enum {
    NR_PIDFD_SEND_SIGNAL = 424,
    NR_PIDFD_OPEN = 434,
    NR_OPENAT2 = 437,
    NR_PIDFD_GETFD = 438,
    NR_EPOLL_PWAIT2 = 441,
    NR_FUTEX_WAITV = 449,
    NR_CACHESTAT = 451,
    NR_FCHMODAT2 = 452,
};

/* Linux's names that Valgrind's headers lack, and that several files need. */
enum {
    MAY_EXECUTE = 1, /* for access() */
    ETIMEDOUT = 110,
    EINPROGRESS = 115,
    POLLOUT = 4,
    TIMER_ABSTIME = 1,
    CLOCK_TAI = 11,

    /* For waitid(). */
    WAIT_FOR_ANY = 0,
    WAIT_EXITED = 4,
    WAIT_AND_LEAVE = 0x1000000,
};

struct syscall {
    ThreadId tid;
    UWord number;
    UWord arguments[6]; /* as the program gave them */
    Word result;        /* a negated error number on failure */
    bool answered;
};

/* For a filter before the call: the kernel never sees it, and the program gets this result. */
static inline void syscall_answer(struct syscall *call, Word result)
{
    call->result = result;
    call->answered = true;
}

/* For a filter before the call: changes one argument, which is put back afterwards. */
void syscall_replace_argument(const struct syscall *call, Int index, UWord value);

typedef void syscall_filter(struct syscall *call);

/* Both lists end with NULL, and must last. `when_done` runs once the program has the result. */
void syscall_init(syscall_filter *const filters_before[], syscall_filter *const filters_after[],
                  syscall_filter *when_done);

/* The call that was begun last, by any thread. */
const struct syscall *syscall_latest(void);

/* A signal has taken the thread out of whatever call it was in. */
void syscall_interrupted(ThreadId tid);
