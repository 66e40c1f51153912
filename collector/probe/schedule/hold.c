/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/hold.h"

#include "collector/probe/link/stops.h"
#include "collector/probe/schedule/schedule.h"

enum {
    STUCK_BLOCKS = 1000 * 1000 * 1000,
    /* An exit waits for a held thread's nap to end. */
    NAP_NANOSECONDS = 10 * 1000 * 1000,
    STUCK_NAPS = 100,
};

static ULong blocks_run, blocks_at_last_stop;

void hold_count_blocks(UInt blocks)
{
    blocks_run += blocks;
}

static void hold(ThreadId tid)
{
    for (UInt idle = 0; idle < STUCK_NAPS && blocks_run - blocks_at_last_stop < STUCK_BLOCKS &&
                        !VG_(is_exiting)(tid);) {
        ULong before = blocks_run;
        schedule_sleep(tid, NAP_NANOSECONDS);
        idle = blocks_run == before ? idle + 1 : 0;
    }
}

void hold_after_slice(ThreadId tid)
{
    struct stop_outcome outcome = stops_after_slice(tid);
    if (outcome.stopped)
        blocks_at_last_stop = blocks_run;
    if (outcome.restarts_schedule)
        schedule_start_afresh();
    if (outcome.held)
        hold(tid);
}
