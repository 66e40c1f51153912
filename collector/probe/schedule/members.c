/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/members.h"

#include "collector/probe/kernel/differences.h"
#include "collector/probe/schedule/outside.h"
#include "collector/probe/schedule/signals.h"
#include "collector/probe/schedule/timers.h"
#include "collector/probe/schedule/turn.h"

enum {
    FIRST_PROCESS = 1,
    EXIT_NAP_NANOSECONDS = 20000,
    EXIT_YIELDS = 20,
};

/* These give a place past the table's end if it is full. */
static UInt free_thread(void)
{
    UInt place = 1;
    while (place < board->thread_end && board->threads[place].state != THREAD_FREE)
        place++;
    return place;
}

static UInt free_process(void)
{
    UInt place = 1;
    while (place < board->process_end && board->processes[place].id)
        place++;
    return place;
}

void members_add_thread(ThreadId tid)
{
    UInt place = free_thread();
    struct board_thread *thread = &board->threads[place];
    thread->process = own_process;
    thread->state = THREAD_READY;
    thread->id = 0;
    board->thread_end = VG_MAX(board->thread_end, place + 1);
    turn_set_place(tid, place);
}

static void add_process(ThreadId tid)
{
    Int id = VG_(getpid)();
    own_process = free_process();
    board->processes[own_process] = (struct board_process){.id = id};
    board->own_ids[id % BOARD_IDS / 8] |= 1 << id % 8;
    board->process_end = VG_MAX(board->process_end, own_process + 1);
    members_add_thread(tid);
    struct board_thread *thread = &board->threads[turn_place_of(tid)];
    thread->id = id;
    thread->state = THREAD_CHOSEN;
    turn_take_as(turn_place_of(tid));
}

static void release_spawner(struct board_process *child)
{
    struct board_thread *spawner = &board->threads[child->releases];
    if (child->releases && spawner->state == THREAD_SPAWNING) {
        spawner->state = THREAD_READY;
        board->processes[spawner->process].spawner = 0;
    }
    child->releases = 0;
}

void members_start_image(void)
{
    if (board->process_end == 0) {
        outside_list_inherited();
        add_process(MAIN_THREAD);
        return;
    }
    /* The thread that called exec has kept the turn, and has become the process's first. */
    struct board_thread *thread = &board->threads[turn_holder()];
    own_process = thread->process;
    thread->id = VG_(getpid)();
    turn_set_place(MAIN_THREAD, turn_holder());
    release_spawner(&board->processes[own_process]);
    timers_after_exec();
    board->changes++;
}

UInt members_after_fork(ThreadId tid, bool spawning)
{
    UInt parent = turn_place_of(tid);
    for (ThreadId other = 1; other < turn_tid_end(); other++)
        turn_set_place(other, 0);
    if (spawning) {
        board->threads[parent].state = THREAD_SPAWNING;
        board->processes[own_process].spawner = parent;
    }
    add_process(tid);
    board->processes[own_process].releases = spawning ? parent : 0;
    return parent;
}

static bool can_act(const struct board_thread *thread)
{
    return thread->state == THREAD_READY || thread->state == THREAD_WAITING;
}

UInt members_find_agent(UInt process)
{
    for (UInt place = 1; place < board->thread_end; place++)
        if (board->threads[place].process == process && can_act(&board->threads[place]))
            return place;
    return 0;
}

static void remove_thread(UInt place)
{
    board->threads[place].state = THREAD_FREE;
    board->threads[place].present = false;
    while (board->thread_end > 1 && board->threads[board->thread_end - 1].state == THREAD_FREE)
        board->thread_end--;
}

static void remove_process(UInt process)
{
    release_spawner(&board->processes[process]);
    timers_end_process(process);
    for (UInt place = 1; place < board->thread_end; place++)
        if (board->threads[place].process == process)
            remove_thread(place);
    board->processes[process].id = 0;
    while (board->process_end > 2 && !board->processes[board->process_end - 1].id)
        board->process_end--;
}

static void pass_to_anyone(void)
{
    for (UInt place = 1; place < board->thread_end; place++) {
        if (can_act(&board->threads[place])) {
            turn_give(place);
            return;
        }
    }
    turn_abandon();
}

void members_end_thread(ThreadId tid)
{
    UInt place = turn_place_of(tid);
    turn_set_place(tid, 0);
    remove_thread(place);
    /* Otherwise it is one that clone failed to start. */
    if (place != turn_holder())
        return;
    board->leaving.process = VG_(getpid)();
    board->leaving.thread = board->threads[place].id;
    pass_to_anyone();
}

/* The run ends with its first process. The others are killed where they stand. */
void members_end_process(void)
{
    remove_process(own_process);
    if (own_process == FIRST_PROCESS)
        return;
    board->leaving.process = VG_(getpid)();
    board->leaving.thread = 0;
    board->leaving.parent = VG_(getppid)();
    pass_to_anyone();
}

/* A process's first thread stays as a zombie, but it has let go of the executable by then. */
static bool has_thread_ended(Int process, Int thread)
{
    if (thread != process)
        return kernel(tgkill, process, thread, 0) != 0;
    HChar link[32], target;
    VG_(sprintf)(link, "/proc/%d/exe", process);
    return kernel(readlink, (UWord)link, (UWord)&target, 1) < 0;
}

static void await_thread_end(Int process, Int thread)
{
    for (UInt tries = 0; !has_thread_ended(process, thread); tries++)
        if (tries < EXIT_YIELDS)
            kernel(sched_yield, 0);
        else
            kernel(nanosleep, (UWord) & (struct vki_timespec){0, EXIT_NAP_NANOSECONDS});
}

/* The kernel sends SIGCHLD just after it wakes the descriptor, under a lock that waitid takes. */
static void await_process_end(Int process)
{
    Word fd = kernel_call(NR_PIDFD_OPEN, (const UWord[6]){process});
    if (fd >= 0) {
        kernel(poll, (UWord) & (struct vki_pollfd){.fd = fd, .events = VKI_POLLIN}, 1, -1);
        VG_(close)(fd);
    }
    kernel(waitid, WAIT_FOR_ANY, 0, 0, WAIT_EXITED | VKI_WNOHANG | WAIT_AND_LEAVE);
}

void members_catch_up(void)
{
    if (board->leaving.process) {
        if (board->leaving.thread) {
            await_thread_end(board->leaving.process, board->leaving.thread);
        } else {
            await_process_end(board->leaving.process);
            signals_note_sent(board->leaving.parent, VKI_SIGCHLD);
        }
        board->leaving.process = 0;
        board->changes++;
    }
    for (UInt process = 1; process < board->process_end; process++) {
        Int id = board->processes[process].id;
        if (!id || !board->processes[process].ended)
            continue;
        outside_note(OUTSIDE_SIGNAL);
        remove_process(process);
        await_process_end(id);
        signals_note_sent(0, VKI_SIGCHLD);
        board->changes++;
    }
    for (UInt place = 1; place < board->thread_end; place++) {
        struct board_thread *thread = &board->threads[place];
        if (thread->state != THREAD_AWAY)
            continue;
        outside_note(OUTSIDE_WAIT);
        if (thread->present) {
            thread->state = THREAD_READY;
            board->changes++;
        }
    }
}

static bool makes_thread(const struct syscall *call)
{
    return call->number == __NR_clone && call->arguments[0] & VKI_CLONE_THREAD;
}

/* One that has ended is reaped by a process outside the run, whenever that gets round to it. */
static bool is_dead_orphan(Int id)
{
    if (id <= 0 || !outside_is_of_run(id))
        return false;
    HChar path[32], text[128] = "";
    VG_(sprintf)(path, "/proc/%d/stat", id);
    Word fd = kernel(open, (UWord)path, VKI_O_RDONLY);
    if (fd < 0)
        return false;
    kernel(read, fd, (UWord)text, sizeof text - 1);
    VG_(close)(fd);
    for (UInt process = 1; process < board->process_end; process++)
        if (board->processes[process].id == id)
            return false;
    const HChar *name_end = VG_(strrchr)(text, ')'); /* then come its state and its parent */
    return name_end && name_end[2] == 'Z' && !outside_is_of_run(VG_(strtoll10)(name_end + 4, NULL));
}

void members_before_syscall(struct syscall *call)
{
    if (!board)
        return;
    bool has_flags = call->number == __NR_clone || call->number == __NR_unshare;
    /* The board knows processes by their ids, which must mean the same to all. */
    if (has_flags && call->arguments[0] & VKI_CLONE_NEWPID) {
        differences_report(DIFFERENCE_ARGUMENTS, call->number);
        syscall_answer(call, -VKI_EINVAL);
    } else if (call->number == __NR_kill && is_dead_orphan(call->arguments[0])) {
        syscall_answer(call, -VKI_ESRCH);
    } else if (call->number == __NR_clone || call->number == __NR_fork ||
               call->number == __NR_vfork) {
        if (free_thread() == BOARD_THREADS || free_process() == BOARD_PROCESSES)
            syscall_answer(call, -VKI_EAGAIN);
    }
}

void members_after_syscall(struct syscall *call)
{
    if (!board || !makes_thread(call) || call->result <= 0)
        return;
    for (ThreadId tid = 1; tid < turn_tid_end(); tid++)
        if (turn_place_of(tid) && !board->threads[turn_place_of(tid)].id)
            board->threads[turn_place_of(tid)].id = call->result;
}
