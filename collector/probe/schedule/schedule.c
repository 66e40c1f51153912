/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Only the thread that has the turn ever asks for Valgrind's lock, so that lock decides nothing. A
 * thread lets go of it before it passes the turn on.
 */
#include "collector/probe/schedule/schedule.h"

#include "collector/probe/machine/clock.h"
#include "collector/probe/schedule/choice.h"
#include "collector/probe/schedule/closing.h"
#include "collector/probe/schedule/look.h"
#include "collector/probe/schedule/members.h"
#include "collector/probe/schedule/signals.h"
#include "collector/probe/schedule/turn.h"
#include "collector/probe/schedule/wait.h"

/* In virtual time. Without the first two, a loop that waits for a sleeper would run for long. */
enum {
    CALL_TIME = 1000,
    SPIN_TIME = 40,
    TURN_AFTER_SPIN = 1000,
};

/* These make no descriptor or lock ready, or say so themselves. */
static const UShort quiet_calls[] = {
    __NR_futex,          __NR_clock_gettime, __NR_gettimeofday,    __NR_sched_yield,
    __NR_rt_sigprocmask, __NR_nanosleep,     __NR_clock_nanosleep, __NR_mprotect,
    __NR_madvise,        __NR_brk,           __NR_getpid,          __NR_gettid,
};

static ULong turn_before_fork;

void REAL(VG_(acquire_BigLock))(ThreadId tid, const HChar *who);
void WRAP(VG_(acquire_BigLock))(ThreadId tid, const HChar *who)
{
    if (board)
        choice_await(tid);
    REAL(VG_(acquire_BigLock))(tid, who);
}

static void let_go(ThreadId tid)
{
    VG_(release_BigLock)(tid, THREAD_YIELDING, "schedule");
}

static void take_back(ThreadId tid)
{
    WRAP(VG_(acquire_BigLock))(tid, "schedule");
}

static void end_turn(ThreadId tid)
{
    let_go(tid);
    choice_pass_turn(tid, THREAD_READY);
    take_back(tid);
}

/* Valgrind yields after it has made a thread, and while it waits for the others to exit. */
void REAL(VG_(vg_yield))(void);
void WRAP(VG_(vg_yield))(void)
{
    if (!board)
        REAL(VG_(vg_yield))();
    else if (look_for_exiting())
        end_turn(VG_(get_running_tid)());
}

static void start_clock(void)
{
    clock_start(&board->time, &board->processes[own_process].worked);
}

Int schedule_start(Int fd)
{
    Int kept = turn_open_board(fd);
    members_start_image();
    start_clock();
    if (board->choices == 0)
        schedule_start_afresh();
    return kept;
}

void schedule_start_afresh(void)
{
    if (!board)
        return;
    board->random = board->seed;
    choice_start_turn(turn_holder());
}

UInt schedule_blocks_left(UInt most)
{
    if (!board)
        return most;
    ULong now = clock_elapsed();
    return now < board->turn_ends ? VG_MIN(board->turn_ends - now, most) : 1;
}

void schedule_note_spin(void)
{
    if (!board)
        return;
    clock_work(SPIN_TIME);
    board->turn_ends = VG_MIN(board->turn_ends, clock_elapsed() + TURN_AFTER_SPIN);
}

void schedule_after_slice(ThreadId tid)
{
    if (board && clock_elapsed() >= board->turn_ends)
        end_turn(tid);
}

void schedule_sleep(ThreadId tid, ULong nanoseconds)
{
    let_go(tid);
    struct wait wait = {.call = &(struct syscall){.tid = tid}, .mask = ~0ULL};
    if (board) {
        wait.deadline = clock_add(clock_elapsed(), nanoseconds);
        wait_run(&wait);
    } else {
        kernel(nanosleep, (UWord) & (struct vki_timespec){0, nanoseconds});
    }
    take_back(tid);
}

void schedule_add_thread(ThreadId tid)
{
    if (!board)
        return;
    wait_forget(tid);
    members_add_thread(tid);
}

/* The last thread has the process to end. */
void schedule_end_thread(ThreadId tid)
{
    if (board && VG_(count_living_threads)() > 1)
        members_end_thread(tid);
}

void schedule_end_process(void)
{
    if (board)
        members_end_process();
}

/* Valgrind makes a plain fork of vfork. */
static bool waits_for_exec(const struct syscall *call)
{
    return call->number == __NR_clone && call->arguments[0] & VKI_CLONE_VFORK;
}

/* The parent goes on first, as it does in Linux, unless the kernel holds it until an exec. */
void schedule_after_fork_in_child(ThreadId tid)
{
    if (!board)
        return;
    bool spawning = waits_for_exec(syscall_latest());
    UInt parent = members_after_fork(tid, spawning);
    closing_after_fork();
    start_clock();
    if (spawning) {
        choice_start_turn(turn_place_of(tid));
        return;
    }
    let_go(tid);
    choice_pass_turn_to(tid, parent);
    take_back(tid);
}

void schedule_before_fork(void)
{
    if (board)
        turn_before_fork = board->turn;
}

void schedule_after_fork_in_parent(ThreadId tid)
{
    if (!board)
        return;
    ULong turn = turn_before_fork;
    let_go(tid);
    turn_await_change(turn_place_of(tid), turn);
    take_back(tid);
}

void schedule_note_accepting(void)
{
    if (board)
        board->has_client = true;
}

void schedule_note_signal(const vki_siginfo_t *info)
{
    ULong faults = signal_bit(VKI_SIGSEGV) | signal_bit(VKI_SIGBUS) | signal_bit(VKI_SIGILL) |
                   signal_bit(VKI_SIGFPE) | signal_bit(VKI_SIGTRAP) | signal_bit(VKI_SIGSYS);
    if (board && (info->si_code <= VKI_SI_USER || !(signal_bit(info->si_signo) & faults)))
        signals_check_sender(info->si_signo, info->si_code, info->_sifields._kill._pid);
}

static bool is_quiet(const struct syscall *call)
{
    for (UInt i = 0; i < LENGTH(quiet_calls); i++)
        if (quiet_calls[i] == call->number)
            return true;
    return false;
}

void schedule_before_syscall(struct syscall *call)
{
    if (!board)
        return;
    if (call->number != __NR_clock_gettime && call->number != __NR_gettimeofday)
        clock_work(CALL_TIME);
    board->changes += !is_quiet(call);
}

/* Before Valgrind can give the signal to its sender, Linux's choice of a thread takes it. */
void schedule_after_syscall(struct syscall *call)
{
    if (!board || !signals_after_syscall(call) || VG_(is_exiting)(call->tid))
        return;
    UInt taker = look_at_waits();
    if (!taker || taker == turn_place_of(call->tid) || call->number == __NR_tgkill ||
        call->number == __NR_tkill || call->number == __NR_rt_tgsigqueueinfo)
        return;
    let_go(call->tid);
    choice_pass_turn_to(call->tid, taker);
    take_back(call->tid);
}

void schedule_syscall_done(struct syscall *call)
{
    if (board)
        signals_deliver(call->tid);
}
