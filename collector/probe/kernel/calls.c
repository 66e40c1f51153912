/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/kernel/calls.h"

enum {
    F_LAST_IN_VALGRIND = VKI_F_GET_SEALS,
    F_DUPFD_QUERY = 1027,
    F_CREATED_QUERY = 1028,
    IORING_ENTER_EXT_ARG = 8,
    SCRIPT_LINE_BYTES = 256,

    FLAG_MAY_WAIT = 2, /* Valgrind's SfMayBlock */
};

/* Valgrind's SyscallTableEntry. The arguments start with the call's number. */
struct table_entry {
    void (*before)(ThreadId tid, void *layout, UWord *arguments, Int *status, UWord *flags);
    void (*after)(ThreadId tid, UWord *arguments, Int *status);
};

/*
 * These touch nothing that Valgrind keeps track of, so the kernel can have them as they are. It
 * lacks some, holds its lock through others, and follows the rest's pointers without a check. It
 * would write to the mask of rt_sigsuspend, and refuse a mask that is in the probe's memory.
 */
static const UShort plain_calls[] = {
    __NR_mlock2,         NR_PIDFD_SEND_SIGNAL,   NR_PIDFD_OPEN,  NR_PIDFD_GETFD,
    NR_EPOLL_PWAIT2,     NR_FUTEX_WAITV,         NR_CACHESTAT,   NR_FCHMODAT2,
    __NR_io_uring_enter, __NR_io_uring_register, __NR_io_submit, __NR_copy_file_range,
    __NR_sendmsg,        __NR_recvmsg,           __NR_sendmmsg,  __NR_recvmmsg,
    __NR_rt_sigsuspend,  __NR_epoll_pwait,
};

/* What the kernel gets in the place of a call's signal mask. */
struct mask_copy {
    vki_sigset_t mask;
    UWord ring_arguments[3]; /* io_uring's, which start with the mask's address */
};

static bool is_plain(UWord number)
{
    for (UInt i = 0; i < LENGTH(plain_calls); i++)
        if (plain_calls[i] == number)
            return true;
    return false;
}

const struct table_entry *REAL(vgModuleLocal_get_linux_syscall_entry)(UInt number);

static void before_plain_call(UNUSED ThreadId tid, UNUSED void *layout, UNUSED UWord *arguments,
                              UNUSED Int *status, UWord *flags)
{
    *flags |= FLAG_MAY_WAIT;
}

static void before_fcntl(ThreadId tid, void *layout, UWord *arguments, Int *status, UWord *flags)
{
    UInt command = arguments[2];
    if (command == VKI_F_OFD_SETLKW || command == F_DUPFD_QUERY || command == F_CREATED_QUERY ||
        command > F_LAST_IN_VALGRIND)
        *flags |= FLAG_MAY_WAIT;
    else
        REAL(vgModuleLocal_get_linux_syscall_entry)
    (__NR_fcntl)->before(tid, layout, arguments, status, flags);
}

const struct table_entry *WRAP(vgModuleLocal_get_linux_syscall_entry)(UInt number)
{
    static const struct table_entry plain = {before_plain_call, NULL};
    static struct table_entry for_fcntl = {before_fcntl, NULL};
    const struct table_entry *entry = REAL(vgModuleLocal_get_linux_syscall_entry)(number);
    if (number == __NR_fcntl) {
        for_fcntl.after = entry->after;
        return &for_fcntl;
    }
    return is_plain(number) || (number == NR_OPENAT2 && !entry) ? &plain : entry;
}

/* At an exit or an exec, Valgrind ends the other threads with a signal, which must not be masked.
 */
static struct mask_copy *copy_mask(const struct syscall *call, Addr mask)
{
    static struct mask_copy *copies;
    if (!guest_readable(mask, sizeof(vki_sigset_t)))
        return NULL;
    if (!copies)
        copies = VG_(calloc)("masks", VG_N_THREADS, sizeof *copies);
    struct mask_copy *copy = &copies[call->tid];
    copy->mask = *(const vki_sigset_t *)mask;
    VG_(sanitize_client_sigmask)(&copy->mask);
    return copy;
}

static void replace_mask(const struct syscall *call, Int index)
{
    const struct mask_copy *copy = copy_mask(call, call->arguments[index]);
    if (copy)
        syscall_replace_argument(call, index, (UWord)&copy->mask);
}

static void replace_ring_arguments(const struct syscall *call)
{
    const UWord *given = (const UWord *)call->arguments[4];
    struct mask_copy *copy = NULL;
    if (!guest_readable((Addr)given, sizeof copy->ring_arguments) ||
        !(copy = copy_mask(call, given[0])))
        return;
    VG_(memcpy)(copy->ring_arguments, given, sizeof copy->ring_arguments);
    copy->ring_arguments[0] = (UWord)&copy->mask;
    syscall_replace_argument(call, 4, (UWord)copy->ring_arguments);
}

/* Valgrind would crash. */
static void check_pointer(struct syscall *call, Addr pointer, SizeT size, UInt protection)
{
    if (!VG_(am_is_valid_for_client)(pointer, size, protection))
        syscall_answer(call, -VKI_EFAULT);
}

/* Valgrind would find that it is missing only in the new image, and exit. */
static void check_interpreter(struct syscall *call, Addr script)
{
    struct vki_stat status = {0};
    if (kernel(stat, script, (UWord)&status) != 0 || !VKI_S_ISREG(status.st_mode) ||
        kernel(access, script, MAY_EXECUTE) != 0)
        return;
    Word fd = kernel(open, script, VKI_O_RDONLY);
    if (fd < 0)
        return;
    HChar line[SCRIPT_LINE_BYTES] = "";
    kernel(read, fd, (UWord)line, sizeof line - 1);
    kernel(close, fd);
    if (!VG_STREQN(2, line, "#!"))
        return;
    HChar *name = line + 2 + VG_(strspn)(line + 2, " \t");
    name[VG_(strcspn)(name, " \t\n")] = '\0';
    Word refusal = *name ? kernel(access, (UWord)name, MAY_EXECUTE) : 0;
    if (refusal)
        syscall_answer(call, refusal);
}

void calls_before_syscall(struct syscall *call)
{
    const UWord *arguments = call->arguments;
    switch (call->number) {
    case __NR_io_uring_enter:
        if (arguments[3] & IORING_ENTER_EXT_ARG)
            replace_ring_arguments(call);
        else
            replace_mask(call, 4);
        break;
    case __NR_epoll_pwait:
    case NR_EPOLL_PWAIT2:
        replace_mask(call, 4);
        break;
    case __NR_rt_sigsuspend:
        replace_mask(call, 0);
        break;
    case __NR_execve:
        check_interpreter(call, arguments[0]);
        break;
    case __NR_arch_prctl:
        if (arguments[0] == VKI_ARCH_GET_FS || arguments[0] == VKI_ARCH_GET_GS)
            check_pointer(call, arguments[1], sizeof(Addr), VKI_PROT_WRITE);
        break;
    case __NR_prlimit64:
        if (arguments[2])
            check_pointer(call, arguments[2], sizeof(struct vki_rlimit64), VKI_PROT_READ);
        if (arguments[3])
            check_pointer(call, arguments[3], sizeof(struct vki_rlimit64), VKI_PROT_WRITE);
        break;
    }
}
