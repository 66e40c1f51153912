/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/turn.h"

#include <stdatomic.h>

struct board *board;
UInt own_process;

static UInt *places; /* by Valgrind's number of the thread */
static ThreadId tid_end;

Int turn_open_board(Int fd)
{
    Int kept = VG_(safe_fd)(fd);
    kernel(fcntl, kept, VKI_F_SETFD, 0);
    SysRes room = VG_(am_mmap_anon_float_valgrind)(sizeof *board);
    if (sr_isError(room) ||
        kernel(mmap, sr_Res(room), sizeof *board, VKI_PROT_READ | VKI_PROT_WRITE,
               VKI_MAP_SHARED | VKI_MAP_FIXED, kept) < 0) {
        VG_(printf)("the probe cannot map its schedule: out of memory\n");
        VG_(exit)(1);
    }
    board = (struct board *)sr_Res(room);
    places = VG_(calloc)("places", VG_N_THREADS, sizeof *places);
    return kept;
}

UInt turn_place_of(ThreadId tid)
{
    return places[tid];
}

void turn_set_place(ThreadId tid, UInt place)
{
    places[tid] = place;
    tid_end = VG_MAX(tid_end, tid + 1);
}

ThreadId turn_tid_end(void)
{
    return tid_end;
}

void turn_await(UInt place)
{
    struct board_thread *thread = &board->threads[place];
    for (;;) {
        UInt bell = thread->bell;
        uint64_t turn = board->turn;
        UInt holder = turn_thread(turn);
        if (holder == place && turn_phase(turn) == TURN_TAKEN)
            return;
        if (holder != place && turn_phase(turn) != TURN_LOST) {
            thread->present = true;
            kernel(futex, (UWord)&thread->bell, VKI_FUTEX_WAIT, bell);
        } else if (atomic_compare_exchange_strong(&board->turn, &turn,
                                                  turn_after(turn, place, TURN_TAKEN))) {
            thread->present = true;
            if (holder != place && board->threads[holder].state != THREAD_FREE)
                board->threads[holder].state = THREAD_AWAY;
            return;
        }
    }
}

void turn_await_change(UInt place, ULong turn)
{
    _Atomic uint32_t *bell = &board->threads[place].bell;
    for (UInt rung = *bell; board->turn == turn; rung = *bell)
        kernel(futex, (UWord)bell, VKI_FUTEX_WAIT, rung);
}

static void set_turn(UInt place, enum turn_phase phase)
{
    board->turn = turn_after(board->turn, place, phase);
}

static void ring(struct board_thread *thread)
{
    thread->bell++;
    kernel(futex, (UWord)&thread->bell, VKI_FUTEX_WAKE, 1);
}

void turn_give(UInt place)
{
    set_turn(place, TURN_OFFERED);
    ring(&board->threads[place]);
}

void turn_take_as(UInt place)
{
    set_turn(place, TURN_TAKEN);
}

void turn_enter_call(void)
{
    board->threads[turn_holder()].present = false;
    set_turn(turn_holder(), TURN_IN_CALL);
}

void turn_abandon(void)
{
    board->threads[turn_holder()].present = false;
    set_turn(turn_holder(), TURN_LOST);
    for (UInt place = 1; place < board->thread_end; place++)
        if (board->threads[place].present)
            ring(&board->threads[place]);
}
