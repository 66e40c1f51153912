/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/polls.h"

#include "collector/probe/machine/clock.h"
#include "collector/probe/schedule/outside.h"
#include "collector/probe/schedule/signals.h"

enum {
    SELECT_SETS = 3,
    POLLPRI = 2,
    BITS = 8 * sizeof(ULong),
};

/* The kernel overwrites the sets, so each attempt gets a copy. */
struct sets {
    Int descriptors;
    SizeT bytes; /* of each */
    UChar *copies;
};

static bool finish_unless_zero(struct wait *wait, Word result)
{
    return result != 0 && wait_finish(wait, result);
}

static void limit_to_milliseconds(struct wait *wait, Int milliseconds)
{
    if (milliseconds >= 0)
        wait->deadline = clock_add(clock_elapsed(), milliseconds * MILLISECOND);
}

/* An event loop hears of a signal through a descriptor. */
static UInt awaited_by_loop(UInt descriptors)
{
    return descriptors == 0 || signals_are_expected() ? AWAITS_SIGNAL : 0;
}

static bool attempt_poll(struct wait *wait)
{
    return finish_unless_zero(wait,
                              kernel(poll, wait->call->arguments[0], wait->call->arguments[1], 0));
}

static bool wait_in_poll(struct wait *wait)
{
    const struct vki_pollfd *given = (const struct vki_pollfd *)wait->call->arguments[0];
    UInt count = wait->call->arguments[1];
    if (count > (UInt)VG_(fd_hard_limit) ||
        (count > 0 && !guest_readable((Addr)given, count * sizeof *given)))
        return false;
    struct vki_pollfd *copy = VG_(malloc)("poll", count * sizeof *given + 1);
    for (UInt i = 0; i < count; i++) {
        copy[i] = given[i];
        if (given[i].events)
            outside_note_polled(given[i].fd);
    }
    wait->descriptors = copy;
    wait->descriptor_count = count;
    wait->awaited = awaited_by_loop(count);
    wait->attempt = attempt_poll;
    wait_run(wait);
    VG_(free)(copy);
    return true;
}

static UChar *copy_of(const struct sets *sets, UInt index)
{
    return sets->copies + index * sets->bytes;
}

static bool attempt_select(struct wait *wait)
{
    const struct sets *sets = wait->state;
    for (UInt i = 0; i < SELECT_SETS; i++)
        if (guest_readable(wait->call->arguments[1 + i], sets->bytes))
            VG_(memcpy)(copy_of(sets, i), (const void *)wait->call->arguments[1 + i], sets->bytes);
    return finish_unless_zero(wait, kernel(select, sets->descriptors, (UWord)copy_of(sets, 0),
                                           (UWord)copy_of(sets, 1), (UWord)copy_of(sets, 2),
                                           (UWord) & (struct vki_timeval){0}));
}

static void list_selected(struct wait *wait, Int descriptors)
{
    static const Short events[SELECT_SETS] = {VKI_POLLIN, POLLOUT, POLLPRI};
    for (Int fd = 0; fd < descriptors; fd++) {
        struct vki_pollfd entry = {.fd = fd};
        for (UInt i = 0; i < SELECT_SETS; i++) {
            const ULong *set = (const ULong *)wait->call->arguments[1 + i];
            if (set && set[fd / BITS] >> fd % BITS & 1)
                entry.events |= events[i];
        }
        if (entry.events) {
            outside_note_polled(fd);
            wait->descriptors[wait->descriptor_count++] = entry;
        }
    }
}

static bool wait_in_select(struct wait *wait, ULong unit)
{
    const UWord *arguments = wait->call->arguments;
    struct sets sets = {.descriptors = VG_MIN((Int)arguments[0], VG_(fd_hard_limit))};
    sets.bytes = VG_ROUNDUP(sets.descriptors, BITS) / 8;
    if (sets.descriptors < 0 || !wait_limit_to(wait, arguments[4], unit))
        return false;
    for (UInt i = 1; i <= SELECT_SETS; i++)
        if (arguments[i] && sets.bytes && !guest_writable(arguments[i], sets.bytes))
            return false;

    sets.copies = VG_(calloc)("select", SELECT_SETS, sets.bytes + 1);
    wait->descriptors = VG_(malloc)("select", sets.descriptors * sizeof *wait->descriptors + 1);
    list_selected(wait, sets.descriptors);
    wait->awaited = awaited_by_loop(wait->descriptor_count);
    wait->state = &sets;
    wait->attempt = attempt_select;
    wait_run(wait);
    for (UInt i = 0; i < SELECT_SETS && !wait->interruption && wait->result >= 0; i++)
        if (arguments[1 + i] && guest_writable(arguments[1 + i], sets.bytes))
            VG_(memcpy)((void *)arguments[1 + i], copy_of(&sets, i), sets.bytes);
    wait_tell_time_left(wait, arguments[4], unit);
    VG_(free)(wait->descriptors);
    VG_(free)(sets.copies);
    wait->state = NULL;
    return true;
}

static bool attempt_epoll(struct wait *wait)
{
    const UWord *arguments = wait->call->arguments;
    return finish_unless_zero(wait, kernel(epoll_wait, wait->file, arguments[1], arguments[2], 0));
}

static bool wait_in_epoll(struct wait *wait)
{
    struct vki_pollfd set = {.fd = wait->call->arguments[0], .events = VKI_POLLIN};
    wait->descriptors = &set;
    wait->descriptor_count = 1;
    wait->holds_file = true;
    wait->file = set.fd;
    wait->awaited = awaited_by_loop(1);
    wait->attempt = attempt_epoll;
    wait_run(wait);
    wait->descriptors = NULL;
    return true;
}

/* pselect6 has the mask and its size behind one more pointer. */
static bool use_indirect_mask(struct wait *wait, Addr address)
{
    const UWord *pair = (const UWord *)address;
    return !pair ||
           (guest_readable(address, 2 * sizeof *pair) && wait_use_mask(wait, pair[0], pair[1]));
}

bool polls_handle(struct wait *wait)
{
    const UWord *arguments = wait->call->arguments;
    switch (wait->call->number) {
    case __NR_poll:
        limit_to_milliseconds(wait, arguments[2]);
        return wait_in_poll(wait);
    case __NR_ppoll:
        if (!wait_limit_to(wait, arguments[2], 1) ||
            !wait_use_mask(wait, arguments[3], arguments[4]) || !wait_in_poll(wait))
            return false;
        wait_tell_time_left(wait, arguments[2], 1);
        return true;
    case __NR_select:
        return wait_in_select(wait, MICROSECOND);
    case __NR_pselect6:
        return use_indirect_mask(wait, arguments[5]) && wait_in_select(wait, 1);
    case __NR_epoll_wait:
        limit_to_milliseconds(wait, arguments[3]);
        return wait_in_epoll(wait);
    case __NR_epoll_pwait:
        limit_to_milliseconds(wait, arguments[3]);
        return wait_use_mask(wait, arguments[4], arguments[5]) && wait_in_epoll(wait);
    case NR_EPOLL_PWAIT2:
        return wait_limit_to(wait, arguments[3], 1) &&
               wait_use_mask(wait, arguments[4], arguments[5]) && wait_in_epoll(wait);
    default:
        return false;
    }
}
