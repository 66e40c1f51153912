/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The few instructions that the host must not run, since the program would see the real machine. */
#pragma once

#include "collector/probe/translator/exits.h"
#include "collector/ring/protocol.h"

/* For an EXIT_AFTER, once `state` is at its address. Returns what Valgrind's scheduler is to do. */
UWord emulate(ThreadId tid, VexGuestAMD64State *state, const struct exit *exit);

/* Tells the collector that this instruction did not run. */
void emulate_report(enum record_type why, Addr address);
