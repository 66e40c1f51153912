/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A system call that may have to wait. No thread waits in the kernel: it attempts the call in a
 * way that returns at once, and otherwise gives up the turn until another attempt is worth making.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"
#include "collector/ring/board.h"

struct wait {
    const struct syscall *call;

    /* Returns whether the call is over, and then it has set `result`. NULL for a plain sleep. */
    bool (*attempt)(struct wait *wait);
    void *state; /* the attempt's own */

    /*
     * When to attempt again. With `any_thread_attempts`, whichever of the process's threads has the
     * turn does so after a signal, and with AWAITS_CHANGE after other system calls too.
     */
    struct vki_pollfd *descriptors;
    UInt descriptor_count;
    bool any_thread_attempts;
    UInt awaited; /* bits of enum awaited */
    UShort futex; /* as on the board */

    /* For a call on one descriptor, its first argument. Attempts use `file`: see closing.h. */
    bool holds_file;
    Int file;

    ULong deadline; /* in virtual time, or NEVER */
    Word expired;   /* the result at the deadline */
    ULong mask;     /* the signals that neither interrupt it nor end it */
    bool restarts;  /* after a handler with SA_RESTART */

    bool is_over;
    Word result;
    enum {
        WAIT_NOT_INTERRUPTED,
        WAIT_TO_FAIL,   /* with EINTR, and then the handler runs */
        WAIT_TO_RESTART /* once the handler has run */
    } interruption;
};

/* Each looks at the call, and returns false if it is not one of its own. Otherwise it waits. */
typedef bool wait_handler(struct wait *wait);

/* Sets `result` or `interruption`. The caller has the turn, and has let go of Valgrind's lock. */
void wait_run(struct wait *wait);

/* For an attempt. Returns true. */
bool wait_finish(struct wait *wait, Word result);

/* These read a timespec, or a timeval if `unit` is a microsecond. They fail if it is invalid. */
bool wait_limit_to(struct wait *wait, Addr length, ULong unit);
bool wait_limit_until(struct wait *wait, Addr time, Int clock);

/* Writes the time that is left, if there is an address for it. */
void wait_tell_time_left(const struct wait *wait, Addr address, ULong unit);

/* Waits with the program's mask at this address, if it gave one. Fails if that is invalid. */
bool wait_use_mask(struct wait *wait, Addr mask, SizeT size);

/* The wait of one of this process's threads, or NULL. */
struct wait *wait_of(ThreadId tid);

/* For a new thread, whose number may have been that of one that a fork left behind. */
void wait_forget(ThreadId tid);
