/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/translator/emulate.h"

#include "collector/probe/link/channel.h"
#include "collector/probe/link/real_clock.h"
#include "collector/probe/machine/clock.h"
#include "collector/probe/machine/cpuid.h"
#include "collector/probe/machine/random.h"
#include "collector/probe/machine/registers.h"
#include "collector/probe/schedule/schedule.h"
#include "collector/probe/translator/switch.h"
#include "libvex_trc_values.h"

void emulate_report(enum record_type why, Addr address)
{
    SizeT length = STREAM_MAX_INSTRUCTION_BYTES;
    while (length > 0 && !guest_readable(address, length))
        length--;
    channel_record(why, address, (const void *)address, length);
}

static UWord refuse(VexGuestAMD64State *state, const struct exit *exit)
{
    state->guest_RIP = exit->address - (exit->detail & 15);
    emulate_report(RECORD_REFUSED, state->guest_RIP);
    return VEX_TRC_JMP_SIGILL;
}

static void set_pair(VexGuestAMD64State *state, ULong value)
{
    state->guest_RAX = (UInt)value;
    state->guest_RDX = value >> 32;
}

static void read_time_stamp(VexGuestAMD64State *state)
{
    real_clock_note_time_stamp(state->guest_RIP);
    set_pair(state, clock_time_stamp());
}

static void identify(VexGuestAMD64State *state)
{
    struct cpuid answer = cpuid_shown(state->guest_RAX, state->guest_RCX);
    state->guest_RAX = answer.eax;
    state->guest_RBX = answer.ebx;
    state->guest_RCX = answer.ecx;
    state->guest_RDX = answer.edx;
}

static ULong *operand(VexGuestAMD64State *state, const struct exit *exit)
{
    return (ULong *)((UChar *)state + REGISTER(RAX)) + (exit->detail & 15);
}

static void read_random(ThreadId tid, ULong *destination, UInt bytes)
{
    if (bytes == 4)
        *destination = 0;
    random_fill(destination, bytes);
    struct registers *registers = registers_of(tid);
    registers->flags = (registers->flags & ~FLAGS_ARITHMETIC) | FLAG_CARRY;
}

/* False if they ask for a trap after each instruction. */
static bool load_flags(ThreadId tid, bool narrow)
{
    struct registers *registers = registers_of(tid);
    ULong loaded = narrow ? (UShort)FLAGS_OF_PROGRAM : FLAGS_OF_PROGRAM;
    if (switch_operand[0] & FLAG_TRAP)
        return false;
    registers->flags = (registers->flags & ~loaded) | (switch_operand[0] & loaded);
    return true;
}

UWord emulate(ThreadId tid, VexGuestAMD64State *state, const struct exit *exit)
{
    switch (exit->reason - EXIT_AFTER) {
    case FORM_SYSCALL:
        state->guest_RCX = state->guest_RIP;
        state->guest_R11 = registers_of(tid)->flags;
        return VEX_TRC_JMP_SYS_SYSCALL;
    case FORM_CLIENT_REQUEST:
        return VEX_TRC_JMP_CLIENTREQ;
    case FORM_PAUSE:
        schedule_note_spin();
        return VEX_TRC_JMP_YIELD;
    case FORM_CPUID:
        identify(state);
        break;
    case FORM_XGETBV:
        if ((UInt)state->guest_RCX != 0 || !cpuid_host_state())
            return refuse(state, exit);
        set_pair(state, cpuid_shown_state());
        break;
    case FORM_RDTSCP:
        state->guest_RCX = 0; /* the processor's number */
        read_time_stamp(state);
        break;
    case FORM_RDTSC:
        read_time_stamp(state);
        break;
    case FORM_RDPID:
        *operand(state, exit) = 0;
        break;
    case FORM_RANDOM:
        read_random(tid, operand(state, exit), exit->detail >> 4);
        break;
    case FORM_POPF:
        if (!load_flags(tid, exit->detail >> 4))
            return refuse(state, exit);
        break;
    case FORM_IRET:
        if ((UShort)switch_operand[1] != USER_CODE_SEGMENT || !load_flags(tid, false))
            return refuse(state, exit);
        state->guest_RIP = switch_target;
        break;
    default:
        return refuse(state, exit);
    }
    return VEX_TRC_JMP_BORING;
}
