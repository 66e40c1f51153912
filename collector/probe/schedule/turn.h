/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The right to run, which passes between all the threads of a run. See ring/board.h. */
#pragma once

#include "collector/probe/valgrind/core.h"
#include "collector/ring/board.h"

extern struct board *board; /* NULL under clock=real */
extern UInt own_process;

/* Takes over the board's descriptor, which stays open over exec, and returns its new number. */
Int turn_open_board(Int fd);

/* The place of one of this process's threads, or 0. */
UInt turn_place_of(ThreadId tid);
void turn_set_place(ThreadId tid, UInt place);

/* Above every thread of this process that has a place. */
ThreadId turn_tid_end(void);

/* Returns once the thread has the turn. If another had lost it, that one is now away. */
void turn_await(UInt place);

/* Returns once the turn is no longer what it was. */
void turn_await_change(UInt place, ULong turn);

/* These are for the thread that has the turn. */
void turn_give(UInt place);
void turn_take_as(UInt place); /* in a new process */
void turn_enter_call(void);    /* turn_await() must follow the call */
void turn_abandon(void);       /* any thread may take it, this one too */

/* The thread that has the turn. */
static inline UInt turn_holder(void)
{
    return turn_thread(board->turn);
}
