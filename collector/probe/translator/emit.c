/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/translator/emit.h"

#include "collector/probe/translator/switch.h"

void emit_modrm(struct code *code, Int reg, struct operand rm)
{
    UInt middle = (reg & 7) << 3;
    if (!rm.memory) {
        emit_number(code, 3 << 6 | middle | rm.base, 1);
    } else if (rm.base == NO_REGISTER) {
        emit_number(code, middle | RSP | (RSP << 3 | RBP) << 8, 2);
        emit_number(code, rm.displacement, 4);
    } else {
        bool small = rm.displacement == (Char)rm.displacement;
        UInt mode = rm.displacement == 0 && rm.base != RBP ? 0 : small ? 1 : 2;
        emit_number(code, mode << 6 | middle | rm.base, 1);
        emit_number(code, RSP << 3 | RSP, rm.base == RSP);
        emit_number(code, rm.displacement, mode == 2 ? 4 : mode);
    }
}

void emit_narrow(struct code *code, UInt opcode, Int reg, struct operand rm)
{
    emit_number(code, opcode, 1);
    emit_modrm(code, reg, rm);
}

void emit_wide(struct code *code, UInt opcode, Int reg, struct operand rm)
{
    emit_number(code, REX | REX_W | opcode << 8, 2);
    emit_modrm(code, reg, rm);
}

void emit_set_register(struct code *code, Int number, ULong value)
{
    bool wide = value != (UInt)value;
    emit_number(code, REX | REX_W, wide);
    emit_number(code, 0xb8 | number, 1);
    emit_number(code, value, wide ? 8 : 4);
}

void emit_spill(struct code *code, Int number)
{
    emit_wide(code, OPCODE_STORE, number, in_variable(&switch_spilled[number]));
}

void emit_reload(struct code *code, Int number)
{
    emit_wide(code, OPCODE_LOAD, number, in_variable(&switch_spilled[number]));
}

void emit_save_flags(struct code *code)
{
    emit_spill(code, RAX);
    emit_number(code, 0xc0900f9f, 4); /* lahf; seto %al */
}

void emit_restore_flags(struct code *code)
{
    emit_number(code, 0x9e7f04, 3); /* add $127, %al, which overflows from 1; sahf */
    emit_reload(code, RAX);
}

UChar *emit_branch(struct code *code, UInt condition, UInt offset_bytes)
{
    emit_number(code, 0x0f, offset_bytes > 1);
    emit_number(code, (offset_bytes > 1 ? 0x80 : 0x70) | condition, 1);
    emit_number(code, 0, offset_bytes);
    return code->next;
}

void emit_land(const struct code *code, UChar *branch, UInt offset_bytes)
{
    Int offset = code->next - branch;
    tl_assert(offset_bytes > 1 || offset < 128);
    VG_(memcpy)(branch - offset_bytes, &offset, offset_bytes);
}
