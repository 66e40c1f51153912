/* Guessing which benchmark or case a name was meant for. */
#pragma once

#include <glib.h>

/* Names that are more alike than this are worth suggesting for each other. */
#define NAMES_ALIKE 0.6

/* From 0 to 1: the share of their bytes that the two have in common at their ends, in any case. */
double names_likeness(const char *one, const char *other);

/* The few of `names` that are most like `name`, and first those that contain it. It borrows them.
 */
GPtrArray *names_nearest(const char *name, const GPtrArray *names);
