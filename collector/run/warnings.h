/* The profile's `warnings`: where a run differed from one on Linux with no profiler. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    WARNINGS_MAX = 32
};

/* Starts zeroed. It keeps the first of each sentence, up to the limit. */
struct warnings {
    json_t *sentences;
};

void warnings_add(struct warnings *warnings, const char *sentence);

/* The sentence for the value of a RECORD_DIFFERENCE, or NULL if that is not a valid one. */
char *warnings_describe(uint64_t difference);

/* A list, which leaves `warnings` empty. */
json_t *warnings_take(struct warnings *warnings);
