#include "common/profile/isa.h"

#include <sys/platform/x86.h>

const char *const isa_names[ISAS] = {"x86-64-v3", "x86-64-v4"};

/* Each with the first level that includes it, or ISAS. Only sets that programs can use are here. */
static const struct {
    const char *name;
    unsigned feature;
    enum isa level;
} sets[] = {
    {"avx", x86_cpu_AVX, ISA_V3},
    {"avx2", x86_cpu_AVX2, ISA_V3},
    {"bmi1", x86_cpu_BMI1, ISA_V3},
    {"bmi2", x86_cpu_BMI2, ISA_V3},
    {"f16c", x86_cpu_F16C, ISA_V3},
    {"fma", x86_cpu_FMA, ISA_V3},
    {"lzcnt", x86_cpu_LZCNT, ISA_V3},
    {"movbe", x86_cpu_MOVBE, ISA_V3},
    {"avx512f", x86_cpu_AVX512F, ISA_V4},
    {"avx512bw", x86_cpu_AVX512BW, ISA_V4},
    {"avx512cd", x86_cpu_AVX512CD, ISA_V4},
    {"avx512dq", x86_cpu_AVX512DQ, ISA_V4},
    {"avx512vl", x86_cpu_AVX512VL, ISA_V4},
    {"adx", x86_cpu_ADX, ISAS},
    {"aes", x86_cpu_AES, ISAS},
    {"amx-bf16", x86_cpu_AMX_BF16, ISAS},
    {"amx-int8", x86_cpu_AMX_INT8, ISAS},
    {"avx512bf16", x86_cpu_AVX512_BF16, ISAS},
    {"avx512bitalg", x86_cpu_AVX512_BITALG, ISAS},
    {"avx512fp16", x86_cpu_AVX512_FP16, ISAS},
    {"avx512ifma", x86_cpu_AVX512_IFMA, ISAS},
    {"avx512vbmi", x86_cpu_AVX512_VBMI, ISAS},
    {"avx512vbmi2", x86_cpu_AVX512_VBMI2, ISAS},
    {"avx512vnni", x86_cpu_AVX512_VNNI, ISAS},
    {"avx512vp2intersect", x86_cpu_AVX512_VP2INTERSECT, ISAS},
    {"avx512vpopcntdq", x86_cpu_AVX512_VPOPCNTDQ, ISAS},
    {"avxvnni", x86_cpu_AVX_VNNI, ISAS},
    {"clflushopt", x86_cpu_CLFLUSHOPT, ISAS},
    {"clwb", x86_cpu_CLWB, ISAS},
    {"fma4", x86_cpu_FMA4, ISAS},
    {"gfni", x86_cpu_GFNI, ISAS},
    {"movdir64b", x86_cpu_MOVDIR64B, ISAS},
    {"movdiri", x86_cpu_MOVDIRI, ISAS},
    {"pclmul", x86_cpu_PCLMULQDQ, ISAS},
    {"rdpid", x86_cpu_RDPID, ISAS},
    {"serialize", x86_cpu_SERIALIZE, ISAS},
    {"sha", x86_cpu_SHA, ISAS},
    {"sse4a", x86_cpu_SSE4A, ISAS},
    {"tbm", x86_cpu_TBM, ISAS},
    {"vaes", x86_cpu_VAES, ISAS},
    {"vpclmulqdq", x86_cpu_VPCLMULQDQ, ISAS},
    {"waitpkg", x86_cpu_WAITPKG, ISAS},
    {"xop", x86_cpu_XOP, ISAS},
};

bool isa_read(const char *text, enum isa *isa)
{
    static const char *const patterns[ISAS] = {
        "^(?:(?:x86[ _-]?64|amd64|x64)[ _/-]?)?v3$",
        "^(?:(?:x86[ _-]?64|amd64|x64)[ _/-]?)?v4$",
    };
    for (enum isa level = 0; level < ISAS; level++) {
        if (g_regex_match_simple(patterns[level], text,
                                 G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0)) {
            *isa = level;
            return true;
        }
    }
    return false;
}

char *isa_missing_sets(enum isa isa)
{
    GString *missing = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        if (sets[i].level <= isa && !x86_cpu_active(sets[i].feature))
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", sets[i].name);
    return g_string_free(missing, FALSE);
}

GStrv isa_host_sets(enum isa limit)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (enum isa level = 0; level < ISAS && level <= limit; level++) {
        g_autofree char *missing = isa_missing_sets(level);
        if (!*missing)
            g_strv_builder_add(names, isa_names[level]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sets) && limit == ISAS; i++)
        if (sets[i].level == ISAS && x86_cpu_active(sets[i].feature))
            g_strv_builder_add(names, sets[i].name);
    return g_strv_builder_end(names);
}
