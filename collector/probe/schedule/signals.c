/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/schedule/signals.h"

#include "collector/probe/schedule/outside.h"
#include "collector/probe/schedule/turn.h"

enum {
    PR_SET_PDEATHSIG = 1,
    MOST_NESTED_HANDLERS = 64,
    EFBIG = 27,
    SI_QUEUE = -1,
};

/* What a read of a signalfd gives, for each signal. */
struct read_signal {
    Int signal, error, code, sender;
    UChar rest[112];
};

static bool made_descriptor; /* this image has called signalfd */

static void tell(UInt process)
{
    board->processes[process].signalled = true;
    board->processes[process].signals++;
}

static struct board_thread *find_thread(Int id)
{
    for (UInt place = 1; id > 0 && place < board->thread_end; place++)
        if (board->threads[place].state != THREAD_FREE && board->threads[place].id == id)
            return &board->threads[place];
    return NULL;
}

void signals_doubt_all(void)
{
    for (UInt process = 1; process < board->process_end; process++)
        tell(process);
}

static void note_number(Int signal)
{
    if (signal > 0 && signal <= _VKI_NSIG)
        board->sent_signals |= signal_bit(signal);
}

void signals_note_sent(Int id, Int signal)
{
    note_number(signal);
    const struct board_thread *thread = find_thread(id);
    if (thread)
        tell(thread->process);
    else
        signals_doubt_all();
}

void signals_note_sent_to_thread(Int id, Int signal)
{
    note_number(signal);
    struct board_thread *thread = find_thread(id);
    if (!thread)
        return;
    tell(thread->process);
    if (thread->state == THREAD_WAITING)
        thread->state = THREAD_READY;
}

/* The kernel raises these for a process's own calls and children. Valgrind has the last. */
static void check_origin(ULong set)
{
    ULong own = signal_bit(VKI_SIGPIPE) | signal_bit(VKI_SIGXFSZ) | signal_bit(VKI_SIGCHLD) |
                signal_bit(_VKI_NSIG);
    if (set & ~own & ~board->sent_signals)
        outside_note(OUTSIDE_SIGNAL);
}

void signals_check_sender(Int signal, Int code, Int sender)
{
    check_origin(signal_bit(signal));
    if ((code == VKI_SI_USER || code == SI_QUEUE || code == VKI_SI_TKILL) &&
        !outside_is_of_run(sender))
        outside_note(OUTSIDE_SIGNAL);
}

bool signals_come_through(Int fd)
{
    if (!made_descriptor)
        return false;
    HChar link[40], target[32] = "";
    VG_(sprintf)(link, "/proc/thread-self/fd/%d", fd);
    kernel(readlink, (UWord)link, (UWord)target, sizeof target - 1);
    return VG_STREQ(target, "anon_inode:[signalfd]");
}

static void after_read(const struct syscall *call)
{
    const struct read_signal *read = (const struct read_signal *)call->arguments[1];
    if (call->result % sizeof *read != 0 || !signals_come_through(call->arguments[0]))
        return;
    for (UInt i = 0; i < call->result / sizeof *read; i++)
        signals_check_sender(read[i].signal, read[i].code, read[i].sender);
}

ULong signals_pending(void)
{
    ULong set = 0;
    kernel(rt_sigpending, (UWord)&set, sizeof set);
    check_origin(set);
    return set & ~signal_bit(_VKI_NSIG);
}

static vki_sigaction_fromK_t action_of(Int signal)
{
    vki_sigaction_fromK_t action = {0};
    VG_(do_sys_sigaction)(signal, NULL, &action);
    return action;
}

/* Not SIGINT, for which every Python program has one. */
bool signals_are_expected(void)
{
    static const Int controls[] = {VKI_SIGTERM, VKI_SIGHUP, VKI_SIGUSR1, VKI_SIGUSR2};
    for (UInt i = 0; i < LENGTH(controls); i++) {
        __vki_sighandler_t handler = action_of(controls[i]).ksa_handler;
        if (handler != VKI_SIG_DFL && handler != VKI_SIG_IGN)
            return true;
    }
    return made_descriptor;
}

/* Valgrind does not stop a process for a signal that it could catch. */
static bool has_effect(Int signal)
{
    ULong harmless = signal_bit(VKI_SIGCHLD) | signal_bit(VKI_SIGCONT) | signal_bit(VKI_SIGURG) |
                     signal_bit(VKI_SIGWINCH) | signal_bit(VKI_SIGTSTP) | signal_bit(VKI_SIGTTIN) |
                     signal_bit(VKI_SIGTTOU);
    __vki_sighandler_t handler = action_of(signal).ksa_handler;
    return handler != VKI_SIG_IGN && (handler != VKI_SIG_DFL || !(harmless & signal_bit(signal)));
}

Int signals_find(ULong mask)
{
    for (ULong set; (set = signals_pending() & ~mask);) {
        Int signal = __builtin_ctzll(set) + 1;
        if (has_effect(signal))
            return signal;
        set = signal_bit(signal);
        kernel(rt_sigtimedwait, (UWord)&set, 0, (UWord) & (struct vki_timespec){0}, sizeof set);
    }
    return 0;
}

bool signals_restarts_calls(Int signal)
{
    return action_of(signal).sa_flags & VKI_SA_RESTART;
}

ULong signals_mask_of(ThreadId tid)
{
    vki_sigset_t mask = {0};
    VG_(do_sys_sigprocmask)(tid, VKI_SIG_BLOCK, NULL, &mask);
    return mask.sig[0];
}

void signals_deliver(ThreadId tid)
{
    static UInt *seen;
    if (!seen)
        seen = VG_(calloc)("signals seen", VG_N_THREADS, sizeof *seen);
    if (seen[tid] == board->processes[own_process].signals)
        return;
    seen[tid] = board->processes[own_process].signals;
    for (UInt i = 0;
         i < MOST_NESTED_HANDLERS && !VG_(is_exiting)(tid) && signals_find(signals_mask_of(tid));
         i++)
        VG_(poll_signals)(tid);
}

/* A process is killed or stopped in the kernel's own time, and its parent must be told too. */
static void note_sent_to_process(Int id, Int signal)
{
    bool unheard = signal == VKI_SIGKILL || signal == VKI_SIGSTOP || signal == VKI_SIGCONT;
    if (signal == VKI_SIGSTOP || (signal == VKI_SIGKILL && id != VG_(getpid)()))
        outside_note(OUTSIDE_SIGNAL);
    signals_note_sent(unheard ? 0 : id, signal);
}

/* The run's own calls will bring it about, but it is not known which. */
static void expect_from_kernel(Int signal)
{
    note_number(signal);
    board->kernel_signals = true;
}

bool signals_after_syscall(const struct syscall *call)
{
    const UWord *arguments = call->arguments;
    UInt before = board->processes[own_process].signals;
    if (call->result == -VKI_EPIPE || call->result == -EFBIG)
        board->processes[own_process].signals++;
    made_descriptor |= call->number == __NR_signalfd || call->number == __NR_signalfd4;
    if (call->number == __NR_read && call->result > 0)
        after_read(call);
    if (call->result != 0)
        return false;
    switch (call->number) {
    case __NR_kill:
    case __NR_rt_sigqueueinfo:
        note_sent_to_process(arguments[0], arguments[1]);
        break;
    case NR_PIDFD_SEND_SIGNAL:
        note_sent_to_process(0, arguments[1]);
        break;
    case __NR_tkill:
        signals_note_sent_to_thread(arguments[0], arguments[1]);
        break;
    case __NR_tgkill:
    case __NR_rt_tgsigqueueinfo:
        signals_note_sent_to_thread(arguments[1], arguments[2]);
        break;
    case __NR_prctl:
        if (arguments[0] == PR_SET_PDEATHSIG)
            expect_from_kernel(arguments[1]);
        break;
    case __NR_fcntl:
        if ((UInt)arguments[1] == VKI_F_SETOWN) {
            outside_note_polled(arguments[0]);
            expect_from_kernel(VKI_SIGIO);
        }
        break;
    }
    return board->processes[own_process].signals != before;
}
