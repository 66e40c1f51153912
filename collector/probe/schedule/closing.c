/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/closing.h"

#include "collector/probe/schedule/turn.h"

/* Valgrind has twelve descriptors above the program's. It and the probe need the first eight. */
enum {
    FIRST_SPARE = 8,
    SPARES = 4,
};

static bool is_copy[SPARES];

static Int first_spare(void)
{
    return VG_(fd_hard_limit) + FIRST_SPARE;
}

static void close_copy(UInt spare)
{
    if (spare >= SPARES || !is_copy[spare])
        return;
    VG_(close)(first_spare() + spare);
    is_copy[spare] = false;
    board->changes++;
}

void closing_end_wait(const struct wait *wait)
{
    if (wait->holds_file)
        close_copy(wait->file - first_spare());
}

void closing_after_fork(void)
{
    for (UInt spare = 0; spare < SPARES; spare++)
        close_copy(spare);
}

static void hold_file(struct wait *wait)
{
    Word copy = kernel(fcntl, wait->file, VKI_F_DUPFD_CLOEXEC, first_spare());
    if (copy >= first_spare() + SPARES) {
        VG_(close)(copy);
    } else if (copy >= 0) {
        is_copy[copy - first_spare()] = true;
        wait->file = wait->descriptors[0].fd = copy;
    }
}

void closing_before_syscall(struct syscall *call)
{
    bool replaces = call->number == __NR_dup2 || call->number == __NR_dup3;
    if (!board || (call->number != __NR_close && !replaces))
        return;
    Int fd = call->arguments[replaces];
    for (ThreadId tid = 1; tid < turn_tid_end() && fd < VG_(fd_hard_limit); tid++) {
        struct wait *wait = wait_of(tid);
        if (!wait || !wait->holds_file || wait->file != fd || wait->is_over)
            continue;
        struct board_thread *thread = &board->threads[turn_place_of(tid)];
        if (!wait->attempt(wait))
            hold_file(wait);
        else if (thread->state == THREAD_WAITING)
            thread->state = THREAD_READY;
    }
}
