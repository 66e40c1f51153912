/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * During a slice the host's registers are the program's, its stack pointer too. So Valgrind's
 * handler for faults runs on a stack of its own, and finds the program's state in its signal frame.
 * Other signals wait until the slice is over.
 */
#include "collector/probe/translator/slice.h"

#include "collector/probe/link/block_ids.h"
#include "collector/probe/link/stops.h"
#include "collector/probe/machine/clock.h"
#include "collector/probe/machine/cpuid.h"
#include "collector/probe/machine/registers.h"
#include "collector/probe/schedule/hold.h"
#include "collector/probe/schedule/schedule.h"
#include "collector/probe/translator/emulate.h"
#include "collector/probe/translator/switch.h"
#include "collector/probe/translator/translation.h"
#include "libvex_trc_values.h"

enum {
    FAULT_STACK_BYTES = 128 << 10,

    /* What the scheduler is told, beside the values of libvex_trc_values.h. */
    NO_TRANSLATION = 37,
    SLICE_IS_OVER = 41,
    CHAIN_THE_EXIT = 49,
};

static VexGuestAMD64State *running; /* during a slice */
static UInt slice_blocks;           /* the most that it may run */
static bool ran_out;

void slice_prepare_thread(ThreadId tid)
{
    static void **stacks;
    if (!stacks)
        stacks = VG_(calloc)("fault stacks", VG_N_THREADS, sizeof *stacks);
    if (!stacks[tid])
        stacks[tid] = VG_(malloc)("fault stack", FAULT_STACK_BYTES);
    vki_stack_t stack = {.ss_sp = stacks[tid], .ss_size = FAULT_STACK_BYTES};
    Word result = kernel(sigaltstack, (UWord)&stack);
    tl_assert(result == 0);
}

static bool is_fault(Int signal)
{
    return signal == VKI_SIGSEGV || signal == VKI_SIGBUS || signal == VKI_SIGILL ||
           signal == VKI_SIGFPE || signal == VKI_SIGTRAP;
}

/* Valgrind checks that it gets back what it set. All faults have the same handler. */
Int REAL(VG_(sigaction))(Int signal, const vki_sigaction_toK_t *action, vki_sigaction_fromK_t *old);
Int WRAP(VG_(sigaction))(Int signal, const vki_sigaction_toK_t *action, vki_sigaction_fromK_t *old)
{
    if (!is_fault(signal))
        return REAL(VG_(sigaction))(signal, action, old);
    vki_sigaction_toK_t changed = action ? *action : (vki_sigaction_toK_t){0};
    changed.sa_flags |= VKI_SA_ONSTACK;
    if (changed.ksa_handler != VKI_SIG_DFL && changed.ksa_handler != VKI_SIG_IGN) {
        switch_handler = changed.ksa_handler;
        changed.ksa_handler = switch_to_handler;
    }
    Int result = REAL(VG_(sigaction))(signal, action ? &changed : NULL, old);
    if (old) {
        old->sa_flags &= ~VKI_SA_ONSTACK;
        if (old->ksa_handler == switch_to_handler)
            old->ksa_handler = switch_handler;
    }
    return result;
}

static uint64_t *general_registers(VexGuestAMD64State *state)
{
    return (uint64_t *)((UChar *)state + REGISTER(RAX));
}

static void end_slice(void)
{
    channel_commit(switch_cursor);
    UInt blocks = slice_blocks - switch_blocks_left;
    clock_work(blocks);
    hold_count_blocks(blocks);
    running->host_EvC_COUNTER -= blocks;
    running = NULL;
}

static void cut_last_block(const VexGuestAMD64State *state, UInt instructions)
{
    block_ids_cut_last(instructions);
    channel_record(RECORD_STACK_POINTER, state->guest_RSP, NULL, 0);
}

static UWord translate_again(VexGuestAMD64State *state, Addr address)
{
    state->guest_CMSTART = address;
    state->guest_CMLEN = 1;
    return VEX_TRC_JMP_INVALICACHE;
}

static UWord take_exit(ThreadId tid, VexGuestAMD64State *state, const struct exit *exit)
{
    state->guest_RIP = exit->address;
    switch (exit->reason) {
    case EXIT_JUMP:
        return CHAIN_THE_EXIT;
    case EXIT_SLICE_OVER:
        /* It may have been shorter than Valgrind thinks. */
        state->host_EvC_COUNTER = 0;
        ran_out = true;
        return SLICE_IS_OVER;
    case EXIT_BREAKPOINT:
        state_set(tid, SHADOW_BREAKPOINT, BREAKPOINT_REACHED);
        return VEX_TRC_JMP_YIELD;
    case EXIT_UNFETCHABLE: {
        Addr address = exit->address;
        VG_(synth_fault_perms)(tid, VG_PGROUNDUP(address + 1));
        return translate_again(state, address);
    }
    case EXIT_REWRITTEN:
        if (exit->detail > 0)
            cut_last_block(state, exit->detail);
        return translate_again(state, translation_alias((UInt)switch_operand[0]));
    default:
        return emulate(tid, state, exit);
    }
}

static const void *find_entry(ThreadId tid, const VexGuestAMD64State *state,
                              const struct translation *translation)
{
    const UChar *entry = (const UChar *)(translation + 1);
    if (!stops_enabled || state_get(tid, SHADOW_BREAKPOINT) != state->guest_RIP)
        return entry;
    state_set(tid, SHADOW_BREAKPOINT, 0);
    return entry + translation->breakpoint_bytes;
}

void WRAP(VG_(disp_run_translations))(UWord outcome[2], VexGuestAMD64State *state,
                                      const struct translation *translation)
{
    ThreadId tid = VG_(get_running_tid)();
    struct registers *registers = registers_of(tid);
    const void *entry = find_entry(tid, state, translation);
    exits_prepare_cache();
    switch_cursor = channel_reserve();
    switch_blocks_left = slice_blocks = schedule_blocks_left(state->host_EvC_COUNTER);
    switch_flags = registers->flags;
    running = state;

    const struct exit *exit =
        switch_enter(entry, general_registers(state), &registers->vectors, cpuid_host_state());
    registers->flags = switch_flags;
    end_slice();

    if (!exit)
        state->guest_RIP = switch_target;
    outcome[0] = exit ? take_exit(tid, state, exit) : NO_TRANSLATION;
    if (outcome[0] == CHAIN_THE_EXIT)
        outcome[1] = (Addr)exit - EXIT_CODE_BYTES;
}

bool slice_ran_out(void)
{
    bool answer = ran_out;
    ran_out = false;
    return answer;
}

/* Points the thread to the instruction whose code faulted, or past a trap that ends its block. */
static void find_fault(VexGuestAMD64State *state, Addr host_address)
{
    const struct block *block = block_ids_last();
    Addr start;
    if (!block || !VG_(search_transtab)(&start, NULL, NULL, block->address, False))
        return;
    const struct translation *translation = (const struct translation *)start;
    const struct place *places = (const struct place *)(start + translation->places);
    state->guest_RIP = block->address;
    for (UInt i = 0; i < block->count; state->guest_RIP += block->lengths[i++]) {
        if (host_address - start >= places[i].end)
            continue;
        for (UInt number = 0; number < X86_REGISTERS; number++)
            if (places[i].spilled & 1 << number)
                general_registers(state)[number] = switch_spilled[number];
        cut_last_block(state, i + 1);
        return;
    }
    cut_last_block(state, block->count);
}

/*
 * Valgrind offers each signal to its debugger first, whether or not the program has a handler.
 * During a slice, `info` is in the kernel's signal frame, right after the host's registers.
 */
Bool WRAP(VG_(gdbserver_report_signal))(vki_siginfo_t *info, ThreadId tid)
{
    VexGuestAMD64State *state = running;
    if (!state)
        return True;
    const struct vki_sigcontext *host = &((struct vki_ucontext *)info)[-1].uc_mcontext;
    end_slice();
    registers_from_context(tid, host);
    find_fault(state, host->rip);

    if ((Addr)info->_sifields._sigfault._addr == host->rip)
        info->_sifields._sigfault._addr = (void *)state->guest_RIP;
    if (info->si_signo == VKI_SIGILL)
        emulate_report(RECORD_ILLEGAL, state->guest_RIP);
    return True;
}
