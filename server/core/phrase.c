#include "server/core/phrase.h"

#include <math.h>
#include <string.h>

#include "common/profile/suite.h"
#include "common/util/text.h"

enum {
    SHORT_HASH = 10,
};

struct phrase phrase_format(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    const char *end;
    g_utf8_validate(phrase.text, -1, &end); /* a phrase that was too long may end within a letter */
    phrase.text[end - phrase.text] = '\0';
    return phrase;
}

struct phrase phrase_number(double number)
{
    if (number != trunc(number) && fabs(number) < 1000)
        return phrase_format("%.4g", number);

    double whole = fmin(round(fabs(number)), 1e19);
    return phrase_format("%s%s", number < 0 ? "-" : "", text_count((uint64_t)whole).text);
}

struct phrase phrase_mean(double mean)
{
    return phrase_number(fabs(mean) < 100 ? round(100 * mean) / 100 : round(mean));
}

struct phrase phrase_signed(double number)
{
    return phrase_format("%s%s", number > 0 ? "+" : "", phrase_number(number).text);
}

struct phrase phrase_count(double count, const char *noun)
{
    return phrase_format("%s %s%s", phrase_number(count).text, noun, count == 1 ? "" : "s");
}

struct phrase phrase_percent(struct change change)
{
    double percent = change_percent(change);
    if (!isfinite(percent))
        return phrase_format("from 0");
    if (percent == 0)
        return phrase_format("0%%");
    if (fabs(percent) >= 1000)
        return phrase_format("%s%%", phrase_signed(percent).text);
    return phrase_format("%+.*f%%", fabs(percent) < 1 ? 2 : 1, percent);
}

struct phrase phrase_few_misses(struct change change)
{
    if (change.base >= 10 || change.head == change.base)
        return phrase_percent(change);
    return phrase_format("%s%s", change.head > change.base ? "+" : "-",
                         phrase_mean(fabs(change_amount(change))).text);
}

struct phrase phrase_bound(double percent)
{
    double step = percent < 10 ? 0.1 : 1;
    return phrase_format("%s%%", phrase_number(ceil(percent / step) * step).text);
}

struct phrase phrase_in_sentence(struct phrase phrase)
{
    if (phrase.text[0] && g_ascii_islower(phrase.text[1]))
        phrase.text[0] = g_ascii_tolower(phrase.text[0]);
    return phrase;
}

struct phrase phrase_stat(enum stat_id stat)
{
    static const char *const labels[STATS] = {
        [STAT_L1I_MISSES] = "L1i misses",
        [STAT_L2_MISSES] = "L2 misses",
        [STAT_L3_MISSES] = "L3 misses",
        [STAT_ITLB_MISSES] = "iTLB misses",
        [STAT_INSTRUCTIONS] = "Instructions",
        [STAT_L1I_CODE_MISSES] = "L1i code misses",
        [STAT_COLD_ITERATION_L1I_CODE_MISSES] = "Code misses of the cold iteration",
    };
    const struct iteration_stat *row = stat_by_iteration(stat);
    if (labels[stat])
        return phrase_format("%s", labels[stat]);
    if (row)
        return phrase_format("%s of %s iteration", labels[row->total],
                             stat == row->cold ? "the cold" : "a warm");
    return phrase_name(stat_name(stat));
}

struct phrase phrase_commit(const char *commit)
{
    if (commit[strspn(commit, "0123456789abcdef")] != '\0')
        return phrase_name(commit);
    return phrase_name(phrase_format("%.*s", SHORT_HASH, commit).text);
}

struct phrase phrase_suite_hint(const char *harness)
{
    return phrase_format("The program looks like a %s suite. Submit it with `--harness auto`, or "
                         "the field `harness=auto`, to measure and judge each of its cases alone.",
                         suite_harness_title(harness));
}

struct phrase phrase_from_to(struct change change)
{
    return phrase_format("from %s to %s", phrase_number(change.base).text,
                         phrase_number(change.head).text);
}

struct phrase phrase_movement(struct change change)
{
    if (change.head == change.base)
        return phrase_format("stayed at %s", phrase_number(change.head).text);
    if (change.base == 0)
        return phrase_format("rose %s", phrase_from_to(change).text);
    return phrase_format("%s %s (%s)", change.head > change.base ? "rose" : "fell",
                         phrase_from_to(change).text, phrase_percent(change).text);
}

/* Characters that would end a line, drive a terminal, or are not allowed in XML. */
static gboolean is_unprintable(gunichar character)
{
    return g_unichar_iscntrl(character) || character == 0x2028 || character == 0x2029 ||
           character == 0xfffe || character == 0xffff;
}

struct phrase phrase_bare(const char *name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *name && text->len < PHRASE_MAX_NAME; name = g_utf8_next_char(name)) {
        gunichar character = g_utf8_get_char(name);
        g_string_append_unichar(text, is_unprintable(character) ? ' ' : character);
    }
    return phrase_format("%s%s", text->str, *name ? "..." : "");
}

struct phrase phrase_name(const char *name)
{
    struct phrase bare = phrase_bare(*name ? name : "?");
    size_t longest_run = 0;
    for (const char *rest = bare.text; *rest; rest++)
        longest_run = MAX(longest_run, strspn(rest, "`"));

    g_autofree char *fence = g_strnfill(longest_run + 1, '`');
    const char *space = longest_run ? " " : "";
    return phrase_format("%s%s%s%s%s", fence, space, bare.text, space, fence);
}

GPtrArray *sentences_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void sentences_add(GPtrArray *sentences, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(sentences, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void sentences_add_all(GPtrArray *sentences, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(sentences, g_strdup(more->pdata[i]));
}
