/*
 * A benchmark's trace of one module as text, so that a run of another benchmark, or of another
 * build, can fit its order to both. Functions are known by their names. Any start of the text is a
 * smaller sample of the same run.
 */
#pragma once

#include "collector/layout/trace.h"

enum {
    PACKED_SAMPLE_WINDOWS = 32,
};

/* At most LAYOUT_MAX_SAMPLE_BYTES long. The caller frees it. */
char *packed_sample_write(const struct graph *graph, const struct trace *lines);

bool packed_sample_is_sound(const char *packed);

/*
 * The trace in the pieces of `text`. A function that it lacks becomes code of another module. Sets
 * `ran`, by piece, for those that the run counted. What is not a sample gives no windows.
 */
struct trace packed_sample_read(const char *packed, const struct text_section *text, bool *ran);
