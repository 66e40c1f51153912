/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/machine/cpuid.h"

#include <cpuid.h>

enum {
    STATE_SSE = 0x03,
    STATE_AVX = 0x07,
    STATE_AVX512 = 0xe7,
    STATE_LEAF = 13,
    AVX_STATE_BYTES = 832,
    ANY = 0xffff,
};

#define EXTENDED 0x80000000U

/* What a model adds to the one before it. */
struct features {
    UInt signature;
    UInt basic;      /* ecx of leaf 1 */
    UInt structured; /* ebx of leaf 7 */
    UInt extended;   /* ecx of leaf 0x80000001 */
    UInt state;
    const HChar *flags;
};

static const struct features models[CPU_MODELS] = {
    [CPU_K8] = {0xf5a, 0, 0, bit_LAHF_LM, STATE_SSE,
                " fpu tsc cx8 cmov mmx fxsr sse sse2 syscall lm"},
    [CPU_WESTMERE] = {0x20652,
                      bit_SSE3 | bit_PCLMUL | bit_SSSE3 | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 |
                          bit_POPCNT | bit_AES,
                      0, 0, 0, " pni pclmulqdq ssse3 cx16 sse4_1 sse4_2 popcnt aes"},
    [CPU_SANDY_BRIDGE] = {0x206a7, bit_XSAVE | bit_OSXSAVE | bit_AVX, 0, 0, STATE_AVX,
                          " xsave avx"},
    [CPU_HASWELL] = {0x306c3, bit_FMA | bit_MOVBE | bit_F16C, bit_BMI | bit_AVX2 | bit_BMI2,
                     bit_LZCNT, 0, " fma movbe f16c rdrand abm bmi1 avx2 bmi2 erms rdseed"},
    [CPU_SKYLAKE_AVX512] = {0x50654, 0,
                            bit_AVX512F | bit_AVX512DQ | bit_AVX512CD | bit_AVX512BW |
                                bit_AVX512VL | bit_ADX,
                            bit_PRFCHW, STATE_AVX512,
                            " 3dnowprefetch avx512f avx512dq adx avx512cd avx512bw avx512vl"},
};

/* From Haswell on, these bits are shown too. They ask nothing of the host. */
#define FREE_BASIC (0x0122c9fcU | bit_RDRND)
#define FREE_STRUCTURED (0x2682U | bit_RDSEED)

/* The leaves that do not depend on the model, as a Core i7-4910MQ gives them. Others are zero. */
static const struct {
    UInt leaf, subleaf;
    struct cpuid answer;
} fixed_leaves[] = {
    {0, ANY, {STATE_LEAF, signature_INTEL_ebx, signature_INTEL_ecx, signature_INTEL_edx}},
    {2, ANY, {0x76036301, 0x00f0b6ff, 0, 0x00c10000}},
    {4, 0, {0x1c004121, 0x01c0003f, 0x3f, 0}},
    {4, 1, {0x1c004122, 0x01c0003f, 0x3f, 0}},
    {4, 2, {0x1c004143, 0x01c0003f, 0x1ff, 0}},
    {4, 3, {0x1c03c163, 0x03c0003f, 0x1fff, 6}},
    {5, ANY, {0x40, 0x40, 3, 0x42120}},
    {6, ANY, {0x77, 2, 9, 0}},
    {10, ANY, {0x07300803, 0, 0, 0x603}},
    {11, 0, {1, 2, 0x100, 2}},
    {11, 1, {4, 8, 0x201, 2}},
    {EXTENDED, ANY, {EXTENDED + 8, 0, 0, 0}},
    {EXTENDED + 6, ANY, {0, 0, 0x01006040, 0}},
    {EXTENDED + 7, ANY, {0, 0, 0, 0x100}},
    {EXTENDED + 8, ANY, {0x3027, 0, 0, 0}},
};

static enum cpu_model model;
static struct features shown;
static UInt host_state;

static struct cpuid ask_host(UInt leaf, UInt subleaf)
{
    struct cpuid answer = {0};
    __get_cpuid_count(leaf, subleaf, &answer.eax, &answer.ebx, &answer.ecx, &answer.edx);
    return answer;
}

void cpuid_init(bool v4)
{
    struct features host = {.basic = ask_host(1, 0).ecx,
                            .structured = ask_host(7, 0).ebx,
                            .extended = ask_host(EXTENDED + 1, 0).ecx};
    if (host.basic & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(host_state) : "c"(0) : "edx");
    host_state &= STATE_AVX512;

    for (UInt i = CPU_K8; i <= (v4 ? CPU_SKYLAKE_AVX512 : CPU_HASWELL); i++) {
        const struct features *added = &models[i];
        if (added->basic & ~host.basic || added->structured & ~host.structured ||
            added->extended & ~host.extended || added->state & ~(host_state | STATE_SSE))
            break;
        model = i;
        shown.basic |= added->basic | (i == CPU_HASWELL ? FREE_BASIC : 0);
        shown.structured |= added->structured | (i == CPU_HASWELL ? FREE_STRUCTURED : 0);
        shown.extended |= added->extended;
        shown.state |= added->state;
    }
}

enum cpu_model cpuid_model(void)
{
    return model;
}

UInt cpuid_shown_state(void)
{
    return shown.state;
}

UInt cpuid_host_state(void)
{
    return host_state;
}

/* Where each part lies is the host's choice, but the room that all take is the same everywhere. */
static struct cpuid describe_state(UInt part)
{
    UInt bytes = shown.state == STATE_AVX512 ? CPUID_LARGEST_STATE_BYTES : AVX_STATE_BYTES;
    if (part == 0)
        return (struct cpuid){shown.state, bytes, bytes, 0};
    bool has_place = part > 1 && part < 32 && shown.state & 1U << part;
    return has_place ? ask_host(STATE_LEAF, part) : (struct cpuid){0};
}

struct cpuid cpuid_shown(UInt leaf, UInt subleaf)
{
    static const union {
        HChar text[48];
        struct cpuid leaves[3];
    } name = {"Intel(R) Core(TM) i7-4910MQ CPU @ 2.90GHz"};

    switch (leaf) {
    case 1:
        return (struct cpuid){models[model].signature, 0x02100800, shown.basic, 0xbfebfbff};
    case 7:
        return (struct cpuid){.ebx = subleaf == 0 ? shown.structured : 0};
    case STATE_LEAF:
        return describe_state(subleaf);
    case EXTENDED + 1:
        return (struct cpuid){0, 0, shown.extended, 0x2c100800};
    case EXTENDED + 2 ... EXTENDED + 4:
        return name.leaves[leaf - (EXTENDED + 2)];
    }
    for (UInt i = 0; i < LENGTH(fixed_leaves); i++)
        if (fixed_leaves[i].leaf == leaf &&
            (fixed_leaves[i].subleaf == ANY || fixed_leaves[i].subleaf == subleaf))
            return fixed_leaves[i].answer;
    return (struct cpuid){0};
}

void cpuid_append_flags(HChar *text)
{
    for (UInt i = CPU_K8; i <= model; i++)
        VG_(strcat)(text, models[i].flags);
}
