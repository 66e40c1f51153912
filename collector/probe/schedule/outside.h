/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What lies outside the schedule, and whether the run has come to depend on it. */
#pragma once

#include "collector/probe/valgrind/syscall.h"
#include "collector/ring/protocol.h"

/* Tells the collector. From then on, a wait for a descriptor may be a wait for the outside. */
void outside_note(enum outside cause);

enum descriptor_kind {
    DESCRIPTOR_FILE = 1,  /* it is always ready, or it is no descriptor */
    DESCRIPTOR_OWN,       /* a pipe, a socket or the like that the run made */
    DESCRIPTOR_FOREIGN,   /* a named pipe or a device that the run opened */
    DESCRIPTOR_INHERITED, /* a pipe, a socket or a terminal that it was started with */
};

/* In the run's first process, before the program runs. */
void outside_list_inherited(void);

/* For one that the program is about to use. It takes note of a network socket. */
enum descriptor_kind outside_kind_of(Int fd);

/* Whether the run has had a process with this id. */
bool outside_is_of_run(Int pid);

/* The program asks whether the descriptor is ready. */
void outside_note_polled(Int fd);

syscall_filter outside_after_syscall;
