/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/link/threads.h"

static ThreadId current; /* as far as the collector knows */

bool threads_is_current(ThreadId tid)
{
    return tid == current;
}

void threads_switch_to(ThreadId tid)
{
    if (tid != current)
        channel_record(RECORD_THREAD, tid, NULL, 0);
    current = tid;
}

void threads_record(ThreadId tid, enum record_type type, ULong value)
{
    threads_switch_to(tid);
    channel_record(type, value, NULL, 0);
}

void threads_end(ThreadId tid)
{
    channel_record(RECORD_THREAD_END, tid, NULL, 0);
    if (tid == current)
        current = VG_INVALID_THREADID;
}
