/*
 * draw SEED TRIES: makes up that many strings of bytes, and prints one of each kind of instruction
 * among them that runs straight on and gives the same result every time.
 *
 * A line has the set, the name, the bytes in hexadecimal, the offset of a displacement that is
 * relative to the instruction or else 0, and then what each operand in memory is made of:
 * segment, base, index, scale and displacement, with "-" for no register.
 */
#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned below(unsigned limit)
{
    return random() % limit;
}

static void make_up(unsigned char *bytes)
{
    static const unsigned char anywhere[] = {0x2e, 0x3e, 0x64, 0x65, 0x67};
    static const unsigned char old[] = {0x66, 0x66, 0xf2, 0xf3, 0xf0};
    for (int i = 0; i < 16; i++)
        bytes[i] = below(256);
    if (below(8) == 0)
        *bytes++ = anywhere[below(sizeof anywhere)];

    unsigned kind = below(16);
    unsigned no_vvvv = below(2) ? 0x78 : 0;
    if (kind < 7) {
        static const unsigned char maps[] = {1, 1, 2, 2, 2, 3, 5, 6};
        *bytes++ = 0x62;
        *bytes++ = below(16) << 4 | maps[below(sizeof maps)];
        *bytes++ |= no_vvvv | 4;
        *bytes++ = (below(4) ? below(3) << 5 | below(8) : below(256)) | (no_vvvv ? 8 : 0);
    } else if (kind < 10) {
        *bytes++ = below(16) ? 0xc4 : 0x8f;
        *bytes = below(8) << 5 | (bytes[-1] == 0xc4 ? 1 : 8) + below(3);
        bytes[1] |= no_vvvv;
        bytes += 2;
    } else if (kind < 11) {
        *bytes++ = 0xc5;
        *bytes++ |= no_vvvv;
    } else {
        while (below(2) && bytes[5] % 4 != 0)
            *bytes++ = old[below(sizeof old)];
        if (below(2))
            *bytes++ = 0x40 | below(16);
        if (kind > 12)
            *bytes++ = 0x0f;
        if (kind > 14)
            *bytes++ = below(2) ? 0x38 : 0x3a;
    }
    if (below(6) == 0)
        bytes[1] = (bytes[1] & 0x38) | 5;
}

/* These show the real machine or the address of code, wait, or change what the test stands on. */
static bool is_excepted(const char *name)
{
    static const char *const starts[] = {
        "cpuid", "rdts",   "rdrand", "rdseed",   "rdpid",    "rdpru",    "rdpmc",  "xgetbv",
        "xsave", "xrstor", "fxsave", "fnsave",   "fnstenv",  "sgdt",     "sidt",   "sldt",
        "smsw",  "lsl",    "lar",    "ver",      "wrfsbase", "wrgsbase", "wrpkru", "rdpkru",
        "mwait", "umwait", "tpause", "vmcall",   "vmmcall",  "vmfunc",   "clzero", "lfs",
        "lgs",   "lss",    "enclu",  "ldtilecfg"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return strcmp(name, "str") == 0;
}

static ZydisRegister whole(ZydisRegister part)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
}

static bool is_usable(const ZydisDecodedInstruction *instruction,
                      const ZydisDecodedOperand *operand)
{
    /* With EVEX's unused bit X set, a Zen 5 was seen to read rsp as it was before a `ret`. */
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
        whole(operand->reg.value) == ZYDIS_REGISTER_RSP &&
        instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        return false;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
               (operand->mem.base != ZYDIS_REGISTER_NONE &&
                whole(operand->mem.base) != ZYDIS_REGISTER_RSP &&
                whole(operand->mem.base) != whole(operand->mem.index)) ||
               operand->mem.base == ZYDIS_REGISTER_RIP;
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return true;
    ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
    return class != ZYDIS_REGCLASS_IP && class != ZYDIS_REGCLASS_SEGMENT &&
           whole(operand->reg.value) != ZYDIS_REGISTER_RSP;
}

static const char *name_of(ZydisRegister part)
{
    bool general = ZydisRegisterGetClass(whole(part)) == ZYDIS_REGCLASS_GPR64;
    return part == ZYDIS_REGISTER_NONE ? "-" : ZydisRegisterGetString(general ? whole(part) : part);
}

static void print(const unsigned char *bytes, const ZydisDecodedInstruction *instruction,
                  const ZydisDecodedOperand *operands, bool relative)
{
    printf("%s %s ", ZydisISASetGetString(instruction->meta.isa_set),
           ZydisMnemonicGetString(instruction->mnemonic));
    for (int i = 0; i < instruction->length; i++)
        printf("%02x", bytes[i]);
    printf(" %d", relative ? instruction->raw.disp.offset : 0);
    for (int i = 0; i < instruction->operand_count; i++) {
        const ZydisDecodedOperandMem *memory = &operands[i].mem;
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY && memory->type != ZYDIS_MEMOP_TYPE_AGEN)
            printf(" %s,%s,%s,%d,%ld", name_of(memory->segment), name_of(memory->base),
                   name_of(memory->index), memory->scale, (long)memory->disp.value);
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    /* By name, encoding, and whether an operand is in memory, or relative to the instruction. */
    static bool seen[ZYDIS_MNEMONIC_MAX_VALUE + 1][ZYDIS_INSTRUCTION_ENCODING_MAX_VALUE + 1][3];
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (argc != 3)
        return 2;
    srandom(atoi(argv[1]) + 1);
    for (int tries = atoi(argv[2]); tries > 0; tries--) {
        unsigned char bytes[64] = {0};
        ZydisDecodedInstruction instruction;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        make_up(bytes);
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, 15, &instruction, operands)))
            continue;

        bool relative = instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE;
        bool *kind = &seen[instruction.mnemonic][instruction.encoding]
                          [relative ? 2 : instruction.raw.modrm.mod != 3];
        bool usable = !*kind && instruction.encoding != ZYDIS_INSTRUCTION_ENCODING_MVEX &&
                      !strstr(ZydisISAExtGetString(instruction.meta.isa_ext), "KNC") &&
                      !(instruction.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) &&
                      !is_excepted(ZydisMnemonicGetString(instruction.mnemonic));
        for (int i = 0; usable && i < instruction.operand_count; i++)
            usable = is_usable(&instruction, &operands[i]);
        if (usable) {
            *kind = true;
            print(bytes, &instruction, operands, relative);
        }
    }
    return 0;
}
