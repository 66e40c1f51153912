/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the collector which thread the words and records of the stream belong to. */
#pragma once

#include "collector/probe/link/channel.h"

bool threads_is_current(ThreadId tid);
void threads_switch_to(ThreadId tid);

/* A record of that thread, with no tail. */
void threads_record(ThreadId tid, enum record_type type, ULong value);

void threads_end(ThreadId tid);
