/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Prints the tables of opcodes.h. It makes up an instruction for every opcode, prefix and ModRM
 * byte, and notes what Zydis says of it. It is an ordinary program, which runs during the build.
 */
#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "collector/probe/translator/opcodes.h"

/* The parts of an instruction. Those after `modrm` are varied until it is a valid one. */
struct sample {
    unsigned map, opcode, prefix, modrm;
    unsigned wide, vector_length, mask, vvvv;
    uint8_t size_prefix; /* 0x66, 0x67 or 0 */
};

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    unsigned immediate_bytes;
};

static ZydisDecoder decoder;

static uint8_t *put_legacy_prefixes(uint8_t *next, const struct sample *sample)
{
    static const uint8_t prefixes[PREFIXES] = {0, 0x66, 0xf3, 0xf2};
    if (sample->size_prefix)
        *next++ = sample->size_prefix;
    if (sample->prefix)
        *next++ = prefixes[sample->prefix];
    *next++ = 0x40 | sample->wide << 3;
    if (sample->map != MAP_ONE_BYTE)
        *next++ = 0x0f;
    if (sample->map > MAP_0F)
        *next++ = sample->map == MAP_0F38 ? 0x38 : 0x3a;
    return next;
}

static uint8_t *put_vector_prefix(uint8_t *next, const struct sample *sample)
{
    bool xop = sample->map >= MAP_XOP;
    bool evex = !xop && sample->map >= MAP_EVEX;
    *next++ = xop ? 0x8f : evex ? 0x62 : 0xc4;
    *next++ = (evex ? 0xf0 : 0xe0) | (sample->map - (xop    ? MAP_XOP - 8
                                                     : evex ? MAP_EVEX
                                                            : MAP_VEX));
    *next++ = sample->wide << 7 | (~sample->vvvv & 15) << 3 |
              (evex ? 1 : sample->vector_length & 1) << 2 | sample->prefix;
    if (evex)
        *next++ = sample->vector_length << 5 | 8 | sample->mask;
    return next;
}

/* The "opcode" may have been a prefix. The first Xeon Phi was no x86-64 processor. */
static bool is_sampled_opcode(const ZydisDecodedInstruction *found, const struct sample *sample)
{
    ZydisISAExt extension = found->meta.isa_ext;
    if (extension == ZYDIS_ISA_EXT_KNC || extension == ZYDIS_ISA_EXT_KNCE ||
        extension == ZYDIS_ISA_EXT_KNCV)
        return false;
    if (found->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW)
        return sample->map == MAP_0F;
    if (found->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        return sample->map >= MAP_VEX;
    return found->opcode == sample->opcode &&
           found->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT + sample->map;
}

static bool decode(const struct sample *sample, struct decoded *decoded)
{
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH + 1];
    memset(bytes, 0x9e, sizeof bytes); /* an immediate that 3DNow! takes as an operation */
    uint8_t *next = sample->map < MAP_VEX ? put_legacy_prefixes(bytes, sample)
                                          : put_vector_prefix(bytes, sample);
    *next++ = sample->opcode;
    size_t modrm_offset = next - bytes;
    *next++ = sample->modrm;
    /* A gather's index must differ from its other registers. */
    if (sample->modrm < 0xc0)
        *next = ((sample->modrm >> 3 & 7) ^ 1) << 3;

    ZydisDecodedInstruction *found = &decoded->instruction;
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, bytes, sizeof bytes, found, decoded->operands)))
        return false;
    bool has_modrm = found->attributes & ZYDIS_ATTRIB_HAS_MODRM;
    bool has_sib = found->attributes & ZYDIS_ATTRIB_HAS_SIB;
    decoded->immediate_bytes = found->length - modrm_offset - has_modrm - has_sib;

    return is_sampled_opcode(found, sample);
}

static bool decode_some_variant(struct sample *sample, struct decoded *decoded)
{
    bool evex = sample->map >= MAP_EVEX && sample->map < MAP_XOP;
    unsigned variants = sample->map < MAP_VEX ? 2 : evex ? 24 : 16;
    for (unsigned i = 0; i < variants; i++) {
        sample->wide = i & 1;
        sample->mask = evex && i & 2;
        sample->vvvv = !evex && i & 2 ? 8 : 0;
        sample->vector_length = i >> 2 & 3;
        if (sample->vector_length <= (evex ? 2 : 1) && decode(sample, decoded))
            return true;
    }
    return false;
}

static ZydisRegister enclosing(ZydisRegister part)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
}

static bool writes(const struct decoded *decoded, ZydisRegister name, bool implied)
{
    for (unsigned i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            (operand->reg.value == name || enclosing(operand->reg.value) == name) &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            (!implied || operand->encoding == ZYDIS_OPERAND_ENCODING_NONE))
            return true;
    }
    return false;
}

/* For an instruction that is not singled out by its name. */
static enum opcode_form form_by_effect(const struct decoded *decoded)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    if (instruction->meta.category == ZYDIS_CATEGORY_COND_BR &&
        instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE)
        return FORM_BRANCH;
    if (instruction->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED)
        return FORM_TRAP;
    if (writes(decoded, ZYDIS_REGISTER_RIP, false))
        return FORM_REFUSED;
    if (instruction->meta.category == ZYDIS_CATEGORY_PUSH)
        return FORM_PUSH;
    if (instruction->meta.category == ZYDIS_CATEGORY_POP)
        return FORM_POP;
    if (instruction->meta.category == ZYDIS_CATEGORY_XSAVE ||
        instruction->meta.category == ZYDIS_CATEGORY_XSAVEOPT)
        return FORM_XSAVE;
    return writes(decoded, ZYDIS_REGISTER_RSP, true) ? FORM_MOVE_STACK : FORM_PLAIN;
}

static enum opcode_form find_form(const struct decoded *decoded)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    bool direct = decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return FORM_REFUSED;
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return direct ? FORM_JUMP : FORM_JUMP_INDIRECT;
    case ZYDIS_MNEMONIC_CALL:
        return direct ? FORM_CALL : FORM_CALL_INDIRECT;
    case ZYDIS_MNEMONIC_RET:
        return FORM_RETURN;
    case ZYDIS_MNEMONIC_LOOP:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
    case ZYDIS_MNEMONIC_JRCXZ:
        return FORM_LOOP;
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return FORM_TRAP;
    case ZYDIS_MNEMONIC_XABORT: /* no transaction ever starts, so these do not jump */
    case ZYDIS_MNEMONIC_XEND:
        return FORM_PLAIN;
    case ZYDIS_MNEMONIC_SYSCALL:
        return FORM_SYSCALL;
    case ZYDIS_MNEMONIC_PAUSE:
        return FORM_PAUSE;
    case ZYDIS_MNEMONIC_CPUID:
        return FORM_CPUID;
    case ZYDIS_MNEMONIC_XGETBV:
        return FORM_XGETBV;
    case ZYDIS_MNEMONIC_RDTSC:
        return FORM_RDTSC;
    case ZYDIS_MNEMONIC_RDTSCP:
        return FORM_RDTSCP;
    case ZYDIS_MNEMONIC_RDPID:
        return FORM_RDPID;
    case ZYDIS_MNEMONIC_RDRAND:
    case ZYDIS_MNEMONIC_RDSEED:
        return FORM_RANDOM;
    case ZYDIS_MNEMONIC_XBEGIN:
        return FORM_XBEGIN;
    case ZYDIS_MNEMONIC_POPF:
    case ZYDIS_MNEMONIC_POPFQ:
        return FORM_POPF;
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
        return FORM_IRET;
    case ZYDIS_MNEMONIC_PUSHF:
    case ZYDIS_MNEMONIC_PUSHFQ:
        return FORM_PUSH;
    default:
        return form_by_effect(decoded);
    }
}

static unsigned operand_traits(const ZydisDecodedOperand *operand)
{
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return 0;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return operand->mem.base == ZYDIS_REGISTER_RSP ? 0 : STORES;

    if (ZydisRegisterGetClass(enclosing(operand->reg.value)) != ZYDIS_REGCLASS_GPR64)
        return 0;
    switch (operand->encoding) {
    case ZYDIS_OPERAND_ENCODING_MODRM_REG:
        return WRITES_REG;
    case ZYDIS_OPERAND_ENCODING_MODRM_RM:
        return WRITES_RM;
    case ZYDIS_OPERAND_ENCODING_NDSNDD:
        return WRITES_VVVV;
    case ZYDIS_OPERAND_ENCODING_OPCODE:
        return WRITES_OPCODE_REGISTER;
    default:
        return 0;
    }
}

/* The size of the immediate with another size of operand or address, or `usual` if it has none. */
static unsigned immediate_bytes_with(struct sample sample, uint8_t prefix, bool wide,
                                     unsigned usual)
{
    struct decoded decoded;
    sample.size_prefix = prefix;
    sample.wide = wide;
    return sample.map < MAP_VEX && decode(&sample, &decoded) ? decoded.immediate_bytes : usual;
}

static struct opcode describe(struct sample sample, bool *has_modrm)
{
    struct decoded decoded;
    if (!decode_some_variant(&sample, &decoded))
        return (struct opcode){.form = FORM_INVALID};
    *has_modrm = decoded.instruction.attributes & ZYDIS_ATTRIB_HAS_MODRM;

    struct opcode opcode = {.form = find_form(&decoded)};
    for (unsigned i = 0; i < decoded.instruction.operand_count; i++)
        opcode.traits |= operand_traits(&decoded.operands[i]);

    /* Under the prefix 0x66 the table holds the size without it, and x86.c halves that. */
    struct sample plain = sample;
    plain.prefix = sample.map == MAP_ONE_BYTE ? PREFIX_NONE : sample.prefix;
    unsigned usual = immediate_bytes_with(plain, 0, false, decoded.immediate_bytes);
    opcode.immediate_bytes = usual;
    if (usual >= 4) {
        opcode.traits |= immediate_bytes_with(plain, 0x66, false, usual) < usual ? HALVED_BY_66 : 0;
        opcode.traits |= immediate_bytes_with(plain, 0x67, false, usual) < usual ? HALVED_BY_67 : 0;
        opcode.traits |= immediate_bytes_with(plain, 0, true, usual) > usual ? DOUBLED_BY_W : 0;
    }
    return opcode;
}

static void describe_row(unsigned map, unsigned opcode, struct opcode_row *row)
{
    bool has_modrm = false;
    for (unsigned prefix = 0; prefix < PREFIXES; prefix++) {
        for (unsigned i = 0; i < MODRM_CLASSES; i++) {
            unsigned modrm = i < 8 ? i << 3 | 4 : 0xc0 | (i - 8);
            /* Outside the old encodings, the low three bits only ever name a register. */
            bool repeats = map >= MAP_VEX && i >= 8 && modrm & 7;
            struct sample sample = {.map = map, .opcode = opcode, .prefix = prefix, .modrm = modrm};
            row->by[prefix][i] = repeats ? row->by[prefix][i - 1] : describe(sample, &has_modrm);
        }
    }
    row->has_modrm = has_modrm;
}

/*
 * New instructions are added to maps in which all have one shape: a ModRM byte, and an immediate of
 * the same size. There, an opcode that Zydis does not know yet is left for the host to judge.
 */
static void fill_gaps_if_regular(struct opcode_row rows[256])
{
    int size = -1;
    for (unsigned i = 0; i < 256 * PREFIXES * MODRM_CLASSES; i++) {
        const struct opcode_row *row = &rows[i % 256];
        const struct opcode *opcode = &row->by[i / 256 % PREFIXES][i / 256 / PREFIXES];
        if (opcode->form == FORM_INVALID)
            continue;
        if (!row->has_modrm || (size >= 0 && opcode->immediate_bytes != size))
            return;
        size = opcode->immediate_bytes;
    }
    for (unsigned i = 0; size >= 0 && i < 256 * PREFIXES * MODRM_CLASSES; i++) {
        struct opcode_row *row = &rows[i % 256];
        struct opcode *opcode = &row->by[i / 256 % PREFIXES][i / 256 / PREFIXES];
        row->has_modrm = true;
        if (opcode->form == FORM_INVALID)
            *opcode =
                (struct opcode){FORM_PLAIN, WRITES_REG | WRITES_RM | WRITES_VVVV | STORES, size};
    }
}

static void print_row(const struct opcode_row *row)
{
    printf("{%d, {\n", row->has_modrm);
    for (unsigned prefix = 0; prefix < PREFIXES; prefix++) {
        printf("{");
        for (const struct opcode *opcode = row->by[prefix];
             opcode < row->by[prefix] + MODRM_CLASSES; opcode++)
            printf("{%d,%d,%d},", opcode->form, opcode->traits, opcode->immediate_bytes);
        printf("},\n");
    }
    printf("}},\n");
}

int main(void)
{
    static struct opcode_row rows[256], distinct[MAPS * 256];
    unsigned count = 0;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* Linux no longer turns MPX on, so its instructions do nothing. */
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, false);

    printf("#include \"collector/probe/translator/opcodes.h\"\n"
           "const uint16_t opcode_row_numbers[MAPS][256] = {\n");
    for (unsigned map = 0; map < MAPS; map++) {
        for (unsigned opcode = 0; opcode < 256; opcode++)
            describe_row(map, opcode, &rows[opcode]);
        fill_gaps_if_regular(rows);
        printf("{");
        for (unsigned opcode = 0; opcode < 256; opcode++) {
            unsigned number = 0;
            while (number < count && memcmp(&distinct[number], &rows[opcode], sizeof *rows) != 0)
                number++;
            if (number == count)
                distinct[count++] = rows[opcode];
            printf("%u,", number);
        }
        printf("},\n");
    }

    printf("};\nconst struct opcode_row opcode_rows[] = {\n");
    for (unsigned number = 0; number < count; number++)
        print_row(&distinct[number]);
    printf("};\n");
    return fflush(stdout) != 0;
}
