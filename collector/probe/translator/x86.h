/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Splits an instruction of x86-64 into its parts. What most of them do is never looked at. */
#pragma once

#include "collector/probe/translator/opcodes.h"
#include "collector/probe/valgrind/core.h"

enum x86_register {
    NO_REGISTER = -1,
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    X86_REGISTERS = 16,
};

enum {
    REX = 0x40,
    REX_W = 8,
    REX_X_AND_B = 3,

    X86_LONGEST = 15,
    /* x86_decode() may look this far, where the bytes are no instruction. */
    X86_BUFFER_BYTES = 40,
};

struct x86_instruction {
    UChar bytes[X86_BUFFER_BYTES];
    UChar length;
    UChar form;   /* enum opcode_form */
    UChar traits; /* enum opcode_trait */
    UChar map;
    UChar opcode;

    /* Offsets in `bytes`. */
    UChar prefixes_end; /* a REX prefix that counts, or a vector prefix, comes after */
    UChar modrm_at;     /* or 0 */
    UChar immediate_at;

    UChar rex;     /* or 0. For a vector prefix, one that says the same. */
    UChar segment; /* the prefix for fs or gs, or 0 */
    bool narrow;   /* its operands have 16 bits */
    bool short_address;
    bool locked;
    bool relative; /* its memory operand is at `displacement` from the next instruction */

    Char reg, rm, vvvv; /* `rm` only if it is a register */
    Char base, index;
    Int displacement;
    Long immediate;
};

/* Fills in the rest from `bytes`. If they are invalid, `length` says how many were read. */
void x86_decode(struct x86_instruction *instruction);

/* Whether one of its explicit operands is that general register, and is written. */
bool x86_writes(const struct x86_instruction *instruction, Int number);
