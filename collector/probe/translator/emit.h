/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes host code. In it, the host's registers and flags are the program's own. So it borrows a
 * register by spilling it, and changes the flags only between a save and a restore. It reaches the
 * variables of switch.h by their addresses, which fit in 31 bits.
 */
#pragma once

#include "collector/probe/translator/x86.h"

enum {
    OPCODE_STORE = 0x89,
    OPCODE_LOAD = 0x8b,
    OPCODE_ADDRESS = 0x8d,
    OPCODE_JUMP_OR_PUSH = 0xff,
    EXTENSION_JUMP = 4,
    EXTENSION_PUSH = 6,

    CONDITION_NOT_EQUAL = 5,
};

struct code {
    UChar *next;
};

/* One of the first eight registers, or memory at one plus a displacement. */
struct operand {
    bool memory;
    Char base;
    Int displacement;
};

static inline bool fits_32_bits(Long value)
{
    return value == (Int)value;
}

static inline struct operand in_register(Int number)
{
    return (struct operand){.base = number};
}

static inline struct operand at(Int base, Int displacement)
{
    return (struct operand){true, base, displacement};
}

static inline struct operand in_variable(const void *variable)
{
    return at(NO_REGISTER, (Addr)variable);
}

/* The low `bytes` of a number. It may write up to 8. */
static inline void emit_number(struct code *code, ULong value, UInt bytes)
{
    __builtin_memcpy(code->next, &value, sizeof value);
    code->next += bytes;
}

/* Part of an instruction's bytes. It may read and write up to 16. */
static inline void emit_bytes(struct code *code, const UChar *bytes, UInt count)
{
    __builtin_memcpy(code->next, bytes, X86_LONGEST + 1);
    code->next += count;
}

void emit_modrm(struct code *code, Int reg, struct operand rm);

/* An opcode with a ModRM byte, on 32 bits or on 64. `reg` may be the opcode's extension. */
void emit_narrow(struct code *code, UInt opcode, Int reg, struct operand rm);
void emit_wide(struct code *code, UInt opcode, Int reg, struct operand rm);

void emit_set_register(struct code *code, Int number, ULong value);

void emit_spill(struct code *code, Int number);
void emit_reload(struct code *code, Int number);

/* The arithmetic flags are kept in rax between the two, which spill and reload it. */
void emit_save_flags(struct code *code);
void emit_restore_flags(struct code *code);

/* A conditional jump forwards, to where emit_land() is then called. */
UChar *emit_branch(struct code *code, UInt condition, UInt offset_bytes);
void emit_land(const struct code *code, UChar *branch, UInt offset_bytes);
