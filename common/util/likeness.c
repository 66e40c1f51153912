#include "common/util/likeness.h"

#include <string.h>

enum {
    MAX_NEAREST = 5,
};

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

struct near_name {
    char *name;
    double likeness;
};

static int nearest_first(const void *left_row, const void *right_row)
{
    const struct near_name *left = left_row, *right = right_row;
    return (left->likeness < right->likeness) - (left->likeness > right->likeness);
}

GPtrArray *names_nearest(const char *name, const GPtrArray *names)
{
    g_autoptr(GArray) near = g_array_new(FALSE, FALSE, sizeof(struct near_name));
    for (guint i = 0; i < names->len; i++) {
        char *other = names->pdata[i];
        struct near_name row = {other, names_likeness(name, other) + (strstr(other, name) != NULL)};
        g_array_append_val(near, row);
    }
    g_array_sort(near, nearest_first);
    GPtrArray *nearest = g_ptr_array_new();
    for (guint i = 0; i < MIN(near->len, MAX_NEAREST); i++)
        g_ptr_array_add(nearest, g_array_index(near, struct near_name, i).name);
    return nearest;
}
