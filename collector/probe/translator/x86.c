/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/translator/x86.h"

static Long take_signed(const UChar **next, UInt bytes)
{
    Long value;
    __builtin_memcpy(&value, *next, sizeof value);
    *next += bytes;
    return bytes ? (Long)((ULong)value << (64 - 8 * bytes)) >> (64 - 8 * bytes) : 0;
}

/* Returns the prefix that selects among the opcode's meanings. */
static enum opcode_prefix take_prefixes(const UChar **next, struct x86_instruction *instruction)
{
    enum opcode_prefix repeat = PREFIX_NONE;
    for (; *next < instruction->bytes + X86_LONGEST; ++*next) {
        UChar byte = **next;
        if ((byte & 0xf0) == REX) {
            instruction->rex = byte;
            continue;
        }
        if (byte == 0x66)
            instruction->narrow = true;
        else if (byte == 0xf3 || byte == 0xf2)
            repeat = byte == 0xf3 ? PREFIX_F3 : PREFIX_F2;
        else if (byte == 0x64 || byte == 0x65)
            instruction->segment = byte;
        else if (byte == 0x67)
            instruction->short_address = true;
        else if (byte == 0xf0)
            instruction->locked = true;
        else if ((byte & 0xe7) != 0x26) /* the other segments */
            break;
        instruction->rex = 0; /* it counts only as the last prefix */
    }
    instruction->prefixes_end = *next - instruction->bytes - (instruction->rex != 0);
    enum opcode_prefix prefix = repeat ? repeat : instruction->narrow ? PREFIX_66 : PREFIX_NONE;
    instruction->narrow &= !(instruction->rex & REX_W);
    return prefix;
}

static void take_escapes(const UChar **next, struct x86_instruction *instruction)
{
    if (**next != 0x0f)
        return;
    UChar second = *++*next;
    instruction->map = second == 0x38 ? MAP_0F38 : second == 0x3a ? MAP_0F3A : MAP_0F;
    *next += instruction->map != MAP_0F;
}

static bool is_vector_prefix(const UChar *bytes)
{
    return *bytes == 0xc4 || *bytes == 0xc5 || *bytes == 0x62 ||
           (*bytes == 0x8f && (bytes[1] & 31) >= 8);
}

/* The two-byte VEX, the three-byte VEX and XOP, or EVEX. Their map may be one that is unknown. */
static enum opcode_prefix take_vector_prefix(const UChar **next,
                                             struct x86_instruction *instruction)
{
    UInt kind = (*next)[0];
    UInt first = kind == 0xc5 ? ((*next)[1] & 0x80) | 0x61 : (*next)[1];
    UInt second = kind == 0xc5 ? (*next)[1] & 0x7f : (*next)[2];
    *next += kind == 0xc5 ? 2 : kind == 0x62 ? 4 : 3;

    UInt number = first & (kind == 0x62 ? 7 : 31);
    instruction->map = kind == 0x62   ? MAP_EVEX + number
                       : kind == 0x8f ? MAP_XOP + number - 8
                       : number < 8   ? MAP_VEX + number
                                      : MAPS;
    instruction->rex = REX | (second >> 7) * REX_W | (~first >> 5 & 7);
    instruction->vvvv = ~second >> 3 & 15;
    return second & 3;
}

static void take_modrm(const UChar **next, struct x86_instruction *instruction)
{
    UInt rex = instruction->rex;
    instruction->modrm_at = *next - instruction->bytes;
    UInt modrm = *(*next)++;
    UInt mode = modrm >> 6;
    UInt base = modrm & 7;
    instruction->reg = (modrm >> 3 & 7) | (rex & 4) << 1;
    if (mode == 3) {
        instruction->rm = base | (rex & 1) << 3;
        return;
    }

    instruction->relative = mode == 0 && base == RBP;
    if (base == RSP) {
        UInt sib = *(*next)++;
        UInt index = (sib >> 3 & 7) | (rex & 2) << 2;
        instruction->index = index == RSP ? NO_REGISTER : (Char)index;
        base = sib & 7;
    }
    bool no_base = mode == 0 && base == RBP;
    instruction->base = no_base ? NO_REGISTER : (Char)(base | (rex & 1) << 3);
    instruction->displacement = take_signed(next, no_base || mode == 2 ? 4 : mode == 1 ? 1 : 0);
}

static UInt immediate_bytes(const struct x86_instruction *instruction, const struct opcode *opcode)
{
    if (opcode->traits & DOUBLED_BY_W && instruction->rex & REX_W)
        return opcode->immediate_bytes * 2;
    if ((opcode->traits & HALVED_BY_66 && instruction->narrow) ||
        (opcode->traits & HALVED_BY_67 && instruction->short_address))
        return opcode->immediate_bytes / 2;
    return opcode->immediate_bytes;
}

static void take_operation(const UChar **next, struct x86_instruction *instruction,
                           enum opcode_prefix prefix)
{
    instruction->opcode = *(*next)++;
    const struct opcode_row *row =
        &opcode_rows[opcode_row_numbers[instruction->map][instruction->opcode]];
    UInt modrm = row->has_modrm ? **next : 0;
    const struct opcode *opcode =
        &row->by[prefix][modrm >= 0xc0 ? 8 + (modrm & 63) : modrm >> 3 & 7];
    instruction->form = opcode->form;
    instruction->traits = opcode->traits;
    if (row->has_modrm)
        take_modrm(next, instruction);
    instruction->immediate_at = *next - instruction->bytes;
    instruction->immediate = take_signed(next, immediate_bytes(instruction, opcode));
}

void x86_decode(struct x86_instruction *instruction)
{
    SizeT parts = offsetof(struct x86_instruction, length);
    __builtin_memset((UChar *)instruction + parts, 0, sizeof *instruction - parts);
    instruction->form = FORM_INVALID;
    instruction->reg = instruction->rm = instruction->vvvv = NO_REGISTER;
    instruction->base = instruction->index = NO_REGISTER;

    const UChar *next = instruction->bytes;
    enum opcode_prefix prefix = take_prefixes(&next, instruction);
    bool vector = is_vector_prefix(next);
    bool clash = vector && instruction->rex;
    if (vector)
        prefix = take_vector_prefix(&next, instruction);
    else
        take_escapes(&next, instruction);
    if (instruction->map < MAPS && !clash)
        take_operation(&next, instruction, prefix);

    /* The host judges the prefixes of what is copied. Nothing else may be locked. */
    if (instruction->locked && instruction->form >= FORM_BRANCH)
        instruction->form = FORM_INVALID;
    /* Its first bytes are enough to make the host raise the fault. */
    if (next > instruction->bytes + X86_LONGEST) {
        instruction->form = FORM_TRAP;
        instruction->relative = false;
    }
    instruction->length = VG_MIN(next - instruction->bytes, X86_LONGEST);
}

bool x86_writes(const struct x86_instruction *instruction, Int number)
{
    UInt traits = instruction->traits;
    Int in_opcode = (instruction->opcode & 7) | (instruction->rex & 1) << 3;
    return (traits & WRITES_REG && instruction->reg == number) ||
           (traits & WRITES_RM && instruction->rm == number) ||
           (traits & WRITES_VVVV && instruction->vvvv == number) ||
           (traits & WRITES_OPCODE_REGISTER && in_opcode == number);
}
