/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/outside.h"

#include "collector/probe/link/channel.h"
#include "collector/probe/schedule/turn.h"

enum {
    REMEMBERED_DESCRIPTORS = 1 << 16,
    MEMORY_DEVICES = 1, /* the major number of /dev/null, /dev/zero and /dev/urandom */
    SOCK_DGRAM = 2,
    SO_PEERCRED = 17,
    SO_DOMAIN = 39,

    /* Types of file system. */
    PROC_MAGIC = 0x9fa0,
    SYSFS_MAGIC = 0x62656572,
    CGROUP_MAGIC = 0x27e0eb,
    CGROUP2_MAGIC = 0x63677270,
};

/* Figures that change from one moment to the next. */
static const HChar *const statistics[] = {
    "stat",
    "statm",
    "status",
    "sched",
    "schedstat",
    "io",
    "smaps",
    "smaps_rollup",
    "pagemap",
    "maps",
    "mountinfo",
    "cgroup",
    "loadavg",
    "uptime",
    "meminfo",
    "vmstat",
    "diskstats",
    "interrupts",
    "dev",
    "cpu.stat",
    "memory.stat",
    "zoneinfo",
    "snmp",
    "memory.current",
    "pids.current",
    "cpuacct.usage",
    "memory.usage_in_bytes",
    "scaling_cur_freq",
};

static UChar kinds[REMEMBERED_DESCRIPTORS]; /* 0 where it is not known */

void outside_note(enum outside cause)
{
    static bool reported[OUTSIDES];
    if (!reported[cause])
        channel_record(RECORD_OUTSIDE, cause, NULL, 0);
    reported[cause] = true;
    board->takes_input |= cause == OUTSIDE_INPUT;
    board->exposed |= cause == OUTSIDE_INPUT || cause == OUTSIDE_NETWORK || cause == OUTSIDE_WAIT;
}

static bool is_always_ready(const struct vki_stat *status)
{
    return VKI_S_ISREG(status->st_mode) || VKI_S_ISDIR(status->st_mode) ||
           VKI_S_ISBLK(status->st_mode) ||
           (VKI_S_ISCHR(status->st_mode) && status->st_rdev >> 8 == MEMORY_DEVICES);
}

/* All eventfds, epolls and the like have one inode, and no type. */
static bool has_own_inode(const struct vki_stat *status)
{
    return status->st_mode & VKI_S_IFMT;
}

void outside_list_inherited(void)
{
    struct vki_stat status = {0};
    for (Int fd = 0; fd < BOARD_INHERITED && fd < VG_(fd_hard_limit); fd++) {
        if (kernel(fstat, fd, (UWord)&status) != 0 || is_always_ready(&status) ||
            !has_own_inode(&status))
            continue;
        board->inherited[board->inherited_count].device = status.st_dev;
        board->inherited[board->inherited_count++].inode = status.st_ino;
    }
    Int ends[2] = {-1, -1};
    kernel(pipe, (UWord)ends);
    kernel(fstat, ends[0], (UWord)&status);
    board->pipe_device = status.st_dev;
    VG_(close)(ends[0]);
    VG_(close)(ends[1]);
}

static enum descriptor_kind classify(const struct vki_stat *status)
{
    if (is_always_ready(status))
        return DESCRIPTOR_FILE;
    for (UInt i = 0; i < board->inherited_count; i++)
        if (board->inherited[i].device == status->st_dev &&
            board->inherited[i].inode == status->st_ino)
            return DESCRIPTOR_INHERITED;
    bool named_pipe = VKI_S_ISFIFO(status->st_mode) && status->st_dev != board->pipe_device;
    return named_pipe || VKI_S_ISCHR(status->st_mode) ? DESCRIPTOR_FOREIGN : DESCRIPTOR_OWN;
}

static Int socket_option(Int fd, Int name)
{
    Int value[3] = {0}; /* a struct ucred starts with the pid */
    UInt size = sizeof value;
    kernel(getsockopt, fd, VKI_SOL_SOCKET, name, (UWord)value, (UWord)&size);
    return value[0];
}

enum descriptor_kind outside_kind_of(Int fd)
{
    bool remembered = (UInt)fd < REMEMBERED_DESCRIPTORS;
    if (remembered && kinds[fd])
        return kinds[fd];
    struct vki_stat status = {0};
    if (kernel(fstat, fd, (UWord)&status) != 0)
        return DESCRIPTOR_FILE;
    enum descriptor_kind kind = classify(&status);
    if (kind == DESCRIPTOR_OWN && VKI_S_ISSOCK(status.st_mode) &&
        socket_option(fd, SO_DOMAIN) != VKI_AF_UNIX)
        outside_note(OUTSIDE_NETWORK);
    if (remembered)
        kinds[fd] = kind;
    return kind;
}

void outside_note_polled(Int fd)
{
    if (outside_kind_of(fd) >= DESCRIPTOR_FOREIGN)
        outside_note(OUTSIDE_INPUT);
}

static void forget(UInt first, UInt last)
{
    if (first < REMEMBERED_DESCRIPTORS && first <= last)
        VG_(memset)(kinds + first, 0, VG_MIN(last, REMEMBERED_DESCRIPTORS - 1U) - first + 1);
}

bool outside_is_of_run(Int pid)
{
    return (UInt)pid < BOARD_IDS && board->own_ids[pid / 8] >> pid % 8 & 1;
}

/*
 * TCP has timers of its own, in real time. Nagle's algorithm would make nearly every exchange
 * depend on them, so it is turned off.
 */
static void note_connection(Int fd)
{
    if (socket_option(fd, SO_DOMAIN) != VKI_AF_UNIX) {
        outside_note(OUTSIDE_NETWORK);
        kernel(setsockopt, fd, VKI_IPPROTO_TCP, VKI_TCP_NODELAY, (UWord) & (Int){1}, sizeof(Int));
    } else if (!board->sealed && !outside_is_of_run(socket_option(fd, SO_PEERCRED))) {
        outside_note(OUTSIDE_INPUT);
    }
}

/* A Unix socket for streams depends on the outside only once a stranger has connected. */
static void note_address(Int fd)
{
    if (socket_option(fd, SO_DOMAIN) != VKI_AF_UNIX)
        outside_note(OUTSIDE_NETWORK);
    else if (!board->sealed && socket_option(fd, VKI_SO_TYPE) == SOCK_DGRAM)
        outside_note(OUTSIDE_INPUT);
    else
        board->exposed |= !board->sealed;
}

static bool is_kernels_file(Int fd)
{
    struct vki_statfs system = {0};
    kernel(fstatfs, fd, (UWord)&system);
    return system.f_type == PROC_MAGIC || system.f_type == SYSFS_MAGIC ||
           system.f_type == CGROUP_MAGIC || system.f_type == CGROUP2_MAGIC;
}

static void note_opened(Addr address, Int fd)
{
    const HChar *path = (const HChar *)address, *slash = VG_(strrchr)(path, '/');
    const HChar *name = slash ? slash + 1 : path;
    for (UInt i = 0; i < LENGTH(statistics); i++)
        if (VG_STREQ(name, statistics[i]) && is_kernels_file(fd))
            outside_note(OUTSIDE_HOST);
}

static void note_success(const struct syscall *call)
{
    const UWord *arguments = call->arguments;
    switch (call->number) {
    case __NR_open:
        note_opened(arguments[0], call->result);
        break;
    case __NR_openat:
    case NR_OPENAT2:
        note_opened(arguments[1], call->result);
        break;
    case __NR_bind:
        note_address(arguments[0]);
        break;
    case __NR_sendto:
        if (arguments[4])
            note_address(arguments[0]);
        break;
    case __NR_accept:
    case __NR_accept4:
        note_connection(call->result);
        break;
    case __NR_epoll_ctl:
        outside_note_polled(arguments[2]);
        break;
    case __NR_ioctl:
        if ((UInt)arguments[1] == VKI_FIONREAD)
            outside_note_polled(arguments[0]);
        break;
    case __NR_inotify_add_watch:
        outside_note(OUTSIDE_INPUT);
        break;
    case __NR_io_uring_enter:
        forget(0, ~0U);
        outside_note(OUTSIDE_WAIT);
        break;
    case __NR_io_submit:
    case __NR_mq_notify:
        outside_note(OUTSIDE_WAIT);
        break;
    }
}

void outside_after_syscall(struct syscall *call)
{
    if (!board)
        return;
    const UWord *arguments = call->arguments;
    if (call->number == __NR_close)
        forget(arguments[0], arguments[0]);
    else if (call->number == __NR_close_range)
        forget(arguments[0], arguments[1]);
    else if (call->number == __NR_dup2 || call->number == __NR_dup3)
        forget(arguments[1], arguments[1]);
    else if (call->number == __NR_connect && (call->result == 0 || call->result == -EINPROGRESS))
        note_connection(arguments[0]);
    else if (call->result == -VKI_EPIPE) /* how much was written by then is up to the reader */
        outside_note_polled(arguments[call->number == __NR_splice ? 2 : 0]);
    else if (call->result >= 0)
        note_success(call);
}
