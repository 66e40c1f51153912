/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the translator must know of each opcode. make_opcodes.c asks Zydis when the probe is built,
 * since the probe itself has no C library to run Zydis with.
 */
#pragma once

#include <stdint.h>

/* An encoding and one of its opcode maps: MAP_VEX + 2 is VEX's map 2. */
enum opcode_map {
    MAP_ONE_BYTE,
    MAP_0F,
    MAP_0F38,
    MAP_0F3A,
    MAP_VEX,
    MAP_EVEX = MAP_VEX + 8,
    MAP_XOP = MAP_EVEX + 8, /* its first map, which has the number 8 */
    MAPS = MAP_XOP + 3,
};

/* In the order of VEX's field `pp`. */
enum opcode_prefix {
    PREFIX_NONE,
    PREFIX_66,
    PREFIX_F3,
    PREFIX_F2,
    PREFIXES,
};

enum opcode_form {
    /* The host runs these as they are. */
    FORM_PLAIN,
    FORM_PUSH,
    FORM_POP,
    FORM_MOVE_STACK, /* it sets the stack pointer in some other way, as `leave` does */
    FORM_XSAVE,      /* or xrstor: eax selects the state */

    /* The rest end a block. These jump. */
    FORM_BRANCH,
    FORM_LOOP, /* or jrcxz: a branch that has only a short form */
    FORM_JUMP,
    FORM_JUMP_INDIRECT,
    FORM_CALL,
    FORM_CALL_INDIRECT,
    FORM_RETURN,

    FORM_TRAP, /* it is there to raise a signal */
    FORM_INVALID,
    FORM_REFUSED, /* the program would escape the translator */

    /* These leave the translated code, for Valgrind or emulate.c. */
    FORM_SYSCALL,
    FORM_CLIENT_REQUEST,
    FORM_PAUSE,
    FORM_CPUID,
    FORM_XGETBV,
    FORM_RDTSC,
    FORM_RDTSCP,
    FORM_RDPID,
    FORM_RANDOM,
    FORM_XBEGIN,
    FORM_POPF,
    FORM_IRET,
};

enum opcode_trait {
    /* The fields that name a general register which the instruction writes. */
    WRITES_REG = 1 << 0,
    WRITES_RM = 1 << 1,
    WRITES_VVVV = 1 << 2,
    WRITES_OPCODE_REGISTER = 1 << 3,

    STORES = 1 << 4, /* to memory, and not by pushing */

    /* What changes the size of the immediate. */
    HALVED_BY_66 = 1 << 5,
    HALVED_BY_67 = 1 << 6,
    DOUBLED_BY_W = 1 << 7,
};

struct opcode {
    uint8_t form;
    uint8_t traits;
    uint8_t immediate_bytes;
};

/* A ModRM byte's `reg` field if it addresses memory, and otherwise 8 plus its low six bits. */
enum {
    MODRM_CLASSES = 8 + 64
};

struct opcode_row {
    uint8_t has_modrm;
    struct opcode by[PREFIXES][MODRM_CLASSES];
};

/* Opcodes that are alike share a row. */
extern const uint16_t opcode_row_numbers[MAPS][256];
extern const struct opcode_row opcode_rows[];
