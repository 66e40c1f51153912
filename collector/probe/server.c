/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/server.h"

#include "collector/probe/link/channel.h"
#include "collector/probe/schedule/schedule.h"

enum {
    SO_ACCEPTCONN = 30,
    /* A listening socket that is handed over an exec is among the first few descriptors. */
    INHERITED_DESCRIPTORS = 32,
};

static bool enabled, listening, reported;

static bool is_listening(Int fd)
{
    Int answer = 0;
    UInt size = sizeof answer;
    kernel(getsockopt, fd, VKI_SOL_SOCKET, SO_ACCEPTCONN, (UWord)&answer, (UWord)&size);
    return answer;
}

void server_enable(void)
{
    enabled = true;
    for (Int fd = 0; fd < INHERITED_DESCRIPTORS && !listening; fd++)
        listening = is_listening(fd);
}

void server_start_slice(void)
{
    if (enabled)
        channel_record(RECORD_TIME, channel_nanoseconds(), NULL, 0);
}

static bool waits_for_events(UWord number)
{
    return number == __NR_poll || number == __NR_ppoll || number == __NR_select ||
           number == __NR_pselect6 || number == __NR_epoll_wait || number == __NR_epoll_pwait ||
           number == NR_EPOLL_PWAIT2;
}

/* To listen is not enough: many servers open their sockets first, and load their data then. */
void server_before_syscall(struct syscall *call)
{
    bool accepts = call->number == __NR_accept || call->number == __NR_accept4;
    if (!enabled || reported || !(accepts || (listening && waits_for_events(call->number))))
        return;
    reported = true;
    schedule_note_accepting();
    channel_record(RECORD_ACCEPTING, 0, NULL, 0);
    channel_flush();
}

void server_after_syscall(struct syscall *call)
{
    listening |= call->number == __NR_listen && call->result == 0;
}
