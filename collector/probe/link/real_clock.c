/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/link/real_clock.h"

#include "collector/probe/link/channel.h"
#include "collector/probe/machine/clock.h"
#include "collector/probe/machine/startup.h"

static bool reported;

static void report_real_reading(void)
{
    if (!reported)
        channel_record(RECORD_CLOCK, 0, NULL, 0);
    reported = true;
}

/* Not sysinfo, which has the uptime: libc calls it to learn the size of memory. */
static bool reads_clock(UWord number)
{
    return number == __NR_clock_gettime || number == __NR_gettimeofday || number == __NR_time ||
           number == __NR_times || number == __NR_getrusage;
}

/* The dynamic loader times itself in every program, and only ever prints the result. */
void real_clock_note_time_stamp(Addr address)
{
    if (!reported && !clock_is_virtual() && !startup_is_in_loader(address))
        report_real_reading();
}

void real_clock_after_syscall(struct syscall *call)
{
    if (!clock_is_virtual() && reads_clock(call->number))
        report_real_reading();
}
