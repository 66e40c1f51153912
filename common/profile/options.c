#include "common/profile/options.h"

#include <fnmatch.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "common/util/error.h"

enum {
    MAX_VALUE_BYTES = 2 * OPTIONS_MAX_GLOB,
    QUOTED_CHARACTERS = 40,
};

enum option_type {
    OPTION_CPU,
    OPTION_GEOMETRY,
    OPTION_COUNT,
    OPTION_SEED,
    OPTION_SWITCH,
    OPTION_OPTIONAL_SWITCH,
    OPTION_CHOICE, /* between two words, stored as a bool */
    OPTION_GLOB,
    OPTION_WHAT_IF,
    OPTION_ISA,
};

struct definition {
    struct option_help help;
    enum option_type type;
    bool of_suites;
    size_t offset;
    uint32_t least, most;
    const char *words[2];
};

#define AT(member) .offset = offsetof(struct options, member)
#define CAPACITY(level)                                                                            \
    OPTION_COUNT, AT(capacities[level]), .least = 1, .most = OPTIONS_MAX_CAPACITY

/* Applied in this order, so that a geometry overrides the one that `cpu` sets. */
static const struct definition definitions[] = {
    {{"cpu", "NAME", "",
      "Take geometries from zen3, zen4, zen5, sapphire-rapids or granite-rapids"},
     .type = OPTION_CPU},
    {{"l1i", "BYTES,WAYS", "32K,8", "The level 1 instruction cache"},
     OPTION_GEOMETRY,
     AT(caches[LEVEL_L1I])},
    {{"l2", "BYTES,WAYS", "1M,8", "The level 2 cache"}, OPTION_GEOMETRY, AT(caches[LEVEL_L2])},
    {{"l3", "BYTES,WAYS", "32M,16", "The level 3 cache"}, OPTION_GEOMETRY, AT(caches[LEVEL_L3])},
    {{"l1i_cap", "N", "8192", "Instructions that the capacity model's L1i holds"},
     CAPACITY(LEVEL_L1I)},
    {{"l2_cap", "N", "65536", "Instructions that the capacity model's L2 holds"},
     CAPACITY(LEVEL_L2)},
    {{"l3_cap", "N", "2097152", "Instructions that the capacity model's L3 holds"},
     CAPACITY(LEVEL_L3)},
    {{"itlb_cap", "N", "64", "Entries of the iTLB"}, CAPACITY(LEVEL_ITLB)},
    {{"model", "cache|capacity", "cache", "The model that eviction pairs come from"},
     OPTION_CHOICE,
     AT(capacity_pairs),
     .words = {"cache", "capacity"}},
    {{"cct", "0|1", "1", "Keep calling contexts and eviction pairs"}, OPTION_SWITCH, AT(cct)},
    {{"topn", "N", "100", "Eviction pairs to list for each level"},
     OPTION_COUNT,
     AT(topn),
     .most = OPTIONS_MAX_TOPN},
    {{"collect", "GLOB", "", "Count only inside matching functions and what they call"},
     OPTION_GLOB,
     AT(collect)},
    {{"collect_at_start", "0|1", "1", "0 leaves counting off until a CALLGRIND_* marker"},
     OPTION_SWITCH,
     AT(collect_at_start)},
    {{"instr_at_start", "0|1", "", "0 counts nothing until CALLGRIND_START_INSTRUMENTATION"},
     OPTION_OPTIONAL_SWITCH,
     AT(instr_at_start)},
    {{"process", "GLOB", "", "Count only processes whose program's file name matches"},
     OPTION_GLOB,
     AT(process)},
    {{"seed", "N", "0", "The seed of the program's randomness and fixed schedule"},
     OPTION_SEED,
     AT(seed)},
    {{"clock", "real|virtual", "real", "Virtual time also fixes the schedule of threads"},
     OPTION_CHOICE,
     AT(virtual_clock),
     .words = {"real", "virtual"}},
    {{"isa", "LEVEL", "x86-64-v3", "The processor that the program sees: x86-64-v3 or x86-64-v4"},
     OPTION_ISA,
     AT(isa)},
    {{"edges", "0|1", "0", "Count every branch and call, for layout advice"},
     OPTION_SWITCH,
     AT(edges)},
    {{"what_if", "CHANGES", "none", "Predict the counts after order, huge_pages or both"},
     OPTION_WHAT_IF,
     AT(what_if)},
    {{"harness", "none|auto", "none", "auto measures each case of a benchmark suite by itself"},
     OPTION_CHOICE,
     AT(suite),
     .words = {"none", "auto"},
     .of_suites = true},
    {{"iterations", "N", "10", "Iterations of each case of a suite"},
     OPTION_COUNT,
     AT(iterations),
     .least = 1,
     .most = OPTIONS_MAX_ITERATIONS,
     .of_suites = true},
    {{"cases", "GLOB", "", "Measure only the cases of a suite whose names match"},
     OPTION_GLOB,
     AT(cases),
     .of_suites = true},
};

/* By the bits of enum what_if. */
static const char *const what_if_names[] = {"none", "order", "huge_pages", "both"};

/* What the processors report through CPUID; docs/options.md names the dumps. */
static const struct cpu {
    const char *name;
    struct geometry caches[CACHE_LEVELS];
    uint32_t itlb_entries;
} cpus[] = {
    {"zen3", {{32 << 10, 8}, {512 << 10, 8}, {32 << 20, 16}}, 64},
    {"zen4", {{32 << 10, 8}, {1 << 20, 8}, {32 << 20, 16}}, 64},
    {"zen5", {{32 << 10, 8}, {1 << 20, 16}, {32 << 20, 16}}, 64},
    {"sapphire-rapids", {{32 << 10, 8}, {2 << 20, 16}, {38400 << 10, 15}}, 256},
    {"granite-rapids", {{64 << 10, 16}, {2 << 20, 16}, {144 << 20, 16}}, 256},
};

/* The groups of a pattern that must match all of `text`, in any letter case, or NULL. */
static GStrv match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) groups = NULL;
    return g_regex_match(regex, text, 0, &groups) ? g_match_info_fetch_all(groups) : NULL;
}

/* Drops what people put between groups of digits, or between the words of a name. */
static char *without_separators(const char *text)
{
    g_auto(GStrv) parts = g_strsplit_set(text, " ,_'-", -1);
    return g_strjoinv("", parts);
}

/* Reads 8192, 8,192, 0x2000, 8K and 1.25 MiB. A suffix is always a power of 1,024. */
static bool read_number(const char *text, uint64_t most, uint64_t *number)
{
    if (g_ascii_string_to_unsigned(text, 10, 0, most, number, NULL))
        return true;
    if (g_ascii_strncasecmp(text, "0x", 2) == 0)
        return g_ascii_string_to_unsigned(text + 2, 16, 0, most, number, NULL);

    g_auto(GStrv) plain = match("^\\+?(\\d+|\\d{1,3}(?:[ ,_']\\d{3})+) *(?:b|bytes)?$", text);
    if (plain) {
        g_autofree char *digits = without_separators(plain[1]);
        return g_ascii_string_to_unsigned(digits, 10, 0, most, number, NULL);
    }
    g_auto(GStrv) scaled = match("^(\\d{1,9}(?:\\.\\d{1,9})?) *([kmg])(?:i?b)?$", text);
    if (!scaled)
        return false;
    static const char suffixes[] = "kmg";
    int power = (int)(strchr(suffixes, g_ascii_tolower(*scaled[2])) - suffixes) + 1;
    double value = ldexp(g_ascii_strtod(scaled[1], NULL), 10 * power);
    *number = (uint64_t)value;
    return value == floor(value) && *number <= most;
}

/*
 * Each reader returns NULL, or what the value should have been for the caller to report and free.
 */

static char *read_cpu(const char *text, struct options *options)
{
    enum isa isa;
    if (isa_read(text, &isa))
        return g_strdup_printf("a processor to take cache sizes from, such as zen4 (for the "
                               "instructions that the program sees, set isa=%s)",
                               isa_names[isa]);
    g_autofree char *wanted = without_separators(text);
    GString *expected = g_string_new("one of");
    for (size_t i = 0; i < G_N_ELEMENTS(cpus); i++) {
        g_autofree char *name = without_separators(cpus[i].name);
        if (g_ascii_strcasecmp(name, wanted) == 0) {
            memcpy(options->caches, cpus[i].caches, sizeof options->caches);
            options->capacities[LEVEL_ITLB] = cpus[i].itlb_entries;
            return g_string_free(expected, TRUE);
        }
        g_string_append_printf(expected, "%s %s", i ? "," : "", cpus[i].name);
    }
    return g_string_free(expected, FALSE);
}

static char *read_geometry(const char *text, struct geometry *geometry)
{
    /* Cachegrind's third number, the line size, is accepted if it equals ours. */
    g_auto(GStrv) parts =
        match("^([^,;:]+?) *[,;:/x ] *(\\d+)(?:[ -]?ways?)?(?: *, *64 *b?)?$", text);
    uint64_t bytes, ways;
    if (!parts)
        return g_strdup("BYTES,WAYS, such as 32768,8 or 32K,8 (lines are always 64 bytes)");
    if (!read_number(parts[1], OPTIONS_MAX_CACHE_BYTES, &bytes) || bytes == 0)
        return g_strdup_printf("BYTES,WAYS with a size from %d bytes to %dM", LINE_BYTES,
                               OPTIONS_MAX_CACHE_BYTES >> 20);
    if (!read_number(parts[2], OPTIONS_MAX_WAYS, &ways) || ways == 0)
        return g_strdup_printf("BYTES,WAYS with 1 to %d ways", OPTIONS_MAX_WAYS);
    if (bytes % (ways * LINE_BYTES) != 0)
        return g_strdup_printf("a multiple of %u bytes, to hold %u ways of %d-byte lines",
                               (unsigned)ways * LINE_BYTES, (unsigned)ways, LINE_BYTES);
    geometry->bytes = bytes;
    geometry->ways = (uint32_t)ways;
    return NULL;
}

static char *read_count(const char *text, const struct definition *option, uint32_t *count)
{
    uint64_t number;
    if (!read_number(text, option->most, &number) || number < option->least)
        return g_strdup_printf("a whole number from %u to %u", option->least, option->most);
    *count = (uint32_t)number;
    return NULL;
}

static char *read_seed(const char *text, uint64_t *seed)
{
    if (!read_number(text, INT64_MAX, seed))
        return g_strdup_printf("a whole number from 0 to %" G_GINT64_FORMAT, INT64_MAX);
    return NULL;
}

static bool read_word(const char *text, const char *const words[2], bool *second)
{
    *second = g_ascii_strcasecmp(text, words[1]) == 0;
    return *second || g_ascii_strcasecmp(text, words[0]) == 0;
}

static char *read_switch(const char *text, bool *on)
{
    static const char *const spellings[][2] = {
        {"0", "1"}, {"false", "true"}, {"no", "yes"}, {"off", "on"}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (read_word(text, spellings[i], on))
            return NULL;
    return g_strdup("0 or 1");
}

static char *read_optional_switch(const char *text, enum optional_switch *value)
{
    bool on;
    char *expected = read_switch(text, &on);
    *value = on ? SWITCH_ON : SWITCH_OFF;
    return expected;
}

static char *read_choice(const char *text, const struct definition *option, bool *second)
{
    if (!read_word(text, option->words, second))
        return g_strdup_printf("%s or %s", option->words[0], option->words[1]);
    return NULL;
}

static char *read_glob(const char *text, char *glob)
{
    if (strlen(text) > OPTIONS_MAX_GLOB || strpbrk(text, "\r\n"))
        return g_strdup_printf("one glob, on one line of at most %d bytes", OPTIONS_MAX_GLOB);
    memset(glob, 0, OPTIONS_MAX_GLOB + 1);
    g_strlcpy(glob, text, OPTIONS_MAX_GLOB + 1);
    return NULL;
}

static char *read_what_if(const char *text, unsigned *what_if)
{
    static const char *const patterns[] = {
        "^none$", "^order$", "^huge[ _-]?pages?$",
        "^(?:both|order[ ,+]+huge[ _-]?pages?|huge[ _-]?pages?[ ,+]+order)$"};
    for (*what_if = 0; *what_if < G_N_ELEMENTS(patterns); ++*what_if) {
        g_auto(GStrv) matched = match(patterns[*what_if], text);
        if (matched)
            return NULL;
    }
    return g_strdup("order, huge_pages, both or none");
}

static char *read_isa(const char *text, enum isa *isa)
{
    if (isa_read(text, isa))
        return NULL;
    return g_strdup_printf("%s (with AVX2) or %s (with AVX-512)", isa_names[ISA_V3],
                           isa_names[ISA_V4]);
}

static char *read_value(const struct definition *option, const char *text, struct options *options)
{
    void *member = (char *)options + option->offset;
    switch (option->type) {
    case OPTION_CPU:
        return read_cpu(text, options);
    case OPTION_GEOMETRY:
        return read_geometry(text, member);
    case OPTION_COUNT:
        return read_count(text, option, member);
    case OPTION_SEED:
        return read_seed(text, member);
    case OPTION_SWITCH:
        return read_switch(text, member);
    case OPTION_OPTIONAL_SWITCH:
        return read_optional_switch(text, member);
    case OPTION_CHOICE:
        return read_choice(text, option, member);
    case OPTION_GLOB:
        return read_glob(text, member);
    case OPTION_WHAT_IF:
        return read_what_if(text, member);
    case OPTION_ISA:
        return read_isa(text, member);
    }
    g_assert_not_reached();
}

/* The value without the white space and byte order mark that editors and shells leave on it. */
static char *value_text(const char *name, const json_t *value, GError **error)
{
    if (json_is_integer(value) || json_is_boolean(value)) {
        json_int_t number = json_is_true(value) ? 1 : json_integer_value(value);
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, number);
    }
    const char *text = json_string_value(value);
    size_t length = json_string_length(value);
    if (!text)
        error_set(error, "bad_option", "%s must be a string or a whole number.", name);
    else if (length > MAX_VALUE_BYTES)
        error_set(error, "bad_option", "%s is too long: the limit is %d bytes.", name,
                  OPTIONS_MAX_GLOB);
    else if (!g_utf8_validate_len(text, length, NULL))
        error_set(error, "bad_option", "%s must be UTF-8 text, with no NUL byte.", name);
    else
        return g_strstrip(g_strdup(g_str_has_prefix(text, "\ufeff") ? text + 3 : text));
    return NULL;
}

static char *shortened(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (g_utf8_strlen(valid, -1) <= QUOTED_CHARACTERS)
        return g_steal_pointer(&valid);
    g_autofree char *head = g_utf8_substring(valid, 0, QUOTED_CHARACTERS);
    return g_strconcat(head, "...", NULL);
}

static bool apply_option(const struct definition *option, const json_t *value,
                         struct options *options, GError **error)
{
    g_autofree char *text = value_text(option->help.name, value, error);
    if (!text)
        return false;
    if (!*text && option->type != OPTION_GLOB)
        return true;
    g_autofree char *expected = read_value(option, text, options);
    if (!expected)
        return true;
    g_autofree char *quoted = shortened(text);
    return fail(error, "bad_option", "%s must be %s, not \"%s\".", option->help.name, expected,
                quoted);
}

static bool refuse_name(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++)
        g_string_append_printf(known, "%s%s", i ? ", " : "", definitions[i].help.name);
    g_autofree char *quoted = shortened(name);
    return fail(error, "bad_option", "There is no option \"%s\". The options are %s.", quoted,
                known->str);
}

bool options_apply(struct options *options, const json_t *given, GError **error)
{
    if (given && !json_is_object(given) && !json_is_null(given))
        return fail(error, "bad_option", "Options must be an object of names and values.");
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)given, name, value) {
        if (!options_is_name(name))
            return refuse_name(name, error);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++) {
        value = json_object_get(given, definitions[i].help.name);
        if (value && !json_is_null(value) && !apply_option(&definitions[i], value, options, error))
            return false;
    }
    return true;
}

/* Otherwise these would be ignored in silence. */
static bool check_options_of_suites(const struct options *options, const struct options *defaults,
                                    GError **error)
{
    const char *name = *options->cases                               ? "cases"
                       : options->iterations != defaults->iterations ? "iterations"
                                                                     : NULL;
    return options->suite || !name ||
           fail(error, "bad_option", "%s is for a benchmark suite, so it needs harness=auto.",
                name);
}

bool options_parse(struct options *options, const json_t *given, GError **error)
{
    memset(options, 0, sizeof *options);
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++) {
        const char *initial = definitions[i].help.initial;
        g_autofree char *expected = *initial ? read_value(&definitions[i], initial, options) : NULL;
        g_assert(!expected);
    }
    struct options defaults = *options;
    if (!options_apply(options, given, error))
        return false;
    /* A harness prints its timings, and their digits would change the heap for later cases. */
    options->virtual_clock = options->suite;
    return options_apply(options, given, error) &&
           check_options_of_suites(options, &defaults, error);
}

static json_t *canonical_value(const struct definition *option, const struct options *options)
{
    const void *member = (const char *)options + option->offset;
    const struct geometry *geometry = member;
    switch (option->type) {
    case OPTION_GEOMETRY:
        return json_sprintf("%" G_GUINT64_FORMAT ",%u", geometry->bytes, geometry->ways);
    case OPTION_COUNT:
        return json_integer(*(const uint32_t *)member);
    case OPTION_SEED:
        return json_integer((json_int_t)options->seed);
    case OPTION_SWITCH:
        return json_integer(*(const bool *)member);
    case OPTION_OPTIONAL_SWITCH:
        return json_integer(*(const enum optional_switch *)member == SWITCH_ON);
    case OPTION_CHOICE:
        return json_string(option->words[*(const bool *)member]);
    case OPTION_GLOB:
        return json_string(member);
    case OPTION_WHAT_IF:
        return json_string(what_if_names[*(const unsigned *)member]);
    case OPTION_ISA:
        return json_string(isa_names[options->isa]);
    case OPTION_CPU:
        break;
    }
    g_assert_not_reached();
}

static bool is_recorded(const struct definition *option, const struct options *options)
{
    const void *member = (const char *)options + option->offset;
    if (option->type == OPTION_OPTIONAL_SWITCH)
        return *(const enum optional_switch *)member != SWITCH_NOT_GIVEN;
    if (option->type == OPTION_ISA)
        return options->isa != ISA_V3;
    return option->type != OPTION_CPU && (options->suite || !option->of_suites);
}

json_t *options_to_json(const struct options *options)
{
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++)
        if (is_recorded(&definitions[i], options))
            json_object_set_new(object, definitions[i].help.name,
                                canonical_value(&definitions[i], options));
    return object;
}

/* Names of cases often have brackets and backslashes, so a name also matches itself. */
bool options_select_case(const struct options *options, const char *name)
{
    return !*options->cases || g_str_equal(options->cases, name) ||
           fnmatch(options->cases, name, FNM_EXTMATCH) == 0;
}

bool options_is_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++)
        if (strcmp(definitions[i].help.name, name) == 0)
            return true;
    return false;
}

const struct option_help *options_help(size_t index)
{
    return index < G_N_ELEMENTS(definitions) ? &definitions[index].help : NULL;
}
