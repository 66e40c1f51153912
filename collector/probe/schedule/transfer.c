/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A descriptor of the run's own is made non-blocking for the moment of an attempt, which nobody
 * sees. One that was inherited is shared with strangers, so it is polled before it is read, and a
 * write to it keeps the turn until all is written. But once the run takes input, the stranger may
 * be waiting for another thread to read, so such a write is left to the kernel.
 */
#include "collector/probe/schedule/transfer.h"

#include "collector/probe/machine/clock.h"
#include "collector/probe/schedule/outside.h"
#include "collector/probe/schedule/signals.h"
#include "collector/probe/schedule/turn.h"

enum {
    MSG_PEEK = 0x2,
    MSG_DONTWAIT = 0x40,
    MSG_WAITALL = 0x100,
    MSG_ERRQUEUE = 0x2000,
    SPLICE_F_NONBLOCK = 2,
    RWF_NOWAIT = 8,
    SO_RCVTIMEO = 20,
    SO_SNDTIMEO = 21,
    EALREADY = 114,
    POLLRDHUP = 0x2000,
    NONE = -1,
};

enum buffers {
    BUFFERS_OTHER,   /* a short transfer is left as it is */
    BUFFERS_ONE,     /* the second argument, and its length */
    BUFFERS_VECTOR,  /* the same, for an array of them */
    BUFFERS_MESSAGE, /* those of a msghdr */
};

/* The numbers are indexes of arguments. */
static const struct form {
    UShort call;
    Char source, sink;
    enum buffers buffers;
    Char flags;
    UInt no_wait; /* the flags with which it never waits */
} forms[] = {
    {__NR_read, 0, NONE, BUFFERS_ONE, NONE, 0},
    {__NR_write, NONE, 0, BUFFERS_ONE, NONE, 0},
    {__NR_readv, 0, NONE, BUFFERS_VECTOR, NONE, 0},
    {__NR_writev, NONE, 0, BUFFERS_VECTOR, NONE, 0},
    {__NR_pread64, 0, NONE, BUFFERS_ONE, NONE, 0},
    {__NR_pwrite64, NONE, 0, BUFFERS_ONE, NONE, 0},
    {__NR_preadv2, 0, NONE, BUFFERS_VECTOR, 5, RWF_NOWAIT},
    {__NR_pwritev2, NONE, 0, BUFFERS_VECTOR, 5, RWF_NOWAIT},
    {__NR_recvfrom, 0, NONE, BUFFERS_ONE, 3, MSG_DONTWAIT | MSG_ERRQUEUE},
    {__NR_sendto, NONE, 0, BUFFERS_ONE, 3, MSG_DONTWAIT},
    {__NR_recvmsg, 0, NONE, BUFFERS_MESSAGE, 2, MSG_DONTWAIT | MSG_ERRQUEUE},
    {__NR_sendmsg, NONE, 0, BUFFERS_MESSAGE, 2, MSG_DONTWAIT},
    {__NR_recvmmsg, 0, NONE, BUFFERS_OTHER, 3, MSG_DONTWAIT | MSG_ERRQUEUE},
    {__NR_sendmmsg, NONE, 0, BUFFERS_OTHER, 3, MSG_DONTWAIT},
    {__NR_accept, 0, NONE, BUFFERS_OTHER, NONE, 0},
    {__NR_accept4, 0, NONE, BUFFERS_OTHER, NONE, 0},
    {__NR_connect, NONE, 0, BUFFERS_OTHER, NONE, 0},
    {__NR_sendfile, 1, 0, BUFFERS_OTHER, NONE, 0},
    {__NR_splice, 0, 2, BUFFERS_OTHER, 5, SPLICE_F_NONBLOCK},
    {__NR_tee, 0, 1, BUFFERS_OTHER, 3, SPLICE_F_NONBLOCK},
};

struct end {
    Int fd; /* or NONE, as for a file */
    bool inherited;
    Int status; /* its flags */
};

struct transfer {
    const struct form *form;
    struct end source, sink;
    UInt flags;
    bool may_wait;
    SizeT done; /* bytes, after a short transfer */
    struct vki_pollfd awaited;
};

static const struct form *form_of(const struct syscall *call)
{
    for (UInt i = 0; i < LENGTH(forms); i++)
        if (forms[i].call == call->number)
            return &forms[i];
    return NULL;
}

static enum descriptor_kind kind_at(const struct syscall *call, Int index)
{
    return index == NONE ? DESCRIPTOR_FILE : outside_kind_of(call->arguments[index]);
}

bool transfer_needs_no_other_thread(const struct syscall *call)
{
    const struct form *form = form_of(call);
    if (!form || kind_at(call, form->source) != DESCRIPTOR_FILE)
        return false;
    enum descriptor_kind sink = kind_at(call, form->sink);
    return sink == DESCRIPTOR_FILE ||
           (sink == DESCRIPTOR_INHERITED && !board->takes_input &&
            !(kernel(fcntl, call->arguments[form->sink], VKI_F_GETFL) & VKI_O_NONBLOCK));
}

static struct end find_end(const struct syscall *call, Int index, bool is_source)
{
    enum descriptor_kind kind = kind_at(call, index);
    if (kind == DESCRIPTOR_FILE)
        return (struct end){.fd = NONE};
    if (kind == DESCRIPTOR_FOREIGN || (kind == DESCRIPTOR_INHERITED && is_source))
        outside_note(OUTSIDE_INPUT);
    Int fd = call->arguments[index];
    return (struct end){fd, kind == DESCRIPTOR_INHERITED, kernel(fcntl, fd, VKI_F_GETFL)};
}

static void set_blocking(const struct end *end, bool blocking)
{
    if (end->fd != NONE && !end->inherited && !(end->status & VKI_O_NONBLOCK))
        kernel(fcntl, end->fd, VKI_F_SETFL, end->status | (blocking ? 0 : VKI_O_NONBLOCK));
}

static bool is_ready(Int fd, Short events, Int milliseconds)
{
    return kernel(poll, (UWord) & (struct vki_pollfd){fd, events, 0}, 1, milliseconds) != 0;
}

/* The first of the call's buffers that is not done, or an empty one. The kernel has read them. */
static struct vki_iovec find_rest(const struct syscall *call, const struct transfer *transfer)
{
    struct vki_iovec one = {(void *)call->arguments[1], call->arguments[2]};
    const struct vki_iovec *parts = &one;
    SizeT count = transfer->form->buffers == BUFFERS_ONE;
    if (transfer->form->buffers == BUFFERS_VECTOR) {
        parts = one.iov_base;
        count = one.iov_len;
    } else if (transfer->form->buffers == BUFFERS_MESSAGE) {
        parts = ((const struct vki_msghdr *)one.iov_base)->msg_iov;
        count = ((const struct vki_msghdr *)one.iov_base)->msg_iovlen;
    }
    for (SizeT i = 0, skipped = transfer->done; i < count; skipped -= parts[i++].iov_len)
        if (skipped < parts[i].iov_len)
            return (struct vki_iovec){(HChar *)parts[i].iov_base + skipped,
                                      parts[i].iov_len - skipped};
    return (struct vki_iovec){0};
}

static Word call_kernel(const struct syscall *call, const struct transfer *transfer)
{
    if (transfer->done == 0)
        return kernel_call(call->number, call->arguments);
    struct vki_iovec rest = find_rest(call, transfer);
    UWord number = transfer->source.fd != NONE               ? __NR_recvfrom
                   : transfer->form->no_wait == MSG_DONTWAIT ? __NR_sendto
                                                             : __NR_write;
    return kernel_call(number, (const UWord[6]){call->arguments[0], (UWord)rest.iov_base,
                                                rest.iov_len, transfer->flags});
}

static bool is_shut_down(Int fd)
{
    struct vki_pollfd entry = {fd, POLLRDHUP, 0};
    return fd != NONE && kernel(poll, (UWord)&entry, 1, 0) > 0 && entry.revents & POLLRDHUP;
}

static Word try_once(const struct syscall *call, const struct transfer *transfer)
{
    if (transfer->source.inherited && !is_ready(transfer->source.fd, VKI_POLLIN, 0))
        return -VKI_EAGAIN;
    if (transfer->sink.inherited)
        is_ready(transfer->sink.fd, POLLOUT, -1);
    set_blocking(&transfer->source, false);
    set_blocking(&transfer->sink, false);
    Word result = call_kernel(call, transfer);
    set_blocking(&transfer->source, true);
    set_blocking(&transfer->sink, true);
    /* A listener or a socket for datagrams tells of a shutdown only to a call that may wait. */
    if (result == -VKI_EAGAIN && transfer->may_wait && transfer->sink.fd == NONE &&
        is_shut_down(transfer->source.fd))
        result = call_kernel(call, transfer);
    board->changes += result != -VKI_EAGAIN;
    return result;
}

static Long socket_option(Int fd, Int name, Long value[2])
{
    UInt size = 2 * sizeof(Long);
    kernel(getsockopt, fd, VKI_SOL_SOCKET, name, (UWord)value, (UWord)&size);
    return value[0];
}

/* A write that may wait does all of its work, and so does a read of a stream with MSG_WAITALL. */
static bool wants_all(const struct transfer *transfer)
{
    if (transfer->sink.fd != NONE)
        return transfer->may_wait || transfer->sink.inherited;
    return transfer->may_wait && transfer->form->no_wait & MSG_DONTWAIT &&
           (transfer->flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
           socket_option(transfer->source.fd, VKI_SO_TYPE, (Long[2]){0}) == VKI_SOCK_STREAM;
}

static void await_end(struct transfer *transfer)
{
    bool reads = transfer->sink.fd == NONE ||
                 (transfer->source.fd != NONE && !is_ready(transfer->source.fd, VKI_POLLIN, 0));
    transfer->awaited = reads ? (struct vki_pollfd){transfer->source.fd, VKI_POLLIN, 0}
                              : (struct vki_pollfd){transfer->sink.fd, POLLOUT, 0};
}

static bool attempt_transfer(struct wait *wait)
{
    struct transfer *transfer = wait->state;
    struct syscall call = *wait->call;
    if (wait->holds_file) {
        struct end *only = transfer->sink.fd == NONE ? &transfer->source : &transfer->sink;
        call.arguments[0] = only->fd = wait->file;
    }
    for (;;) {
        Word result = try_once(&call, transfer);
        if (result == -VKI_EAGAIN && transfer->sink.inherited && transfer->source.fd == NONE)
            continue;
        if (result == -VKI_EAGAIN && transfer->may_wait) {
            await_end(transfer);
            return false;
        }
        if (result <= 0)
            return wait_finish(wait, transfer->done ? (Word)transfer->done : result);
        transfer->done += result;
        if (!find_rest(wait->call, transfer).iov_len || !wants_all(transfer))
            return wait_finish(wait, transfer->done);
    }
}

/* A Unix socket whose listener has a full queue shows nothing to poll for. */
static bool attempt_connect(struct wait *wait)
{
    struct transfer *transfer = wait->state;
    Word result = try_once(wait->call, transfer);
    if (result == -EINPROGRESS && transfer->may_wait) {
        outside_note(OUTSIDE_NETWORK);
        wait->expired = -EINPROGRESS;
        return is_ready(transfer->sink.fd, POLLOUT, 0) && attempt_connect(wait);
    }
    bool waits = transfer->may_wait && (result == -VKI_EAGAIN || result == -EALREADY);
    return !waits && wait_finish(wait, result);
}

static void limit_by_socket(struct wait *wait, const struct transfer *transfer)
{
    bool reads = transfer->sink.fd == NONE;
    Long time[2] = {0};
    socket_option(reads ? transfer->source.fd : transfer->sink.fd,
                  reads ? SO_RCVTIMEO : SO_SNDTIMEO, time);
    if (time[0] || time[1])
        wait->deadline = clock_add(clock_elapsed(), time[0] * SECOND + time[1] * MICROSECOND);
    wait->restarts = wait->deadline == NEVER;
}

bool transfer_handle(struct wait *wait)
{
    const struct syscall *call = wait->call;
    const struct form *form = form_of(call);
    if (!form)
        return false;
    struct transfer transfer = {
        .form = form,
        .source = find_end(call, form->source, true),
        .sink = find_end(call, form->sink, false),
        .flags = form->flags == NONE ? 0 : call->arguments[(Int)form->flags],
        .awaited.fd = NONE,
    };
    transfer.may_wait = !(transfer.flags & form->no_wait) &&
                        !((transfer.source.status | transfer.sink.status) & VKI_O_NONBLOCK);
    if (transfer.sink.inherited && board->takes_input)
        return false;
    bool connects = call->number == __NR_connect;
    wait->holds_file = !connects && (form->source == NONE || form->sink == NONE);
    wait->file = call->arguments[0];
    wait->state = &transfer;
    wait->attempt = connects ? attempt_connect : attempt_transfer;
    wait->expired = -VKI_EAGAIN;
    wait->descriptors = &transfer.awaited;
    wait->descriptor_count = 1;
    wait->any_thread_attempts = connects;
    if (!wait->attempt(wait)) {
        limit_by_socket(wait, &transfer);
        wait->awaited = signals_come_through(transfer.source.fd) ? AWAITS_SIGNAL : 0;
        wait_run(wait);
    }
    if (transfer.done > 0) {
        wait->interruption = WAIT_NOT_INTERRUPTED;
        wait->result = transfer.done;
    }
    wait->state = wait->descriptors = NULL;
    return true;
}
