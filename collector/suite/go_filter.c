#include "collector/suite/go_filter.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

/* The alternatives of a pattern that is one flat group, such as `@(a|b)`. Otherwise NULL. */
static GStrv split_group(const char *pattern, char kind)
{
    if (pattern[0] != kind || pattern[1] != '(')
        return NULL;
    size_t length = strcspn(pattern + 2, "()[\\");
    if (!g_str_equal(pattern + 2 + length, ")"))
        return NULL;
    g_autofree char *inside = g_strndup(pattern + 2, length);
    return g_strsplit(inside, "|", -1);
}

static GStrv alternatives_of(const char *pattern)
{
    GStrv group = split_group(pattern, '@');
    return group ? group : g_strdupv((char *[]){(char *)pattern, NULL});
}

/* Whether a pattern such as `!(*Slow*)` refuses whatever follows `start`. */
static bool refuses_all_after(const char *pattern, const char *start)
{
    g_auto(GStrv) refused = split_group(pattern, '!');
    for (char **each = refused; each && *each; each++)
        if (g_str_has_suffix(*each, "*") && fnmatch(*each, start, 0) == 0)
            return true;
    return false;
}

bool go_filter_names_parent(const char *pattern, const char *name)
{
    g_autofree char *start = g_strconcat(name, "/", NULL);
    g_auto(GStrv) alternatives = alternatives_of(pattern);
    for (char **each = alternatives; *each; each++)
        if (g_str_has_prefix(*each, start))
            return true;
    return false;
}

bool go_filter_may_match_under(const char *pattern, const char *name)
{
    g_autofree char *start = g_strconcat(name, "/", NULL);
    if (!*pattern || go_filter_names_parent(pattern, name))
        return true;
    if (refuses_all_after(pattern, start))
        return false;
    g_auto(GStrv) alternatives = alternatives_of(pattern);
    for (char **each = alternatives; *each; each++) {
        size_t literal = strcspn(*each, "*?[\\@!+");
        if ((*each)[literal] && strncmp(*each, start, literal) == 0)
            return true;
    }
    return false;
}
