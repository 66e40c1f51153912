/* What a count is in a profile's JSON, for both its checks and its reader. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

static inline bool is_count(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0;
}
