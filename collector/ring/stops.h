/*
 * Stops, with which the collector drives a benchmark harness as a debugger would. The probe
 * includes this too, so it needs no libc.
 *
 * With the option --stops, a process stops before it first runs code from a file's mapping, and
 * when a thread reaches a breakpoint. The probe sends MESSAGE_STOP and then a struct stop_state.
 * It obeys each struct order that comes over the socket, and none of the process's threads runs
 * until ORDER_CONTINUE. A forked child keeps its parent's breakpoints, and exec drops them.
 */
#pragma once

#include <stdint.h>

/* In the order of their numbers in machine code. */
enum guest_register {
    GUEST_RAX,
    GUEST_RCX,
    GUEST_RDX,
    GUEST_RBX,
    GUEST_RSP,
    GUEST_RBP,
    GUEST_RSI,
    GUEST_RDI,
    GUEST_R8,
    GUEST_R9,
    GUEST_R10,
    GUEST_R11,
    GUEST_R12,
    GUEST_R13,
    GUEST_R14,
    GUEST_R15,
    GUEST_REGISTERS,
};

enum {
    STOP_MAX_READ = 4096
};

struct stop_state {
    uint64_t address; /* of the breakpoint, or the start of the mapping */
    uint64_t thread;  /* 0 at a mapping, where the registers are 0 and cannot be changed */
    uint64_t registers[GUEST_REGISTERS];
};

/* With what `target` and `value` hold. */
enum order_type {
    ORDER_CONTINUE,
    /* An address, a size. The answer is a zero byte, and then as many of the bytes as are mapped.
     */
    ORDER_READ,
    ORDER_WRITE,        /* an address, 8 bytes */
    ORDER_SET_REGISTER, /* enum guest_register, its value */
    ORDER_JUMP,         /* an address */
    /* An address where a block starts. It stays until it is removed as often as it was added. */
    ORDER_ADD_BREAKPOINT,
    ORDER_REMOVE_BREAKPOINT,
    ORDER_ADVANCE_CLOCK,    /* nothing, nanoseconds of virtual time */
    ORDER_ROUND_CALENDAR,   /* to a whole second of virtual time; work then moves it no more */
    ORDER_RESTART_SCHEDULE, /* its choices then follow from the seed, as at the start of a run */
    /*
     * Keeps this thread back while the others continue, until they seem stuck without it: since the
     * last stop they have run a billion blocks, or have run none for a second. It then stops again.
     */
    ORDER_HOLD,
};

struct order {
    uint64_t type;
    uint64_t target;
    uint64_t value;
};
