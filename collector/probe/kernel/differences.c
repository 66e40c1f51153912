/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/kernel/differences.h"

#include "collector/probe/link/channel.h"

enum {
    CALL_NUMBERS = 512,
    FIRST_UNUSED_CALL = 337,
    LAST_UNUSED_CALL = 423,

    LAST_SIGNAL = 64, /* Valgrind keeps it for itself */
    ARCH_GET_CPUID = 0x1011,
    ARCH_SET_CPUID = 0x1012,
    PR_SET_SYSCALL_USER_DISPATCH = 59,
    RLIMIT_AS = 9,
    ENGINES_FILES = 12,
};

/* Linux itself gives ENOSYS for these. */
static const UShort calls_that_linux_lacks[] = {
    __NR_uselib,          __NR__sysctl,        __NR_create_module, __NR_get_kernel_syms,
    __NR_query_module,    __NR_nfsservctl,     __NR_getpmsg,       __NR_putpmsg,
    __NR_afs_syscall,     __NR_tuxcall,        __NR_security,      __NR_set_thread_area,
    __NR_get_thread_area, __NR_lookup_dcookie, __NR_epoll_ctl_old, __NR_epoll_wait_old,
    __NR_vserver,         __NR_futex, /* for an operation that it does not know */
};

static ThreadId refused_clone3; /* the thread, until its next call shows whether it falls back */

void differences_report(enum difference difference, UWord number)
{
    static bool reported[DIFFERENCES][CALL_NUMBERS];
    if (!reported[difference][number])
        channel_record(RECORD_DIFFERENCE, (ULong)number << 32 | difference, NULL, 0);
    reported[difference][number] = true;
}

static bool is_in_linux(UWord number)
{
    for (UInt i = 0; i < LENGTH(calls_that_linux_lacks); i++)
        if (calls_that_linux_lacks[i] == number)
            return false;
    return number < CALL_NUMBERS && (number < FIRST_UNUSED_CALL || number > LAST_UNUSED_CALL);
}

/* glibc tries rseq once and does without, and tries clone3 before clone. */
static void note_missing_call(const struct syscall *call)
{
    static bool tried_rseq;
    if (call->number == __NR_clone3)
        refused_clone3 = call->tid;
    else if (call->number == __NR_rseq && !tried_rseq)
        tried_rseq = true;
    else if (is_in_linux(call->number))
        differences_report(DIFFERENCE_CALL, call->number);
}

static void check_clone3_fallback(const struct syscall *call)
{
    if (call->tid != refused_clone3 || call->number == __NR_rt_sigprocmask)
        return;
    refused_clone3 = VG_INVALID_THREADID;
    if (call->number != __NR_clone && call->number != __NR_fork && call->number != __NR_vfork)
        differences_report(DIFFERENCE_CALL, __NR_clone3);
}

static void check_limit(UWord resource, Addr limit)
{
    if ((resource == VKI_RLIMIT_DATA || resource == RLIMIT_AS) &&
        guest_readable(limit, sizeof(ULong)) && *(const ULong *)limit != VKI_RLIM_INFINITY)
        differences_report(DIFFERENCE_MEMORY_LIMIT, 0);
}

void differences_before_syscall(struct syscall *call)
{
    check_clone3_fallback(call);
    switch (call->number) {
    case __NR_setrlimit:
        check_limit(call->arguments[0], call->arguments[1]);
        break;
    case __NR_prlimit64:
        if (call->arguments[0] == 0)
            check_limit(call->arguments[1], call->arguments[2]);
        break;
    case __NR_prctl:
        /* The probe's own calls would be diverted too. */
        if (call->arguments[0] == PR_SET_SYSCALL_USER_DISPATCH) {
            differences_report(DIFFERENCE_ARGUMENTS, call->number);
            syscall_answer(call, -VKI_EINVAL);
        }
        break;
    }
}

/* Valgrind refuses any change of the hard limit. Redis steps down from one that Linux refuses. */
static bool was_file_limit_refused(const struct syscall *call)
{
    bool names_process = call->number == __NR_prlimit64;
    const UWord *arguments = call->arguments + names_process;
    struct vki_rlimit real = {0};
    if ((!names_process && call->number != __NR_setrlimit) || call->result != -VKI_EPERM ||
        arguments[0] != VKI_RLIMIT_NOFILE || !guest_readable(arguments[1], sizeof real))
        return false;
    kernel(getrlimit, VKI_RLIMIT_NOFILE, (UWord)&real);
    return ((const struct vki_rlimit *)arguments[1])->rlim_max <= real.rlim_max - ENGINES_FILES;
}

/* Valgrind refuses a program that is set-uid or has capabilities, and a null list of arguments. */
static bool could_be_run(Addr path)
{
    struct vki_stat status = {0};
    return kernel(stat, path, (UWord)&status) == 0 && VKI_S_ISREG(status.st_mode) &&
           kernel(access, path, MAY_EXECUTE) == 0;
}

/* Whether Valgrind refused arguments that Linux accepts. */
static bool were_arguments_refused(const struct syscall *call)
{
    switch (call->number) {
    case __NR_kill:
    case __NR_tkill:
        return call->result == -VKI_EINVAL && call->arguments[1] == LAST_SIGNAL;
    case __NR_tgkill:
        return call->result == -VKI_EINVAL && call->arguments[2] == LAST_SIGNAL;
    case __NR_arch_prctl:
        return call->result == -VKI_EINVAL &&
               (call->arguments[0] == ARCH_GET_CPUID || call->arguments[0] == ARCH_SET_CPUID);
    case __NR_clone: /* a new process with thread-local storage of its own */
        return call->result == -VKI_EINVAL &&
               (call->arguments[0] & (VKI_CLONE_SETTLS | VKI_CLONE_THREAD)) == VKI_CLONE_SETTLS;
    case __NR_mlockall: /* the probe's memory counts against the limit */
        return call->result == -VKI_ENOMEM;
    case __NR_execve:
        return (call->result == -VKI_EACCES || !call->arguments[1]) &&
               could_be_run(call->arguments[0]);
    case __NR_execveat: /* Valgrind needs a path, which a memfd or a deleted file lacks */
        return call->result == -VKI_ENOENT && guest_string_is(call->arguments[1], "");
    default:
        return false;
    }
}

void differences_after_syscall(struct syscall *call)
{
    if (call->result == -VKI_ENOSYS)
        note_missing_call(call);
    else if (were_arguments_refused(call))
        differences_report(DIFFERENCE_ARGUMENTS, call->number);
    else if (call->result == 0 && call->number == __NR_prctl &&
             call->arguments[0] == VKI_PR_SET_SECCOMP)
        differences_report(DIFFERENCE_SECCOMP, 0);
    else if (was_file_limit_refused(call))
        differences_report(DIFFERENCE_FILE_LIMIT, 0);
}
