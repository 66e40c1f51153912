#include "server/core/parse.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "server/core/project.h"

enum {
    MIN_HASH_DIGITS = 4,
};

static char *trimmed(const char *text)
{
    return g_strstrip(g_strdup(text));
}

char *parse_name(const char *field, const char *text, size_t max_bytes, GError **error)
{
    g_autofree char *name = trimmed(text);
    bool printable = g_utf8_validate(name, -1, NULL);
    for (const char *next = name; printable && *next; next = g_utf8_next_char(next))
        printable = !g_unichar_iscntrl(g_utf8_get_char(next));
    if (!printable)
        error_set(error, "bad_field", "%s must be one line of text with no control character",
                  field);
    else if (!*name || strlen(name) > max_bytes)
        error_set(error, "bad_field", "%s must have from 1 to %zu bytes", field, max_bytes);
    else
        return g_steal_pointer(&name);
    return NULL;
}

char *parse_project(const char *field, const char *text, GError **error)
{
    g_autofree char *name = parse_name(field, text, PROJECT_MAX_NAME, error);
    if (!name || !(g_str_equal(name, ".") || g_str_equal(name, "..")))
        return g_steal_pointer(&name);
    error_set(error, "bad_field", "a project cannot be called \"%s\": no URL could name it", name);
    return NULL;
}

char *parse_benchmark(const char *field, const char *text, GError **error)
{
    return parse_name(field, text, BENCHMARK_MAX_NAME, error);
}

char *parse_commit(const char *field, const char *text, GError **error)
{
    g_autofree char *name = parse_name(field, text, COMMIT_MAX_NAME, error);
    if (!name)
        return NULL;
    bool is_head = strcspn(name, "~^") == strlen("HEAD") && g_str_has_prefix(name, "HEAD");
    /* A list, a JSON array, quotes or a variable that was not expanded would match no commit. */
    if (strpbrk(name, " ,;[]\"'$%") || is_head) {
        error_set(error, "bad_field",
                  "%s must name one commit for good, as `git rev-parse HEAD` does, not \"%s\"",
                  field, name);
        return NULL;
    }
    bool is_hash = strlen(name) >= MIN_HASH_DIGITS && !name[strspn(name, "0123456789abcdefABCDEF")];
    return is_hash ? g_ascii_strdown(name, -1) : g_steal_pointer(&name);
}

char *parse_branch(const char *field, const char *text, GError **error)
{
    g_autofree char *name = trimmed(text);
    size_t prefix = g_str_has_prefix(name, "refs/heads/") ? strlen("refs/heads/") : 0;
    return parse_name(field, name + prefix, PROJECT_MAX_BRANCH, error);
}

/* A user's name and password are left out, since whoever reads the project sees the address. */
char *parse_repository(const char *field, const char *text, GError **error)
{
    g_autofree char *given = parse_name(field, text, PROJECT_MAX_PATH - strlen("https://"), error);
    if (!given)
        return NULL;
    g_autoptr(GRegex) form = g_regex_new(
        "^(?| (https?):// (?:[^/]*@)? ((?&host) (?::(?:[1-5]?\\d{1,4}|6[0-4]\\d{3}))?) /"
        "   | () (?:ssh|git):// (?:[^/]*@)? ((?&host)) (?::\\d+)? /"
        "   | () [\\w.-]+@ ((?&host)) :/?"
        "   | () ((?=[^/]*\\.)(?&host)) / )"
        " ([\\w~%+.-][\\w~%+./-]*?) (?:\\.git)? /* $ (?(DEFINE) (?<host> [a-z0-9][a-z0-9.-]*))",
        G_REGEX_EXTENDED | G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(form, given, 0);
    if (g_strv_length(parts) > 3)
        return g_strdup_printf("%s://%s/%s", *parts[1] ? parts[1] : "https", parts[2], parts[3]);
    error_set(error, "bad_field", "%s must be an address such as https://git.example.com/team/shop",
              field);
    return NULL;
}

char *parse_folder(const char *field, const char *text, GError **error)
{
    g_autofree char *path = parse_name(field, text, PROJECT_MAX_PATH, error);
    if (!path || *path == '/')
        return g_steal_pointer(&path);
    error_set(error, "bad_field", "%s must be an absolute path, such as /workspace", field);
    return NULL;
}

/* "1700000000", "@1700000000" or "1700000000 +0100". Fewer bare digits could be a date. */
static GDateTime *read_unix_time(const char *text)
{
    if (!g_regex_match_simple("^(?!\\d{1,8}$)@?\\d{1,10}( [+-]\\d{4})?$", text, G_REGEX_RAW, 0))
        return NULL;
    return g_date_time_new_from_unix_utc(g_ascii_strtoll(text + (*text == '@'), NULL, 10));
}

static GDateTime *read_calendar_time(const char *text)
{
    static const char *const formats[] = {
        "%Y-%m-%d %T %z",     /* git log --date=iso */
        "%a %b %d %T %Y %z",  /* git log */
        "%a, %d %b %Y %T %z", /* git log --date=rfc */
        "%a %b %d %T %z %Y",  /* date -u */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        struct tm read = {0};
        const char *end = strptime(text, formats[i], &read);
        if (!end || *end)
            continue;
        g_autoptr(GDateTime) clock =
            g_date_time_new_utc(read.tm_year + 1900, read.tm_mon + 1, read.tm_mday, read.tm_hour,
                                read.tm_min, read.tm_sec);
        return clock ? g_date_time_add_seconds(clock, (double)-read.tm_gmtoff) : NULL;
    }
    return NULL;
}

static GDateTime *read_time(const char *text)
{
    GDateTime *time = read_unix_time(text);
    if (!time)
        time = g_date_time_new_from_iso8601(text, NULL);
    return time ? time : read_calendar_time(text);
}

char *parse_time(const char *field, const char *text, GError **error)
{
    g_autofree char *given = trimmed(text);
    g_autofree char *upper = g_ascii_strup(given, -1);
    g_autoptr(GString) plain = g_string_new(upper + (g_str_has_prefix(upper, "DATE:") ? 5 : 0));
    g_string_replace(plain, "UTC", "+0000", 1);
    g_string_replace(plain, "GMT", "+0000", 1);

    g_autoptr(GDateTime) time = read_time(g_strchug(plain->str));
    g_autoptr(GDateTime) utc = time ? g_date_time_to_utc(time) : NULL;
    if (utc && g_date_time_get_year(utc) >= 1970)
        return g_date_time_format(utc, "%Y-%m-%dT%H:%M:%SZ");
    error_set(
        error, "bad_field",
        "%s \"%.100s\" is no date since 1970, or is ambiguous without a time and a time zone: "
        "send it like 2024-03-05T14:30:00+01:00, as `git log -1 --format=%%cI` does",
        field, given);
    return NULL;
}

struct unit {
    const char *spellings; /* each between spaces */
    double scale;
};

/* A decimal number and one of `units`, rounded up. Negative if it is not that. */
static double read_quantity(const char *text, const struct unit *units)
{
    g_autofree char *lower = g_strstrip(g_ascii_strdown(text, -1));
    size_t length = strspn(lower, "0123456789.");
    g_autofree char *digits = g_strndup(lower, length);
    char *end;
    double number = g_ascii_strtod(digits, &end);
    const char *name = g_strchug(lower + length);
    g_autofree char *spelling = g_strconcat(" ", name, " ", NULL);
    for (; length && !*end && !strchr(name, ' ') && units->spellings; units++)
        if (strstr(units->spellings, spelling))
            return ceil(number * units->scale);
    return -1;
}

bool parse_size(const char *field, const char *text, int64_t min, int64_t max, int64_t *bytes,
                GError **error)
{
    static const struct unit units[] = {
        {"  b ", 1},
        {" k kb ki kib ", 0x1p10},
        {" m mb mi mib ", 0x1p20},
        {" g gb gi gib ", 0x1p30},
        {" t tb ti tib ", 0x1p40},
        {0},
    };
    double value = read_quantity(text, units);
    if (value >= (double)min && value <= (double)max) {
        *bytes = (int64_t)value;
        return true;
    }
    g_autofree char *least = g_format_size_full(min, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *most = g_format_size_full(max, G_FORMAT_SIZE_IEC_UNITS);
    return fail(error, "bad_field",
                "%s must be a size from %s to %s, in bytes or like 512M or 2G, not \"%.100s\"",
                field, least, most, text);
}

bool parse_duration(const char *field, const char *text, int64_t max, int64_t *seconds,
                    GError **error)
{
    static const struct unit units[] = {
        {"  s sec second seconds ", 1},
        {" m min minute minutes ", 60},
        {" h hour hours ", 3600},
        {0},
    };
    double value = read_quantity(text, units);
    if (value < 1 || value > (double)max)
        return fail(error, "bad_field",
                    "%s must be from 1 to %" PRId64 " seconds, like 90 or 5m, not \"%.100s\"",
                    field, max, text);
    *seconds = (int64_t)value;
    return true;
}

bool parse_choice(const char *field, const char *text, const char *const *choices, int *index,
                  GError **error)
{
    g_autofree char *word = trimmed(text);
    for (int i = 0; choices[i]; i++)
        if (g_ascii_strcasecmp(choices[i], word) == 0) {
            *index = i;
            return true;
        }
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    return fail(error, "bad_field", "%s must be one of %s, not \"%.100s\"", field, list, word);
}

bool parse_flag(const char *field, const char *text, bool *value, GError **error)
{
    static const char *const pairs[] = {"0", "1", "false", "true", "no", "yes", "off", "on", NULL};
    int index;
    if (!parse_choice(field, text, pairs, &index, error))
        return false;
    *value = index % 2;
    return true;
}
