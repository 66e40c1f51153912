#include "collector/run/instruction.h"

#include <Zydis/Zydis.h>
#include <glib.h>
#include <stdbool.h>

#define TARGET_ADVICE                                                                              \
    "build with -march=x86-64-v3 in place of -march=native; for Rust, -C target-cpu=x86-64-v3; "   \
    "for Go, GOAMD64=v3."

enum {
    SHOWN_BYTES = 8,
};

static bool decode(const uint8_t *bytes, size_t length, ZydisDecodedInstruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* Zydis also decodes the instructions of the first Xeon Phi, which no x86-64 processor has. */
    return ZYAN_SUCCESS(
               ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, length, instruction)) &&
           instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_MVEX;
}

static char *explain_invalid(const char *place, const uint8_t *bytes, size_t length)
{
    g_autoptr(GString) hex = g_string_new(NULL);
    for (size_t i = 0; i < MIN(length, SHOWN_BYTES); i++)
        g_string_append_printf(hex, " %02x", bytes[i]);
    return g_strdup_printf("The program ran an instruction in %s (bytes%s) that is invalid, or too "
                           "new for this machine or the collector. If it is new, " TARGET_ADVICE,
                           place, hex->str);
}

char *instruction_explain_illegal(const char *place, const uint8_t *bytes, size_t length)
{
    ZydisDecodedInstruction instruction;
    if (!decode(bytes, length, &instruction))
        return explain_invalid(place, bytes, length);
    ZydisMnemonic mnemonic = instruction.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_UD0 || mnemonic == ZYDIS_MNEMONIC_UD1 ||
        mnemonic == ZYDIS_MNEMONIC_UD2)
        return NULL;

    const char *name = ZydisMnemonicGetString(mnemonic);
    const char *set = ZydisISASetGetString(instruction.meta.isa_set);
    if (g_str_has_prefix(set, "AMX"))
        return g_strdup_printf("The program ran the instruction %s (instruction set %s) in %s. The "
                               "collector cannot run AMX, so turn it off in the program.",
                               name, set, place);
    bool avx512 = g_str_has_prefix(set, "AVX512");
    return g_strdup_printf(
        "The program ran %s instruction (%s, of the set %s) in %s that this "
        "machine's processor does not have. Use a machine that has it, or " TARGET_ADVICE,
        avx512 ? "an AVX-512" : "an", name, set, place);
}

static const char *why_refused(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_SYSENTER:
        return "it makes a 32-bit system call";
    case ZYDIS_MNEMONIC_POPF:
    case ZYDIS_MNEMONIC_POPFQ:
        return "it turns on single-stepping";
    case ZYDIS_MNEMONIC_XGETBV:
        return "it reads a register that cpuid does not show";
    default:
        return "it is a far or 16-bit jump, or it leaves ordinary 64-bit code in some other way";
    }
}

char *instruction_explain_refused(const char *place, const uint8_t *bytes, size_t length)
{
    if (length == 0)
        return g_strdup_printf("A signal handler turned on single-stepping for "
                               "%s, and the collector left it off.",
                               place);
    ZydisDecodedInstruction instruction;
    if (!decode(bytes, length, &instruction))
        return explain_invalid(place, bytes, length);
    return g_strdup_printf("The collector refused the instruction %s in %s, because %s.",
                           ZydisMnemonicGetString(instruction.mnemonic), place,
                           why_refused(instruction.mnemonic));
}
