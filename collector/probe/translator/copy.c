/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/translator/copy.h"

#include "collector/probe/machine/cpuid.h"

static Addr operand_address(const struct x86_instruction *instruction, Addr next)
{
    Addr address = next + instruction->displacement;
    return instruction->short_address ? (UInt)address : address;
}

/* With another memory operand, which has no index and has one of the first eight registers. */
static void copy_with(struct code *code, const struct x86_instruction *instruction,
                      struct operand memory)
{
    UChar *extensions = code->next + instruction->prefixes_end;
    emit_bytes(code, instruction->bytes, instruction->modrm_at);
    if (instruction->map >= MAP_VEX && extensions[0] != 0xc5)
        extensions[1] |= REX_X_AND_B << 5; /* a vector prefix has them inverted */
    else if (instruction->map < MAP_VEX && instruction->rex)
        extensions[0] &= ~REX_X_AND_B;
    emit_modrm(code, instruction->reg, memory);
    emit_bytes(code, instruction->bytes + instruction->immediate_at,
               instruction->length - instruction->immediate_at);
}

/* No instruction with a ModRM operand in memory implies any of these three. */
static Int unused_register(const struct x86_instruction *instruction)
{
    Int number = RDI;
    while (number == (instruction->reg & 7) || number == instruction->vvvv)
        number--;
    return number;
}

static UInt copy_relative(struct code *code, const struct x86_instruction *instruction, Addr next)
{
    Addr address = operand_address(instruction, next);
    /* An absolute address takes one byte more. */
    if (fits_32_bits(address) && instruction->length < X86_LONGEST) {
        copy_with(code, instruction, at(NO_REGISTER, address));
        return 0;
    }
    Int base = unused_register(instruction);
    emit_spill(code, base);
    emit_set_register(code, base, address);
    copy_with(code, instruction, at(base, 0));
    emit_reload(code, base);
    return 1 << base;
}

/* A load or lea into rcx, from the `rm` operand of an instruction that has no vector prefix. */
static void emit_on_operand(struct code *code, UInt opcode,
                            const struct x86_instruction *instruction, Addr next)
{
    if (instruction->relative)
        emit_set_register(code, RCX, operand_address(instruction, next));
    emit_number(code, instruction->segment, instruction->segment != 0);
    if (instruction->relative) {
        emit_wide(code, opcode, RCX, at(RCX, 0));
        return;
    }
    const UChar *modrm = instruction->bytes + instruction->modrm_at;
    emit_number(code, 0x67, instruction->short_address);
    emit_number(code, REX | REX_W | (instruction->rex & REX_X_AND_B) | opcode << 8, 2);
    emit_number(code, (*modrm & 0xc7) | RCX << 3, 1);
    emit_bytes(code, modrm + 1, instruction->immediate_at - instruction->modrm_at - 1);
}

void copy_operand_to_rcx(struct code *code, const struct x86_instruction *instruction, Addr next)
{
    emit_on_operand(code, OPCODE_LOAD, instruction, next);
}

/* The program has made room for the state that cpuid shows, and the host may have more. */
static UInt copy_xsave(struct code *code, const struct x86_instruction *instruction, Addr next)
{
    emit_spill(code, RCX);
    emit_spill(code, RDX);
    emit_on_operand(code, OPCODE_ADDRESS, instruction, next);
    emit_narrow(code, OPCODE_LOAD, RDX, in_register(RAX));
    emit_save_flags(code);
    emit_narrow(code, 0x81, 4, in_register(RDX)); /* and */
    emit_number(code, cpuid_shown_state(), 4);
    emit_restore_flags(code);
    emit_narrow(code, OPCODE_LOAD, RAX, in_register(RDX));
    emit_set_register(code, RDX, 0);

    copy_with(code, instruction, at(RCX, 0));
    for (Int number = RAX; number <= RDX; number++)
        emit_reload(code, number);
    return 1 << RAX | 1 << RCX | 1 << RDX;
}

UInt copy_instruction(struct code *code, const struct x86_instruction *instruction, Addr next)
{
    if (instruction->form == FORM_XSAVE)
        return copy_xsave(code, instruction, next);
    if (instruction->relative)
        return copy_relative(code, instruction, next);
    emit_bytes(code, instruction->bytes, instruction->length);
    return 0;
}
