/* One function's counts, from the text of a profile. */
#pragma once

#include "common/profile/profile.h"

struct function_counts {
    bool ran;      /* whether the profile lists it */
    bool is_known; /* false if it is not listed, and may be among the functions that were folded */
    struct row_stats stats; /* of all its parts and clones */
};

/*
 * `text` is a profile or one case of a suite, as JSON that was checked when it came. Only the rows
 * of the function `id` are parsed, since a trend reads many profiles.
 */
struct function_counts function_counts_find(const char *text, size_t size, const char *id);
