/*
 * The pieces of sentences. Each is returned by value, to be used within one expression:
 *
 *     g_strdup_printf("%s grew by %s.", phrase_name(name).text, phrase_number(bytes).text);
 *
 * Users' text enters a sentence only through phrase_name(), so every sentence is one line that
 * reads as plain text and is also safe as Markdown.
 */
#pragma once

#include <glib.h>

#include "common/profile/stats.h"
#include "server/core/change.h"

enum {
    PHRASE_MAX_NAME = 255, /* bytes, as in a benchmark or branch; a longer name is cut */
};

struct phrase {
    char text[3 * PHRASE_MAX_NAME + 32]; /* room for a name of backticks, and its fences */
};

struct phrase phrase_format(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* "Instructions" loses its capital, and "L1i misses" does not. */
struct phrase phrase_in_sentence(struct phrase phrase);

struct phrase phrase_number(double number);                 /* 1,234 */
struct phrase phrase_mean(double mean);                     /* 1,234, or 0.5 */
struct phrase phrase_signed(double number);                 /* +1,234 */
struct phrase phrase_count(double count, const char *noun); /* 1 site, 2 sites */
struct phrase phrase_stat(enum stat_id stat);               /* L1i misses */
struct phrase phrase_commit(const char *commit);            /* `0123abcd45` */

struct phrase phrase_percent(struct change change);    /* +50.0%, or "from 0" */
struct phrase phrase_few_misses(struct change change); /* the same, but +2 for a small base */
struct phrase phrase_bound(double percent);            /* 0.3% or 12%, rounded up */
struct phrase phrase_from_to(struct change change);    /* from 100 to 150 */
struct phrase phrase_movement(struct change change);   /* rose from 100 to 150 (+50.0%) */

/* The name on one line and of bounded length: bare, or as a Markdown code span. */
struct phrase phrase_bare(const char *name);
struct phrase phrase_name(const char *name);

/* An array that owns its sentences. */
GPtrArray *sentences_new(void);
void sentences_add(GPtrArray *sentences, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sentences_add_all(GPtrArray *sentences, const GPtrArray *more);

/* Two sentences for a plain job whose program seems to use this harness. */
struct phrase phrase_suite_hint(const char *harness);
