/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A block with a breakpoint leaves the slice before it runs, since translations can be discarded
 * only between slices. After the stop, SHADOW_BREAKPOINT holds the block's address, which lets the
 * thread through once.
 */
#include "collector/probe/link/stops.h"

#include "collector/probe/link/channel.h"
#include "collector/probe/machine/clock.h"
#include "collector/ring/stops.h"
#include "pub_tool_hashtable.h"

/* It starts as a VgHashNode does. */
struct breakpoint {
    struct breakpoint *next;
    UWord address;
    UWord count;
};

bool stops_enabled;
static VgHashTable *breakpoints;

void stops_init(void)
{
    stops_enabled = true;
    breakpoints = VG_(HT_construct)("breakpoints");
}

bool stops_has_breakpoint(Addr address)
{
    return stops_enabled && VG_(HT_lookup)(breakpoints, address);
}

static void add_breakpoint(Addr address, bool may_have_run)
{
    struct breakpoint *breakpoint = VG_(HT_lookup)(breakpoints, address);
    if (!breakpoint) {
        breakpoint = VG_(calloc)("breakpoint", 1, sizeof *breakpoint);
        breakpoint->address = address;
        VG_(HT_add_node)(breakpoints, breakpoint);
        if (may_have_run)
            VG_(discard_translations)(address, 1, "breakpoint");
    }
    breakpoint->count++;
}

static void remove_breakpoint(Addr address)
{
    struct breakpoint *breakpoint = VG_(HT_lookup)(breakpoints, address);
    if (!breakpoint || --breakpoint->count > 0)
        return;
    VG_(free)(VG_(HT_remove)(breakpoints, address));
    VG_(discard_translations)(address, 1, "breakpoint");
}

static void send_memory(Addr address, SizeT size)
{
    static UChar answer[1 + STOP_MAX_READ];
    size = VG_MIN(size, STOP_MAX_READ);
    if (!guest_readable(address, size))
        size = VG_MIN(size, VG_PGROUNDUP(address + 1) - address);
    if (!guest_readable(address, size))
        size = 0;
    VG_(memcpy)(answer + 1, (const void *)address, size);
    channel_send(answer, 1 + size);
}

/* These orders need a thread that is between two blocks. */
static void obey_at_breakpoint(ThreadId tid, const struct order *order)
{
    if (order->type == ORDER_SET_REGISTER && order->target < GUEST_REGISTERS)
        state_set(tid, GENERAL_REGISTER(order->target), order->value);
    else if (order->type == ORDER_JUMP)
        state_set(tid, REGISTER(RIP), order->target);
    else if (order->type == ORDER_REMOVE_BREAKPOINT)
        remove_breakpoint(order->target);
}

static struct stop_outcome stop(const struct stop_state *state)
{
    struct stop_outcome outcome = {.stopped = true};
    channel_stop();
    channel_send(state, sizeof *state);
    for (struct order order;;) {
        channel_receive(&order, sizeof order);
        if (order.type == ORDER_CONTINUE)
            return outcome;
        if (order.type == ORDER_HOLD)
            outcome.held = true;
        else if (order.type == ORDER_READ)
            send_memory(order.target, order.value);
        else if (order.type == ORDER_WRITE && guest_writable(order.target, sizeof order.value))
            VG_(memcpy)((void *)order.target, &order.value, sizeof order.value);
        else if (order.type == ORDER_ADD_BREAKPOINT)
            add_breakpoint(order.target, state->thread != 0);
        else if (order.type == ORDER_ADVANCE_CLOCK)
            clock_advance(order.value);
        else if (order.type == ORDER_ROUND_CALENDAR)
            clock_round_calendar();
        else if (order.type == ORDER_RESTART_SCHEDULE)
            outcome.restarts_schedule = true;
        else if (state->thread)
            obey_at_breakpoint(state->thread, &order);
    }
}

void stops_at_mapping(Addr start)
{
    stop(&(struct stop_state){.address = start});
}

struct stop_outcome stops_after_slice(ThreadId tid)
{
    if (!stops_enabled || state_get(tid, SHADOW_BREAKPOINT) != BREAKPOINT_REACHED)
        return (struct stop_outcome){0};
    struct stop_state state = {.address = VG_(get_IP)(tid), .thread = tid};
    for (UWord i = 0; i < GUEST_REGISTERS; i++)
        state.registers[i] = state_get(tid, GENERAL_REGISTER(i));
    channel_record(RECORD_STACK_POINTER, VG_(get_SP)(tid), NULL, 0);
    struct stop_outcome outcome = stop(&state);

    bool passes =
        !outcome.held && VG_(get_IP)(tid) == state.address && stops_has_breakpoint(state.address);
    state_set(tid, SHADOW_BREAKPOINT, passes ? state.address : 0);
    if (VG_(get_SP)(tid) != state.registers[GUEST_RSP])
        channel_record(RECORD_STACK_POINTER, VG_(get_SP)(tid), NULL, 0);
    return outcome;
}

/*
 * Valgrind would let the woken thread race the one that woke it. Go hands its processor from thread
 * to thread in this way, and starts another if the last is not asleep yet.
 */
void stops_before_syscall(struct syscall *call)
{
    if (stops_enabled && !clock_is_virtual() && call->number == __NR_futex &&
        call->arguments[1] == (VKI_FUTEX_WAKE | VKI_FUTEX_PRIVATE_FLAG))
        syscall_answer(call,
                       kernel(futex, call->arguments[0], call->arguments[1], call->arguments[2]));
}
