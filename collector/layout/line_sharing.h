/* Pairs functions so that the end of one and the start of the next are fetched in one line. */
#pragma once

#include "collector/layout/trace.h"

/*
 * By leader, the one of the `count` in `leaders` that should follow it, or NO_PIECE. The gain of a
 * pair is its mean over the places in a line at which it may meet, so no shift of the code undoes
 * it. The caller frees the array.
 */
uint32_t *line_sharing_pair(const struct text_section *text, const struct trace *lines,
                            uint32_t cache_lines, const uint32_t *leaders, size_t count);
