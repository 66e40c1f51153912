#include "common/util/likeness.h"

#include <glib.h>
#include <string.h>

static gboolean same(char one, char other)
{
    return g_ascii_tolower(one) == g_ascii_tolower(other);
}

double names_likeness(const char *one, const char *other)
{
    size_t one_length = strlen(one), other_length = strlen(other);
    size_t shorter = MIN(one_length, other_length), start = 0, end = 0;
    while (start < shorter && same(one[start], other[start]))
        start++;
    while (start + end < shorter && same(one[one_length - 1 - end], other[other_length - 1 - end]))
        end++;
    return shorter ? 2.0 * (double)(start + end) / (double)(one_length + other_length) : 0;
}
