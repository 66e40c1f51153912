/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Makes and takes down a signal's frame as Linux does, in the place of Valgrind, whose frame has
 * no floating-point state and ignores what a handler writes to the flags and the signal mask.
 */
#include "collector/probe/link/threads.h"
#include "collector/probe/machine/cpuid.h"
#include "collector/probe/machine/registers.h"
#include "collector/probe/schedule/schedule.h"
#include "collector/probe/signal_mask.h"
#include "collector/probe/signal_stack.h"

enum {
    /* In uc_flags: the frame has the area of xsave, and the stack segment. */
    HAS_XSAVE_AREA = 1,
    HAS_STACK_SEGMENT = 6,

    TRAP_PAGE_FAULT = 14,
    ERROR_PAGE_PRESENT = 1,
    ERROR_USER_FETCH = 0x14,
};

/* The vectors lie above it. */
struct frame {
    Addr return_address;
    struct vki_ucontext context;
    vki_siginfo_t info;
};

/* Linux kills a process whose frame does not fit, or cannot be read back. */
static void kill_at(ThreadId tid, Addr address)
{
    VG_(set_default_handler)(VKI_SIGSEGV);
    VG_(synth_fault_perms)(tid, address);
}

static void fill_context(ThreadId tid, struct vki_ucontext *context, Addr vectors,
                         const struct vki_ucontext *host, const vki_sigset_t *mask)
{
    *context = (struct vki_ucontext){
        .uc_flags = HAS_STACK_SEGMENT | (cpuid_host_state() ? HAS_XSAVE_AREA : 0),
        .uc_mcontext = {.fpstate = (struct _vki_fpstate *)vectors, .oldmask = mask->sig[0]},
        .uc_sigmask = *mask,
    };
    struct vki_sigcontext *machine = &context->uc_mcontext;
    registers_to_context(tid, machine);
    machine->reserved1[0] = state_get(tid, SHADOW_BREAKPOINT);
    if (host) {
        machine->trapno = host->uc_mcontext.trapno;
        machine->err = host->uc_mcontext.err;
        machine->cr2 = host->uc_mcontext.cr2;
    }
}

/* The host never sees a jump to what is not code, so that fault is made up with few details. */
static void describe_failed_fetch(struct frame *frame)
{
    Addr address = (Addr)frame->info._sifields._sigfault._addr;
    bool mapped = VG_(am_is_valid_for_client)(address, 1, VKI_PROT_NONE);
    frame->info.si_code = mapped ? VKI_SEGV_ACCERR : VKI_SEGV_MAPERR;
    struct vki_sigcontext *machine = &frame->context.uc_mcontext;
    machine->trapno = TRAP_PAGE_FAULT;
    machine->err = ERROR_USER_FETCH | (guest_readable(address, 1) ? ERROR_PAGE_PRESENT : 0);
    machine->cr2 = address;
}

void WRAP(VG_(sigframe_create))(ThreadId tid, UNUSED Bool on_valgrinds_alternate_stack, Addr top,
                                const vki_siginfo_t *info, const struct vki_ucontext *host,
                                void *handler, UInt flags, const vki_sigset_t *mask, void *restorer)
{
    bool on_alternate_stack = signal_stack_is_in_use(tid);
    vki_stack_t stack = signal_stack_enter_handler(tid);
    if (flags & VKI_SA_ONSTACK && stack.ss_size > 0 && !on_alternate_stack) {
        top = (Addr)stack.ss_sp + stack.ss_size;
        on_alternate_stack = true;
    }

    Addr vectors =
        VG_ROUNDDN(top - sizeof(struct vectors) - sizeof(UInt), _Alignof(struct vectors));
    Addr start = VG_ROUNDDN(vectors - sizeof(struct frame), 16) - sizeof(Addr);
    if (!guest_writable(start, top - start) || (on_alternate_stack && start < (Addr)stack.ss_sp)) {
        kill_at(tid, start);
        return;
    }

    syscall_interrupted(tid);
    schedule_note_signal(info);
    struct frame *frame = (struct frame *)start;
    frame->return_address = flags & VKI_SA_RESTORER ? (Addr)restorer : 0;
    frame->info = *info;
    fill_context(tid, &frame->context, vectors, host, mask);
    frame->context.uc_stack = stack;
    if (!host && info->si_signo == VKI_SIGSEGV && info->si_code > VKI_SI_USER)
        describe_failed_fetch(frame);
    signal_mask_enter_handler(tid, info->si_signo, flags);

    registers_clear_vectors(tid);
    registers_of(tid)->flags &= ~FLAG_DIRECTION;
    state_set(tid, REGISTER(RSP), start);
    state_set(tid, REGISTER(RIP), (Addr)handler);
    state_set(tid, REGISTER(RAX), 0);
    state_set(tid, REGISTER(RDI), info->si_signo);
    state_set(tid, REGISTER(RSI), (Addr)&frame->info);
    state_set(tid, REGISTER(RDX), (Addr)&frame->context);
    threads_record(tid, RECORD_SIGNAL, start);
}

/* Valgrind has moved the stack pointer back to the return address. */
void WRAP(VG_(sigframe_destroy))(ThreadId tid, UNUSED Bool real_time)
{
    struct frame *frame = (struct frame *)VG_(get_SP)(tid);
    const struct vki_sigcontext *machine = &frame->context.uc_mcontext;
    if (!guest_readable((Addr)frame, offsetof(struct frame, info)) ||
        (machine->fpstate && !guest_readable((Addr)machine->fpstate, sizeof(struct vectors)))) {
        kill_at(tid, (Addr)frame);
        return;
    }

    signal_stack_leave_handler(tid, &frame->context.uc_stack);
    registers_from_context(tid, machine);
    state_set(tid, SHADOW_BREAKPOINT, machine->reserved1[0]);
    VG_(do_sys_sigprocmask)(tid, VKI_SIG_SETMASK, &frame->context.uc_sigmask, NULL);
    threads_record(tid, RECORD_SIGNAL_END, machine->rsp);
    if (machine->eflags & FLAG_TRAP)
        channel_record(RECORD_REFUSED, machine->rip, NULL, 0);
}
